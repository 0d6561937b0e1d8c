"""Several candidates for a route, routes taken by some utterances only, glossaries, and the judge's scores"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0006"
down_revision = "parapivot_0005"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SCORED_PARAPHRASES = """
    SELECT p.*, u.split, b.bleu, k.meaning, k.change, k.reason, k.not_run, e.verdict, j.usable,
        CASE WHEN t.variant < 0 THEN 1 - t.variant ELSE 1 END AS candidate
    FROM paraphrases p
    JOIN utterances u ON u.id = p.utterance_id
    JOIN round_trips t ON t.id = p.round_trip_id
    LEFT JOIN bleu_scores b ON b.round_trip_id = p.round_trip_id
    LEFT JOIN pair_checks k ON k.round_trip_id = p.round_trip_id
    LEFT JOIN export_verdicts e ON e.round_trip_id = p.round_trip_id
    LEFT JOIN judgments j ON j.source_id = u.text_id AND j.paraphrase_id = t.paraphrase_id
        AND j.is_direct = (p.pivot = 'direct')
"""


def create_table(name: str, links: dict[str, str], *columns: sa.Column[Any], more_keys: tuple[str, ...] = ()) -> None:
    """Keyed by its links to other tables."""
    op.create_table(
        name,
        *(sa.Column(link, ROW_ID, nullable=False, autoincrement=False) for link in links),
        *columns,
        *(
            sa.ForeignKeyConstraint([link], [f"{table}.id"], name=op.f(f"fk_{name}_{link}"))
            for link, table in links.items()
        ),
        sa.PrimaryKeyConstraint(*links, *more_keys, name=op.f(f"pk_{name}")),
        sqlite_with_rowid=False,
    )


def upgrade() -> None:
    op.add_column("requests", sa.Column("candidates", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("requests", sa.Column("only_picked", sa.Boolean(), nullable=False, server_default=sa.false()))
    create_table(
        "picks",
        {"route_id": "routes", "utterance_id": "utterances"},
        sa.Column("in_sample", sa.Boolean(), nullable=False),
    )
    create_table("glossaries", {"corpus_id": "corpora"}, sa.Column("terms", sa.JSON(none_as_null=True), nullable=False))
    create_table(
        "judgments",
        {"source_id": "texts", "paraphrase_id": "texts"},
        sa.Column("is_direct", sa.Boolean(), nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("usable", sa.Double(), nullable=False),
        sa.Column("fluency", sa.Double(), nullable=False),
        more_keys=("is_direct",),
    )
    op.execute("DROP VIEW scored_paraphrases")
    op.execute(f"CREATE VIEW scored_paraphrases AS {SCORED_PARAPHRASES}")
