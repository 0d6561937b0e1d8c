"""Decisions about labels, shared decisions, samples, exports, settings, briefs, and a search for each route"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0008"
down_revision = "parapivot_0007"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SEARCHES = "SELECT corpus_id, r.id AS route_id, digest FROM searches JOIN routes r ON r.pivot = 'found'"
REVIEWED = """
    SELECT NULLIF(original.text, '') AS utterance, NULLIF(result.text, '') AS paraphrase, d.decision,
        edit.text AS edited, d.blind, d.decided_at, d.labels, NULLIF(d.was, '') AS was, c.name AS corpus
    FROM (
        SELECT source_id, paraphrase_id, decision, edited_id, blind, decided_at, labels, was, corpus_id
        FROM label_decisions
        UNION ALL
        SELECT source_id, paraphrase_id, decision, edited_id, blind, decided_at, NULL, NULL, NULL FROM decisions
    ) d
    JOIN texts original ON original.id = d.source_id
    JOIN texts result ON result.id = d.paraphrase_id
    LEFT JOIN texts edit ON edit.id = d.edited_id
    LEFT JOIN corpora c ON c.id = d.corpus_id
"""


def create_table(name: str, key: str, value: str, kind: Any = sa.Text) -> None:
    op.create_table(
        name,
        sa.Column("corpus_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column(key, sa.Text(), nullable=False),
        sa.Column(value, kind, nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f(f"fk_{name}_corpus_id")),
        sa.PrimaryKeyConstraint("corpus_id", key, name=op.f(f"pk_{name}")),
    )


def create_review_table(name: str, key: list[str], texts: list[str], *columns: sa.Column[Any]) -> None:
    links = {"corpus_id": "corpora"} | dict.fromkeys(texts, "texts")
    op.create_table(
        name,
        *(sa.Column(link, ROW_ID, nullable=link == "edited_id", autoincrement=False) for link in links),
        *columns,
        *(sa.ForeignKeyConstraint([link], [f"{to}.id"], name=op.f(f"fk_{name}_{link}")) for link, to in links.items()),
        sa.PrimaryKeyConstraint("corpus_id", *key, name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    create_review_table(
        "label_decisions",
        ["source_id", "paraphrase_id", "was"],
        ["source_id", "paraphrase_id", "edited_id"],
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("was", "decision", "decided_at")),
        *(sa.Column(name, sa.JSON(none_as_null=True)) for name in ("labels", "entities")),
        sa.Column("blind", sa.Boolean(), nullable=False),
    )
    create_review_table(
        "samples",
        ["place"],
        ["source_id", "paraphrase_id"],
        sa.Column("place", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("drawn_with", sa.Text(), nullable=False),
    )
    op.execute("DROP VIEW reviewed")
    op.execute(f"CREATE VIEW reviewed AS {REVIEWED}")
    create_table("shared_decisions", "pair_digest", "line_digest")
    create_table("exports", "path", "written_at")
    create_table("corpus_settings", "name", "value", sa.JSON(none_as_null=True))
    # Alembic would copy the whole table to give SQLite this foreign key.
    kind, has_one = ROW_ID.compile(op.get_bind().dialect), sa.text("brief_id IS NOT NULL")
    op.execute(f"ALTER TABLE utterances ADD brief_id {kind} CONSTRAINT fk_utterances_brief_id REFERENCES texts (id)")
    op.create_index(
        "ix_utterances_corpus_id_brief_id",
        "utterances",
        ["corpus_id", "brief_id"],
        sqlite_where=has_one,
        postgresql_where=has_one,
    )
    op.add_column("findings", sa.Column("entities", sa.JSON(none_as_null=True)))
    rows = op.get_bind().execute(sa.text(SEARCHES)).mappings().all()
    op.drop_table("searches")
    searches = op.create_table(
        "searches",
        sa.Column("corpus_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column("route_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_searches_corpus_id")),
        sa.ForeignKeyConstraint(["route_id"], ["routes.id"], name=op.f("fk_searches_route_id")),
        sa.PrimaryKeyConstraint("corpus_id", "route_id", name=op.f("pk_searches")),
        sqlite_with_rowid=False,
    )
    op.bulk_insert(searches, list(map(dict, rows)))
