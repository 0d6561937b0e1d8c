"""What people have decided about paraphrases, about messages from logs, and about their originals' labels."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, delete, null, select, union

from parapivot.basics.records import FOUND, Entity, Route
from parapivot.store.bulk import Among, insert_new
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.schema import decisions, label_decisions, round_trips, routes, shared_decisions, texts, utterances
from parapivot.store.settings import read_setting
from parapivot.store.texts import intern_texts
from parapivot.store.utterances import read_utterances
from parapivot.text.scope import is_out_of_scope
from parapivot.text.wording import plain_form

# "own" is a paraphrase that the person wrote, and "label" gives a text other labels than it was proposed under.
# "undo" removes a decision, and is never stored.
Kind = Literal["keep", "reject", "edit", "own", "label", "out_of_scope", "undo"]
MOVES = ("label", "out_of_scope")
Key = tuple[str, ...]


@dataclass(frozen=True)
class Decision:
    """A decision about an original has no paraphrase, and one about a message of a topic has no utterance."""

    utterance: str
    paraphrase: str
    decision: Kind
    # A rejection remembers an earlier edit, so that keeping the row again brings back the edit.
    edited: str | None = None
    # The entities of the wording, where they cannot be found from the utterance's.
    entities: tuple[Entity, ...] | None = None
    # It was drawn at random from an export, and shown without its score and route.
    blind: bool = False
    # The labels that a "label" decision gives.
    labels: tuple[str, ...] = ()
    # An original's labels in its file. The decision holds while the file has the text under just those.
    was: tuple[str, ...] = ()
    # The ids of the three texts, once it is stored.
    ids: tuple[int, int, int | None] = field(default=(0, 0, None), compare=False)

    @property
    def key(self) -> Key:
        return self.utterance, self.paraphrase, *self.was

    @property
    def is_about_original(self) -> bool:
        return not self.paraphrase

    @property
    def wording(self) -> str:
        """The text that the decision is about, as it now reads."""
        return self.edited or self.paraphrase or self.utterance

    @property
    def accepted(self) -> str | None:
        """The text that is exported under the utterance, if any."""
        return self.wording if self.decision in ("keep", "own", "edit") and self.paraphrase else None

    @property
    def moved(self) -> str | None:
        """The proposed text that is exported under another label, if any."""
        return self.wording if self.decision in MOVES and self.paraphrase else None


def read_decisions(store: Store, corpus: Corpus | None = None, with_originals: bool = False) -> list[Decision]:
    """With a corpus, those about other corpora's utterances are left out. Without one, so are all about labels."""
    conditions = []
    if corpus:
        users = select(utterances.c.id).where(utterances.c.text_id == decisions.c.source_id)
        conditions.append(users.where(utterances.c.corpus_id == corpus.id).exists() | ~users.exists())
    with store.reading() as connection:
        found = _read(connection, decisions, *conditions)
        if corpus:
            found |= _read(connection, label_decisions, label_decisions.c.corpus_id == corpus.id)
    return [found[key] for key in sorted(found) if with_originals or not found[key].is_about_original]


def _read(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> dict[Key, Decision]:
    own, (source, result, edit) = table.c, (texts.alias() for _ in range(3))
    query = (
        select(source.c.text, result.c.text, own.decision, edit.c.text, own.entities, own.blind)
        .add_columns(*(own.get(name, null()) for name in ("labels", "was")))
        .add_columns(*own["source_id", "paraphrase_id", "edited_id"])
        .select_from(table)
        .join(source, source.c.id == own.source_id)
        .join(result, result.c.id == own.paraphrase_id)
        .outerjoin(edit, edit.c.id == own.edited_id)
    )
    found = {}
    for text, paraphrase, kind, edited, spans, blind, labels, was, *ids in connection.execute(query.where(*conditions)):
        entities = None if spans is None else tuple(map(Entity.from_json, spans))
        labels, was = tuple(labels or ()), tuple(json.loads(was)) if was else ()
        each = Decision(text, paraphrase, kind, edited, entities, blind, labels, was, (ids[0], ids[1], ids[2]))
        found[each.key] = each
    return found


def save_decisions(
    store: Store, new: Sequence[Decision], corpus: Corpus | None = None, known_ids: Mapping[str, int] | None = None
) -> None:
    """Saves all or none. Decisions about labels need the corpus.

    With `known_ids`, it need not first read the texts that a crawl has just added.
    """
    now, known = datetime.now(UTC).isoformat(timespec="seconds"), dict(known_ids or {})
    with store.writing() as connection:
        wanted = (text for each in new for text in (each.utterance, each.paraphrase, each.edited) if text is not None)
        ids = known | intern_texts(connection, (text for text in wanted if text not in known))
        for each in new:
            pair = {"source_id": ids[each.utterance], "paraphrase_id": ids[each.paraphrase]}
            in_corpus = pair | {"corpus_id": corpus and corpus.id, "was": json.dumps(each.was) if each.was else ""}
            connection.execute(delete(decisions).filter_by(**pair))
            connection.execute(delete(label_decisions).filter_by(**in_corpus))
            if each.decision == "undo":
                continue
            facts: dict[str, Any] = {
                "decision": each.decision,
                "edited_id": None if each.edited is None else ids[each.edited],
                "entities": None if each.entities is None else [entity.to_json() for entity in each.entities],
                "blind": each.blind,
                "decided_at": now,
            }
            if each.decision in MOVES or not (each.utterance and each.paraphrase):
                connection.execute(label_decisions.insert(), in_corpus | facts | {"labels": each.labels or None})
            else:
                connection.execute(decisions.insert(), pair | facts)


def relabelled_originals(connection: Connection, corpus: Corpus) -> set[tuple[int, tuple[str, ...]]]:
    """The ids of the texts that a person has moved, each with its labels in its file."""
    own = label_decisions.c
    query = select(own.source_id, own.was).where(own.corpus_id == corpus.id, own.decision.in_(MOVES), own.was != "")
    return {(text_id, tuple(json.loads(was))) for text_id, was in connection.execute(query)}


def out_of_scope_texts(store: Store, corpus: Corpus) -> list[str]:
    """The texts that people called out of scope, less any that is now a test text or an example of an intent."""
    called = [each for each in read_decisions(store, corpus, with_originals=True) if each.decision == "out_of_scope"]
    if not called:
        return []
    originals = {(each.utterance, each.was) for each in called if each.is_about_original}
    with store.reading() as connection:
        named = read_setting(connection, corpus, "out_of_scope")
        taken = {
            plain_form(each.text)
            for each in read_utterances(connection, corpus).values()
            if each.split == "test"
            or not ((each.text, each.labels) in originals or all(is_out_of_scope(own, named) for own in each.labels))
        }
    return sorted({each.wording.strip() for each in called if plain_form(each.wording) not in taken})


def settled_originals(store: Store, corpus: Corpus) -> set[str]:
    """The originals that a person confirmed, relabelled or called out of scope, unless their file has changed since."""
    settled = {
        (each.utterance, labels)
        for each in read_decisions(store, corpus, with_originals=True)
        if each.is_about_original
        for labels in (each.was, each.labels)
    }
    if not settled:
        return set()
    with store.reading() as connection:
        filed = read_utterances(connection, corpus).values()
    return {each.text for each in filed if each.split == "train" and (each.text, each.labels) in settled}


def read_shared(store: Store, corpus: Corpus) -> dict[str, str]:
    """By the digest of a pair of texts, the digest of the line about it that was last saved or loaded."""
    query = select(*shared_decisions.c["pair_digest", "line_digest"]).filter_by(corpus_id=corpus.id)
    with store.reading() as connection:
        return dict(connection.execute(query).all())


def save_shared(store: Store, corpus: Corpus, digests: Mapping[str, str]) -> None:
    rows = [(corpus.id, *each) for each in (read_shared(store, corpus) | dict(digests)).items()]
    with store.writing() as connection:
        connection.execute(delete(shared_decisions).filter_by(corpus_id=corpus.id))
        insert_new(connection, shared_decisions, shared_decisions.c.keys(), rows)


def texts_from_logs(store: Store, text_ids: Sequence[int]) -> list[int]:
    """Those that no engine is known to have made. A log may have left the store since one of its texts was reviewed."""
    made = select(round_trips.c.paraphrase_id).join(routes).where(routes.c.pivot != FOUND)
    with store.reading() as connection:
        [generated] = Among(made, round_trips.c.paraphrase_id).read(connection, text_ids)
    return sorted(set(text_ids) - set(generated))


def routes_of_kept(store: Store, corpus: Corpus) -> dict[tuple[int, int], Route]:
    """By the ids of its two texts, a route that gave each paraphrase that a person kept, under any label."""
    kept = union(
        select(*decisions.c["source_id", "paraphrase_id"]).filter_by(decision="keep"),
        select(*label_decisions.c["source_id", "paraphrase_id"]).filter_by(corpus_id=corpus.id),
    ).subquery()
    is_pair = (kept.c.source_id == utterances.c.text_id) & (kept.c.paraphrase_id == round_trips.c.paraphrase_id)
    query = (
        select(*kept.c, *routes.c[1:])
        .select_from(round_trips.join(utterances).join(routes).join(kept, is_pair))
        .where(utterances.c.corpus_id == corpus.id)
    )
    with store.reading() as connection:
        rows = sorted(map(tuple, connection.execute(query)), reverse=True)
    return {(source_id, paraphrase_id): Route(*route) for source_id, paraphrase_id, *route in rows}
