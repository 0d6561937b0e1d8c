"""The decisions that a file was last known to hold, and where exports were written"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0008"
down_revision = "parapivot_0007"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def create_table(name: str, key: str, value: str) -> None:
    op.create_table(
        name,
        sa.Column("corpus_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column(key, sa.Text(), nullable=False),
        sa.Column(value, sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f(f"fk_{name}_corpus_id")),
        sa.PrimaryKeyConstraint("corpus_id", key, name=op.f(f"pk_{name}")),
    )


def upgrade() -> None:
    create_table("shared_decisions", "pair_digest", "line_digest")
    create_table("exports", "path", "written_at")
