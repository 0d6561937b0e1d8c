"""Shared decisions, exports, a corpus's settings, briefs for written examples, and a search for each route"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0008"
down_revision = "parapivot_0007"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SEARCHES = "SELECT corpus_id, r.id AS route_id, digest FROM searches JOIN routes r ON r.pivot = 'found'"


def create_table(name: str, key: str, value: str, kind: Any = sa.Text) -> None:
    op.create_table(
        name,
        sa.Column("corpus_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column(key, sa.Text(), nullable=False),
        sa.Column(value, kind, nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f(f"fk_{name}_corpus_id")),
        sa.PrimaryKeyConstraint("corpus_id", key, name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    create_table("shared_decisions", "pair_digest", "line_digest")
    create_table("exports", "path", "written_at")
    create_table("corpus_settings", "name", "value", sa.JSON(none_as_null=True))
    op.add_column("utterances", sa.Column("brief_id", ROW_ID))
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
