"""Reading the counts of mined phrases."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import BindParameter, Select, bindparam, select

from parapivot.basics.chunks import chunks
from parapivot.store.analysis.mined import MinedCorpus
from parapivot.store.database import Store
from parapivot.store.schema import counts_by_phrase, phrases, pivot_lists, pivot_phrases

_WANTED: BindParameter[Any] = bindparam("wanted")
_NAMED = (phrases.c.corpus_id == bindparam("corpus")) & phrases.c.text.in_(_WANTED)
_TRANSLATIONS = (
    select(phrases.c.text, *counts_by_phrase.c["pivot_phrase_id", "count"])
    .join(counts_by_phrase, counts_by_phrase.c.phrase_id == phrases.c.id)
    .where(_NAMED)
)
_LISTS = select(pivot_lists).where(pivot_lists.c.pivot_phrase_id.in_(_WANTED))
_PLACES = select(*phrases.c["text", "id", "total"]).where(_NAMED)
_PHRASE_TEXTS = select(*phrases.c["id", "text"]).where(phrases.c.id.in_(_WANTED))
_PIVOT_TEXTS = select(*pivot_phrases.c["id", "text"]).where(pivot_phrases.c.id.in_(_WANTED))


def translations(store: Store, corpus: MinedCorpus, texts: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    """Each phrase with each of its pivot phrases' ids, and how often they were seen together."""
    return _read(store, _TRANSLATIONS, texts, corpus=corpus.id)


def ids_and_totals(store: Store, corpus: MinedCorpus, texts: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    return _read(store, _PLACES, texts, corpus=corpus.id)


def packed_lists(store: Store, pivot_ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    return _read(store, _LISTS, pivot_ids)


def phrase_texts(store: Store, ids: Iterable[int]) -> dict[int, str]:
    return dict(_read(store, _PHRASE_TEXTS, ids))


def pivot_texts(store: Store, ids: Iterable[int]) -> dict[int, str]:
    return dict(_read(store, _PIVOT_TEXTS, ids))


def common_phrases(store: Store, corpora: Iterable[MinedCorpus], least_count: int) -> list[str]:
    """Those seen that often in any one corpus."""
    found: set[str] = set()
    for corpus in corpora:
        for start in corpus.ids[: corpus.phrase_pairs : 1_000_000]:
            with store.reading() as connection:
                page = phrases.c.id.between(start, start + 999_999)
                found.update(connection.scalars(select(phrases.c.text).where(page, phrases.c.total >= least_count)))
    return sorted(found)


def _read(store: Store, query: Select[*tuple[Any, ...]], wanted: Iterable[Any], **others: int) -> Iterator[Any]:
    for chunk in chunks(sorted(set(wanted)), 5000):
        with store.reading() as connection:
            rows = connection.execute(query, {"wanted": chunk, **others}).all()
        yield from rows
