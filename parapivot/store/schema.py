"""The tables. docs/store.md explains them; migrations/ builds them, and the views."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    column,
    false,
)

# The newest migration, so that opening a current store need not import Alembic.
REVISION = "parapivot_0008"
# A route's first crawled paraphrase is variant 0, and further candidates count down. Imported ones count up from 1.
CRAWLED = 0

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

_RowId = BigInteger().with_variant(Integer, "sqlite")
_Json = JSON(none_as_null=True)
_HAS_A_BRIEF = column("brief_id").is_not(None)


def _id() -> Column[int]:
    return Column("id", _RowId, primary_key=True)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _link(name: str, table: str, *, nullable: bool = False, key: bool = False) -> Column[int]:
    return Column(name, _RowId, ForeignKey(f"{table}.id"), nullable=nullable, primary_key=key)


texts = Table("texts", metadata, _id(), _required("text", Text))

# PostgreSQL cannot index long texts, so they are found by a key. Only those up to `last_id` have one yet.
text_keys = Table(
    "text_keys", metadata, Column("key", _RowId, primary_key=True, autoincrement=False), _link("text_id", "texts")
)
keyed_texts = Table(
    "keyed_texts",
    metadata,
    _required("last_id", BigInteger),
    # How often texts have been deleted, so that a command that holds ids from before can tell.
    Column("removals", Integer, nullable=False, server_default="0"),
)
# Texts that were paraphrased outside any corpus. Their hops stay when a corpus that lacks them is removed.
loose_texts = Table("loose_texts", metadata, _link("text_id", "texts", key=True), _link("sent_id", "texts", key=True))

corpora = Table(
    "corpora",
    metadata,
    _id(),
    Column("name", Text, nullable=False, unique=True),
    _required("language", Text),
)

files = Table(
    "files",
    metadata,
    _id(),
    _link("corpus_id", "corpora"),
    _required("path", Text),
    _required("options", _Json),
    _required("layout", _Json),
    UniqueConstraint("corpus_id", "path"),
)

# Each file as it was imported, compressed and in parts, so that an export can be that file with paraphrases added.
file_copies = Table(
    "file_copies",
    metadata,
    _link("file_id", "files", key=True),
    Column("part", Integer, primary_key=True, autoincrement=False),
    _required("content", LargeBinary),
)

# Unlabelled texts. They are no utterances, so no query of the crawler's can reach them.
messages = Table(
    "messages",
    metadata,
    _link("file_id", "files", key=True),
    _link("text_id", "texts", key=True),
    sqlite_with_rowid=False,
)

# The digests of the files that exports and reports wrote. Any other file holds somebody's work.
outputs = Table("outputs", metadata, _link("corpus_id", "corpora", key=True), Column("digest", Text, primary_key=True))

utterances = Table(
    "utterances",
    metadata,
    _id(),
    _link("corpus_id", "corpora"),
    _link("file_id", "files"),
    _required("position", Integer),
    _link("text_id", "texts"),
    # What engines get: the text with stand-ins for its protected values. Null if it has no letters.
    _link("sent_id", "texts", nullable=True),
    Column("stand_ins", _Json),
    _required("labels", _Json),
    Column("entities", _Json),
    Column("group_name", Text),
    _required("split", Text),
    Column("extra", _Json),
    _required("retired", Boolean),
    Column("held", Boolean, nullable=False, server_default=false()),
    # What a chat model is shown of it to write new examples of its label. Null if it is not shown.
    _link("brief_id", "texts", nullable=True),
    Index(None, "corpus_id", "sent_id", "retired", "split"),
    Index(None, "text_id"),
    Index(None, "file_id", "position"),
    Index(None, "corpus_id", "brief_id", sqlite_where=_HAS_A_BRIEF, postgresql_where=_HAS_A_BRIEF),
)

engines = Table(
    "engines",
    metadata,
    Column("name", Text, primary_key=True),
    _required("identity", Text),
)

directions = Table(
    "directions",
    metadata,
    _id(),
    _required("identity", Text),
    _required("source_language", Text),
    _required("target_language", Text),
    UniqueConstraint("identity", "source_language", "target_language"),
)

hops = Table(
    "hops",
    metadata,
    _link("direction_id", "directions", key=True),
    _link("sent_id", "texts", key=True),
    _link("returned_id", "texts"),
    Index(None, "direction_id", "returned_id"),
    sqlite_with_rowid=False,
)

failures = Table(
    "failures",
    metadata,
    _link("direction_id", "directions", key=True),
    _link("sent_id", "texts", key=True),
    _required("cause", Text),
    _required("detail", Text),
    _required("temporary", Boolean),
    sqlite_with_rowid=False,
)

routes = Table(
    "routes",
    metadata,
    _id(),
    _required("forward_engine", Text),
    _required("pivot", Text),
    _required("back_engine", Text),
    UniqueConstraint("forward_engine", "pivot", "back_engine"),
)

requests = Table(
    "requests",
    metadata,
    _link("corpus_id", "corpora", key=True),
    _link("route_id", "routes", key=True),
    _link("forward_id", "directions"),
    _link("back_id", "directions"),
    _required("with_test", Boolean),
    # A forgotten request is not crawled, but still says which directions its paraphrases came from.
    Column("forgotten", Boolean, nullable=False, server_default=false()),
    Column("candidates", Integer, nullable=False, server_default="1"),
    # If so, it is for the route's `picks` only.
    Column("only_picked", Boolean, nullable=False, server_default=false()),
)

picks = Table(
    "picks",
    metadata,
    _link("route_id", "routes", key=True),
    _link("utterance_id", "utterances", key=True),
    # It was drawn at random to take every route, and not picked for lacking paraphrases.
    _required("in_sample", Boolean),
    sqlite_with_rowid=False,
)

glossaries = Table(
    "glossaries", metadata, _link("corpus_id", "corpora", key=True), _required("terms", _Json), sqlite_with_rowid=False
)

# What a corpus keeps from one command to the next, such as the user's entity values.
corpus_settings = Table(
    "corpus_settings",
    metadata,
    _link("corpus_id", "corpora", key=True),
    Column("name", Text, primary_key=True),
    _required("value", _Json),
)

round_trips = Table(
    "round_trips",
    metadata,
    _id(),
    _link("utterance_id", "utterances"),
    _link("route_id", "routes"),
    _required("variant", Integer),
    _link("pivot_text_id", "texts", nullable=True),
    _link("paraphrase_id", "texts"),
    UniqueConstraint("utterance_id", "route_id", "variant"),
    Index(None, "route_id", "variant", "utterance_id"),
    # Scores are keyed by id, so a deleted row's id must never come back.
    sqlite_autoincrement=True,
)

leases = Table(
    "leases",
    metadata,
    _id(),
    _link("direction_id", "directions"),
    _required("first_text_id", BigInteger),
    _required("last_text_id", BigInteger),
    _required("machine", Text),
    _required("process", Text),
    _required("renewed_at", Double),
    sqlite_autoincrement=True,
)

spend = Table(
    "spend",
    metadata,
    Column("engine", Text, primary_key=True),
    _required("requests", BigInteger),
    _required("characters", BigInteger),
    _required("nanodollars", BigInteger),
)

bookings = Table(
    "bookings",
    metadata,
    _id(),
    _required("engine", Text),
    _required("send_at", Double),
    _required("requests", BigInteger),
    _required("characters", BigInteger),
    # Running totals turn "when does the window have room?" into one index lookup.
    _required("total_requests", BigInteger),
    _required("total_characters", BigInteger),
    Index(None, "engine", "total_requests"),
    Index(None, "engine", "total_characters"),
    sqlite_autoincrement=True,
)


def _round_trip_key() -> Column[int]:
    return Column("round_trip_id", _RowId, ForeignKey("round_trips.id"), primary_key=True)


bleu_scores = Table("bleu_scores", metadata, _round_trip_key(), _required("bleu", Double))

embedders = Table("embedders", metadata, _id(), Column("name", Text, nullable=False, unique=True))

embeddings = Table(
    "embeddings",
    metadata,
    _link("embedder_id", "embedders", key=True),
    _link("text_id", "texts", key=True),
    _required("vector", LargeBinary),
)

pair_checks = Table(
    "pair_checks",
    metadata,
    _round_trip_key(),
    _required("checker", Text),
    Column("meaning", Double),
    _required("change", Double),
    Column("reason", Text),
    Column("not_run", Text),
)

# By the two texts, so that a score outlives its paraphrase's row and serves every route that gives the same words.
judgments = Table(
    "judgments",
    metadata,
    _link("source_id", "texts", key=True),
    _link("paraphrase_id", "texts", key=True),
    Column("is_direct", Boolean, primary_key=True),
    _required("judge", Text),
    _required("usable", Double),
    _required("fluency", Double),
    sqlite_with_rowid=False,
)

# What a source that checks its own rows says of each.
findings = Table(
    "findings",
    metadata,
    _round_trip_key(),
    _required("score", Double),
    Column("reason", Text),
    Column("entities", _Json),
)

# A digest of all that the corpus's findings on the route follow from.
searches = Table(
    "searches",
    metadata,
    _link("corpus_id", "corpora", key=True),
    _link("route_id", "routes", key=True),
    _required("digest", Text),
    sqlite_with_rowid=False,
)

# What people said of a paraphrase. It belongs to the two texts, and to no corpus or route.
decisions = Table(
    "decisions",
    metadata,
    _link("source_id", "texts", key=True),
    _link("paraphrase_id", "texts", key=True),
    _required("decision", Text),
    # The text to use in its place, for an edit; and the spans of the text that is used, where a person marked them.
    _link("edited_id", "texts", nullable=True),
    Column("entities", _Json),
    # It was drawn at random from an export, and shown without its score and route.
    _required("blind", Boolean),
    _required("decided_at", Text),
    sqlite_with_rowid=False,
)

# What people said of a text's label. Labels belong to a corpus, and so do these decisions.
label_decisions = Table(
    "label_decisions",
    metadata,
    _link("corpus_id", "corpora", key=True),
    # An original has the empty text as its paraphrase, and a message of a topic has it as its source.
    _link("source_id", "texts", key=True),
    _link("paraphrase_id", "texts", key=True),
    # An original's labels in its file, as JSON, which tell it from the same text under other labels. Otherwise empty.
    Column("was", Text, primary_key=True),
    _required("decision", Text),
    Column("labels", _Json),
    _link("edited_id", "texts", nullable=True),
    Column("entities", _Json),
    _required("blind", Boolean),
    _required("decided_at", Text),
)

# Each decision as a file had it when it was last saved or loaded, which tells whether the file or the store is newer.
shared_decisions = Table(
    "shared_decisions",
    metadata,
    _link("corpus_id", "corpora", key=True),
    Column("pair_digest", Text, primary_key=True),
    _required("line_digest", Text),
)

# The corpus's latest blind sample, so that a review of it can be resumed.
samples = Table(
    "samples",
    metadata,
    _link("corpus_id", "corpora", key=True),
    Column("place", Integer, primary_key=True, autoincrement=False),
    _required("drawn_with", Text),
    _link("source_id", "texts"),
    _link("paraphrase_id", "texts"),
)

exports = Table(
    "exports",
    metadata,
    _link("corpus_id", "corpora", key=True),
    Column("path", Text, primary_key=True),
    _required("written_at", Text),
)

export_verdicts = Table("export_verdicts", metadata, _round_trip_key(), _required("verdict", Text))

experiments = Table(
    "experiments",
    metadata,
    _id(),
    _link("corpus_id", "corpora"),
    _required("finished_at", Text),
    _required("fingerprint", Text),
    _required("verdict", Text),
    _required("settings", _Json),
    _required("result", _Json),
)

parallel_corpora = Table(
    "parallel_corpora",
    metadata,
    _id(),
    _required("name", Text),
    _required("language", Text),
    _required("pivot", Text),
    _required("longest", Integer),
    _required("sentence_pairs", BigInteger),
    _required("phrase_pairs", BigInteger),
    _required("digest", Text),
    # Only a "finished" corpus is ever read.
    _required("state", Text),
    _required("machine", Text),
    _required("process", Text),
    sqlite_autoincrement=True,
)


def _mined_key(name: str) -> Column[int]:
    """Checking a foreign key would double the time to store a row."""
    return Column(name, _RowId, primary_key=True, autoincrement=False)


parallel_sentences = Table(
    "parallel_sentences",
    metadata,
    _mined_key("id"),
    _required("digest", BigInteger),
    *(_required(name, Text) for name in ("source", "pivot", "links", "tags")),
    Index(None, "digest"),
)

phrases = Table(
    "phrases",
    metadata,
    _mined_key("id"),
    _required("corpus_id", _RowId),
    _required("text", Text),
    _required("total", BigInteger),
    Index(None, "corpus_id", "text", unique=True),
)

pivot_phrases = Table(
    "pivot_phrases", metadata, _mined_key("id"), _required("text", Text), _required("total", BigInteger)
)

# The same counts in two orders. An index would do, but could not be filled in order.
counts_by_phrase, counts_by_pivot = (
    Table(name, metadata, *map(_mined_key, key), _required("count", BigInteger), sqlite_with_rowid=False)
    for name, key in (
        ("counts_by_phrase", ("phrase_id", "pivot_phrase_id")),
        ("counts_by_pivot", ("pivot_phrase_id", "phrase_id")),
    )
)

# Those counts once more, for pivot phrases with several phrases. A common one's 50,000 rows are then one read.
pivot_lists = Table("pivot_lists", metadata, _mined_key("pivot_phrase_id"), _required("packed", LargeBinary))

# What a mined corpus fills. Each table's first column holds ids from the corpus's range.
MINED = (parallel_sentences, phrases, pivot_phrases, counts_by_phrase, counts_by_pivot, pivot_lists)
# Everything that analysis derives from a round trip, and that goes when the round trip or its utterance changes.
DERIVED = (bleu_scores, pair_checks, findings, export_verdicts)
