"""Unlabelled texts and what is found among them, copies of the imported files, and people's decisions"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0007"
down_revision = "parapivot_0006"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

SCORED_PARAPHRASES = """
    SELECT p.*, u.split, b.bleu, k.meaning, k.change,
        CASE WHEN p.pivot = 'found' THEN f.reason ELSE k.reason END AS reason,
        k.not_run, e.verdict,
        CASE WHEN p.pivot = 'found' THEN f.score ELSE j.usable END AS usable,
        CASE WHEN t.variant < 0 THEN 1 - t.variant ELSE 1 END AS candidate,
        d.decision
    FROM paraphrases p
    JOIN utterances u ON u.id = p.utterance_id
    JOIN round_trips t ON t.id = p.round_trip_id
    LEFT JOIN bleu_scores b ON b.round_trip_id = p.round_trip_id
    LEFT JOIN pair_checks k ON k.round_trip_id = p.round_trip_id
    LEFT JOIN findings f ON f.round_trip_id = p.round_trip_id
    LEFT JOIN export_verdicts e ON e.round_trip_id = p.round_trip_id
    LEFT JOIN judgments j ON j.source_id = u.text_id AND j.paraphrase_id = t.paraphrase_id
        AND j.is_direct = (p.pivot = 'direct')
    LEFT JOIN decisions d ON d.source_id = u.text_id AND d.paraphrase_id = t.paraphrase_id
"""

REVIEWED = """
    SELECT original.text AS utterance, result.text AS paraphrase, d.decision, edit.text AS edited, d.blind, d.decided_at
    FROM decisions d
    JOIN texts original ON original.id = d.source_id
    JOIN texts result ON result.id = d.paraphrase_id
    LEFT JOIN texts edit ON edit.id = d.edited_id
"""


def create_table(name: str, links: dict[str, str], key: list[str], *columns: sa.Column[Any], **options: Any) -> None:
    op.create_table(
        name,
        *(sa.Column(link, ROW_ID, nullable=link not in key, autoincrement=False) for link in links),
        *columns,
        *(
            sa.ForeignKeyConstraint([link], [f"{table}.id"], name=op.f(f"fk_{name}_{link}"))
            for link, table in links.items()
        ),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")),
        **options,
    )


def upgrade() -> None:
    op.add_column("utterances", sa.Column("held", sa.Boolean(), nullable=False, server_default=sa.false()))
    create_table(
        "file_copies",
        {"file_id": "files"},
        ["file_id", "part"],
        sa.Column("part", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    create_table("messages", {"file_id": "files", "text_id": "texts"}, ["file_id", "text_id"], sqlite_with_rowid=False)
    create_table(
        "findings",
        {"round_trip_id": "round_trips"},
        ["round_trip_id"],
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text()),
    )
    create_table(
        "searches",
        {"corpus_id": "corpora"},
        ["corpus_id"],
        sa.Column("digest", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    create_table(
        "decisions",
        {"source_id": "texts", "paraphrase_id": "texts", "edited_id": "texts"},
        ["source_id", "paraphrase_id"],
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("entities", sa.JSON(none_as_null=True)),
        sa.Column("blind", sa.Boolean(), nullable=False),
        sa.Column("decided_at", sa.Text(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute("DROP VIEW scored_paraphrases")
    op.execute(f"CREATE VIEW scored_paraphrases AS {SCORED_PARAPHRASES}")
    op.execute(f"CREATE VIEW reviewed AS {REVIEWED}")
