"""What people have decided about paraphrases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import delete, select

from parapivot.crawler.records import Entity
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.database import Store
from parapivot.crawler.store.schema import decisions, texts, utterances
from parapivot.crawler.store.texts import intern_texts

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
