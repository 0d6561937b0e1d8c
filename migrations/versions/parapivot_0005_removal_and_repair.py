"""One schema for both stores called 0004; forgotten routes, written files and removals are recorded"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0005"
down_revision = "parapivot_0004"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    # Version 0.2.0 made this column, and 0.2.1 did not.
    if any(column["name"] == "tokenised" for column in sa.inspect(op.get_bind()).get_columns("parallel_corpora")):
        op.execute("ALTER TABLE parallel_corpora DROP COLUMN tokenised")
    op.add_column("requests", sa.Column("forgotten", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("keyed_texts", sa.Column("removals", sa.Integer(), nullable=False, server_default="0"))
    op.create_table(
        "outputs",
        sa.Column("corpus_id", ROW_ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_outputs_corpus_id")),
        sa.PrimaryKeyConstraint("corpus_id", "digest", name=op.f("pk_outputs")),
    )
    op.create_table(
        "loose_texts",
        sa.Column("text_id", ROW_ID, nullable=False),
        sa.Column("sent_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_loose_texts_text_id")),
        sa.ForeignKeyConstraint(["sent_id"], ["texts.id"], name=op.f("fk_loose_texts_sent_id")),
        sa.PrimaryKeyConstraint("text_id", "sent_id", name=op.f("pk_loose_texts")),
    )
