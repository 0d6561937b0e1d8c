"""The first schema"""

import sqlalchemy as sa
from alembic import op

revision = "parapivot_0001"
down_revision = None

ROW_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
VIEWS = {
    "paraphrases": """
        SELECT c.name AS corpus, u.id AS utterance_id, original.text AS utterance,
            CAST(u.labels AS TEXT) AS labels, r.forward_engine, r.pivot, r.back_engine,
            middle.text AS pivot_text, result.text AS paraphrase, t.id AS round_trip_id
        FROM round_trips t
        JOIN utterances u ON u.id = t.utterance_id
        JOIN corpora c ON c.id = u.corpus_id
        JOIN routes r ON r.id = t.route_id
        JOIN texts original ON original.id = u.text_id
        JOIN texts result ON result.id = t.paraphrase_id
        LEFT JOIN texts middle ON middle.id = t.pivot_text_id
        WHERE NOT u.retired AND substr(c.name, 1, 1) <> '.'
    """,
    "scored_paraphrases": """
        SELECT p.*, u.split, b.bleu, k.meaning, k.change, k.reason, k.not_run, e.verdict
        FROM paraphrases p
        JOIN utterances u ON u.id = p.utterance_id
        LEFT JOIN bleu_scores b ON b.round_trip_id = p.round_trip_id
        LEFT JOIN pair_checks k ON k.round_trip_id = p.round_trip_id
        LEFT JOIN export_verdicts e ON e.round_trip_id = p.round_trip_id
    """,
    "translations": """
        SELECT d.identity, d.source_language, d.target_language, sent.text AS sent, returned.text AS returned
        FROM hops h
        JOIN directions d ON d.id = h.direction_id
        JOIN texts sent ON sent.id = h.sent_id
        JOIN texts returned ON returned.id = h.returned_id
    """,
}


def upgrade() -> None:
    op.create_table(
        "bookings",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("send_at", sa.Double(), nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("characters", sa.BigInteger(), nullable=False),
        sa.Column("total_requests", sa.BigInteger(), nullable=False),
        sa.Column("total_characters", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bookings")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("bookings", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_bookings_engine_total_characters"), ["engine", "total_characters"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_bookings_engine_total_requests"), ["engine", "total_requests"], unique=False
        )

    op.create_table(
        "corpora",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_corpora")),
        sa.UniqueConstraint("name", name=op.f("uq_corpora_name")),
    )
    op.create_table(
        "directions",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("source_language", sa.Text(), nullable=False),
        sa.Column("target_language", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_directions")),
        sa.UniqueConstraint("identity", "source_language", "target_language", name=op.f("uq_directions_identity")),
    )
    op.create_table(
        "embedders",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_embedders")),
        sa.UniqueConstraint("name", name=op.f("uq_embedders_name")),
    )
    op.create_table(
        "engines",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_engines")),
    )
    op.create_table(
        "routes",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("forward_engine", sa.Text(), nullable=False),
        sa.Column("pivot", sa.Text(), nullable=False),
        sa.Column("back_engine", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_routes")),
        sa.UniqueConstraint("forward_engine", "pivot", "back_engine", name=op.f("uq_routes_forward_engine")),
    )
    op.create_table(
        "spend",
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("characters", sa.BigInteger(), nullable=False),
        sa.Column("nanodollars", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("engine", name=op.f("pk_spend")),
    )
    op.create_table(
        "texts",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_texts")),
        sa.UniqueConstraint("digest", name=op.f("uq_texts_digest")),
    )
    op.create_table(
        "embeddings",
        sa.Column("embedder_id", ROW_ID, nullable=False),
        sa.Column("text_id", ROW_ID, nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["embedder_id"], ["embedders.id"], name=op.f("fk_embeddings_embedder_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_embeddings_text_id")),
        sa.PrimaryKeyConstraint("embedder_id", "text_id", name=op.f("pk_embeddings")),
    )
    op.create_table(
        "failures",
        sa.Column("direction_id", ROW_ID, nullable=False),
        sa.Column("sent_id", ROW_ID, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("temporary", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["direction_id"], ["directions.id"], name=op.f("fk_failures_direction_id")),
        sa.ForeignKeyConstraint(["sent_id"], ["texts.id"], name=op.f("fk_failures_sent_id")),
        sa.PrimaryKeyConstraint("direction_id", "sent_id", name=op.f("pk_failures")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "files",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("corpus_id", ROW_ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("layout", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_files_corpus_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_files")),
        sa.UniqueConstraint("corpus_id", "path", name=op.f("uq_files_corpus_id")),
    )
    op.create_table(
        "hops",
        sa.Column("direction_id", ROW_ID, nullable=False),
        sa.Column("sent_id", ROW_ID, nullable=False),
        sa.Column("returned_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(["direction_id"], ["directions.id"], name=op.f("fk_hops_direction_id")),
        sa.ForeignKeyConstraint(["returned_id"], ["texts.id"], name=op.f("fk_hops_returned_id")),
        sa.ForeignKeyConstraint(["sent_id"], ["texts.id"], name=op.f("fk_hops_sent_id")),
        sa.PrimaryKeyConstraint("direction_id", "sent_id", name=op.f("pk_hops")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("hops", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_hops_direction_id_returned_id"), ["direction_id", "returned_id"], unique=False
        )

    op.create_table(
        "leases",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("direction_id", ROW_ID, nullable=False),
        sa.Column("first_text_id", sa.BigInteger(), nullable=False),
        sa.Column("last_text_id", sa.BigInteger(), nullable=False),
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("renewed_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["direction_id"], ["directions.id"], name=op.f("fk_leases_direction_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_leases")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "requests",
        sa.Column("corpus_id", ROW_ID, nullable=False),
        sa.Column("route_id", ROW_ID, nullable=False),
        sa.Column("forward_id", ROW_ID, nullable=False),
        sa.Column("back_id", ROW_ID, nullable=False),
        sa.Column("with_test", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["back_id"], ["directions.id"], name=op.f("fk_requests_back_id")),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_requests_corpus_id")),
        sa.ForeignKeyConstraint(["forward_id"], ["directions.id"], name=op.f("fk_requests_forward_id")),
        sa.ForeignKeyConstraint(["route_id"], ["routes.id"], name=op.f("fk_requests_route_id")),
        sa.PrimaryKeyConstraint("corpus_id", "route_id", name=op.f("pk_requests")),
    )
    op.create_table(
        "utterances",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("corpus_id", ROW_ID, nullable=False),
        sa.Column("file_id", ROW_ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("text_id", ROW_ID, nullable=False),
        sa.Column("sent_id", ROW_ID, nullable=True),
        sa.Column("stand_ins", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("labels", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("entities", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("group_name", sa.Text(), nullable=True),
        sa.Column("split", sa.Text(), nullable=False),
        sa.Column("extra", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_utterances_corpus_id")),
        sa.ForeignKeyConstraint(["file_id"], ["files.id"], name=op.f("fk_utterances_file_id")),
        sa.ForeignKeyConstraint(["sent_id"], ["texts.id"], name=op.f("fk_utterances_sent_id")),
        sa.ForeignKeyConstraint(["text_id"], ["texts.id"], name=op.f("fk_utterances_text_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_utterances")),
    )
    with op.batch_alter_table("utterances", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_utterances_corpus_id_sent_id_retired_split"),
            ["corpus_id", "sent_id", "retired", "split"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_utterances_file_id_position"), ["file_id", "position"], unique=False)
        batch_op.create_index(batch_op.f("ix_utterances_text_id"), ["text_id"], unique=False)

    op.create_table(
        "round_trips",
        sa.Column("id", ROW_ID, nullable=False),
        sa.Column("utterance_id", ROW_ID, nullable=False),
        sa.Column("route_id", ROW_ID, nullable=False),
        sa.Column("variant", sa.Integer(), nullable=False),
        sa.Column("pivot_text_id", ROW_ID, nullable=True),
        sa.Column("paraphrase_id", ROW_ID, nullable=False),
        sa.ForeignKeyConstraint(["paraphrase_id"], ["texts.id"], name=op.f("fk_round_trips_paraphrase_id")),
        sa.ForeignKeyConstraint(["pivot_text_id"], ["texts.id"], name=op.f("fk_round_trips_pivot_text_id")),
        sa.ForeignKeyConstraint(["route_id"], ["routes.id"], name=op.f("fk_round_trips_route_id")),
        sa.ForeignKeyConstraint(["utterance_id"], ["utterances.id"], name=op.f("fk_round_trips_utterance_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_round_trips")),
        sa.UniqueConstraint("utterance_id", "route_id", "variant", name=op.f("uq_round_trips_utterance_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("round_trips", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_round_trips_route_id_variant_utterance_id"),
            ["route_id", "variant", "utterance_id"],
            unique=False,
        )

    op.create_table(
        "bleu_scores",
        sa.Column("round_trip_id", ROW_ID, nullable=False),
        sa.Column("bleu", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["round_trip_id"], ["round_trips.id"], name=op.f("fk_bleu_scores_round_trip_id")),
        sa.PrimaryKeyConstraint("round_trip_id", name=op.f("pk_bleu_scores")),
    )
    op.create_table(
        "export_verdicts",
        sa.Column("round_trip_id", ROW_ID, nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["round_trip_id"], ["round_trips.id"], name=op.f("fk_export_verdicts_round_trip_id")),
        sa.PrimaryKeyConstraint("round_trip_id", name=op.f("pk_export_verdicts")),
    )
    op.create_table(
        "pair_checks",
        sa.Column("round_trip_id", ROW_ID, nullable=False),
        sa.Column("checker", sa.Text(), nullable=False),
        sa.Column("meaning", sa.Double(), nullable=True),
        sa.Column("change", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("not_run", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["round_trip_id"], ["round_trips.id"], name=op.f("fk_pair_checks_round_trip_id")),
        sa.PrimaryKeyConstraint("round_trip_id", name=op.f("pk_pair_checks")),
    )

    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
