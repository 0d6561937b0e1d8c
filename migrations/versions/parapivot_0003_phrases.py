"""Phrase pairs mined from parallel text"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0003"
down_revision = "parapivot_0002"

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# CROSS JOIN holds SQLite to this order, in which every step follows an index.
VIEWS = {
    "phrase_pairs": """
        SELECT c.name AS corpus, c.language, c.pivot, e.text AS phrase, f.text AS pivot_phrase, n.count,
            e.total AS phrase_total, f.total AS pivot_phrase_total
        FROM parallel_corpora c CROSS JOIN phrases e CROSS JOIN counts_by_phrase n CROSS JOIN pivot_phrases f
        WHERE c.state = 'finished' AND e.corpus_id = c.id AND n.phrase_id = e.id AND f.id = n.pivot_phrase_id
    """,
    "phrase_paraphrases": """
        SELECT c.name AS corpus, c.language, e1.text AS phrase, e2.text AS paraphrase,
            sum(CAST(there.count AS DOUBLE PRECISION) / e1.total * back.count / f.total) AS probability
        FROM parallel_corpora c CROSS JOIN phrases e1 CROSS JOIN counts_by_phrase there CROSS JOIN pivot_phrases f
            CROSS JOIN counts_by_pivot back CROSS JOIN phrases e2
        WHERE c.state = 'finished' AND e1.corpus_id = c.id AND there.phrase_id = e1.id
            AND f.id = there.pivot_phrase_id AND back.pivot_phrase_id = f.id AND e2.id = back.phrase_id
            AND e2.id <> e1.id
        GROUP BY c.name, c.language, e1.text, e2.text
    """,
}


def upgrade() -> None:
    op.create_table(
        "parallel_corpora",
        sa.Column("id", ROW_ID, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("name", "language", "pivot")),
        sa.Column("longest", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("sentence_pairs", "phrase_pairs")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("digest", "state", "machine", "process")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_parallel_corpora")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "parallel_sentences",
        sa.Column("id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("source", "pivot", "links", "tags")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_parallel_sentences")),
    )
    op.create_index(op.f("ix_parallel_sentences_digest"), "parallel_sentences", ["digest"])
    for table, owner in (("phrases", [sa.Column("corpus_id", ROW_ID, nullable=False)]), ("pivot_phrases", [])):
        op.create_table(
            table,
            sa.Column("id", ROW_ID, nullable=False, autoincrement=False),
            *owner,
            sa.Column("text", sa.Text(), nullable=False),
            sa.Column("total", sa.BigInteger(), nullable=False),
            sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")),
        )
    op.create_index(op.f("ix_phrases_corpus_id_text"), "phrases", ["corpus_id", "text"], unique=True)
    for table, key in (
        ("counts_by_phrase", ("phrase_id", "pivot_phrase_id")),
        ("counts_by_pivot", ("pivot_phrase_id", "phrase_id")),
    ):
        op.create_table(
            table,
            *(sa.Column(name, ROW_ID, nullable=False, autoincrement=False) for name in key),
            sa.Column("count", sa.BigInteger(), nullable=False),
            sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}")),
            sqlite_with_rowid=False,
        )
    op.create_table(
        "pivot_lists",
        sa.Column("pivot_phrase_id", ROW_ID, nullable=False, autoincrement=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("pivot_phrase_id", name=op.f("pk_pivot_lists")),
    )
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
