"""Experiments are saved with their settings"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0002"
down_revision = "parapivot_0001"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "experiments",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("corpus_id", ROW_ID, nullable=False),
        sa.Column("finished_at", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_experiments_corpus_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_experiments")),
    )
