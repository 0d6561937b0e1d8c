"""Texts are found through a table of keys, which writers fill in bulk"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0004"
down_revision = "parapivot_0003"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    if on_sqlite:
        # The table is copied and renamed, which SQLite otherwise refuses while views name it.
        op.execute("PRAGMA legacy_alter_table=ON")
    with op.batch_alter_table("texts") as texts:
        texts.drop_constraint(op.f("uq_texts_digest"))
        texts.drop_column("digest")
    if on_sqlite:
        op.execute("PRAGMA legacy_alter_table=OFF")
    else:
        # Statistics would say that a new direction or route has no rows, and so make any index look good for it.
        for table, column in (("hops", "direction_id"), ("failures", "direction_id"), ("round_trips", "route_id")):
            op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")
    op.create_table(
        "text_keys",
        sa.Column("key", ROW_ID, nullable=False, autoincrement=False),
        sa.Column("text_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_text_keys_text_id")),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_text_keys")),
    )
    # The first writer gives the existing texts their keys.
    op.bulk_insert(
        op.create_table("keyed_texts", sa.Column("last_id", sa.BigInteger(), nullable=False)), [{"last_id": 0}]
    )
