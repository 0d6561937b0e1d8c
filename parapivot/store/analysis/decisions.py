"""What people have decided about paraphrases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import delete, select

from parapivot.basics.records import FOUND, Entity, Route
from parapivot.store.bulk import Among, insert_new
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.schema import decisions, round_trips, routes, shared_decisions, texts, utterances
from parapivot.store.texts import intern_texts

# "own" is a paraphrase that the person wrote. "undo" removes the decision about a pair, and is never stored.
Kind = Literal["keep", "reject", "edit", "own", "undo"]


@dataclass(frozen=True)
class Decision:
    utterance: str
    paraphrase: str
    decision: Kind
    edited: str | None = None
    # Of the accepted text, where they cannot be found from the utterance's.
    entities: tuple[Entity, ...] | None = None
    # It was drawn at random from an export, and shown without its score and route.
    blind: bool = False
    # Of the three texts, once it is stored.
    ids: tuple[int, int, int | None] = field(default=(0, 0, None), compare=False)

    @property
    def pair(self) -> tuple[str, str]:
        return self.utterance, self.paraphrase

    @property
    def accepted(self) -> str | None:
        return self.paraphrase if self.decision in ("keep", "own") else self.edited


def read_decisions(store: Store, corpus: Corpus | None = None) -> list[Decision]:
    """With a corpus, less those about other corpora's utterances."""
    own, (source, result, edit) = decisions.c, (texts.alias() for _ in range(3))
    query = (
        select(
            source.c.text,
            result.c.text,
            own.decision,
            edit.c.text,
            *own["entities", "blind", "source_id", "paraphrase_id", "edited_id"],
        )
        .select_from(decisions)
        .join(source, source.c.id == own.source_id)
        .join(result, result.c.id == own.paraphrase_id)
        .outerjoin(edit, edit.c.id == own.edited_id)
    )
    if corpus:
        users = select(utterances.c.id).where(utterances.c.text_id == own.source_id)
        query = query.where(users.where(utterances.c.corpus_id == corpus.id).exists() | ~users.exists())
    with store.reading() as connection:
        rows = sorted(connection.execute(query), key=lambda row: row[:2])
    return [
        Decision(
            text,
            paraphrase,
            kind,
            edited,
            None if spans is None else tuple(map(Entity.from_json, spans)),
            blind,
            (a, b, c),
        )
        for text, paraphrase, kind, edited, spans, blind, a, b, c in rows
    ]


def save_decisions(store: Store, new: Sequence[Decision], known_ids: Mapping[str, int] | None = None) -> None:
    """All or none. With `known_ids`, it need not first read the texts that a crawl has just added."""
    now, known = datetime.now(UTC).isoformat(timespec="seconds"), dict(known_ids or {})
    with store.writing() as connection:
        wanted = (text for each in new for text in (each.utterance, each.paraphrase, each.edited) if text is not None)
        ids = known | intern_texts(connection, (text for text in wanted if text not in known))
        for each in new:
            pair = {"source_id": ids[each.utterance], "paraphrase_id": ids[each.paraphrase]}
            connection.execute(delete(decisions).filter_by(**pair))
            if each.decision != "undo":
                spans = None if each.entities is None else [entity.to_json() for entity in each.entities]
                edited_id = None if each.edited is None else ids[each.edited]
                facts = {"decision": each.decision, "entities": spans, "blind": each.blind, "decided_at": now}
                connection.execute(decisions.insert(), pair | facts | {"edited_id": edited_id})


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
    """By the ids of its two texts, a route that gave each paraphrase that a person kept."""
    is_pair = (decisions.c.source_id == utterances.c.text_id) & (
        decisions.c.paraphrase_id == round_trips.c.paraphrase_id
    )
    query = (
        select(*decisions.c["source_id", "paraphrase_id"], *routes.c[1:])
        .select_from(round_trips.join(utterances).join(routes).join(decisions, is_pair))
        .where(utterances.c.corpus_id == corpus.id, decisions.c.decision == "keep")
    )
    with store.reading() as connection:
        rows = sorted(map(tuple, connection.execute(query)), reverse=True)
    return {(source_id, paraphrase_id): Route(*route) for source_id, paraphrase_id, *route in rows}
