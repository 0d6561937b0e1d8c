"""Mined corpora in the store. One is written in short commits, unseen, and shows once it is marked finished."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from hashlib import blake2b
from itertools import count
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update

from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.machine import is_running, machine_name, process_name
from parapivot.store.bulk import insert_columns
from parapivot.store.corpora import CORPUS_SHIFT
from parapivot.store.database import Store
from parapivot.store.schema import (
    MINED,
    counts_by_phrase,
    counts_by_pivot,
    parallel_corpora,
    parallel_sentences,
    phrases,
    pivot_lists,
    pivot_phrases,
)

_WRITING, _FINISHED, _DROPPED = "writing", "finished", "dropped"
_PER_COMMIT = 200_000
_own = parallel_corpora.c


class SentencePair(NamedTuple):
    """Each field is a list with spaces between. Links are in Pharaoh's notation, and tags are the source's."""

    source: str
    pivot: str
    links: str = ""
    tags: str = ""


@dataclass(frozen=True)
class MinedCorpus:
    id: int
    name: str
    language: str
    pivot: str
    longest: int
    sentence_pairs: int
    phrase_pairs: int

    @property
    def ids(self) -> range:
        return id_range(self.id)


def id_range(corpus_id: int) -> range:
    """A corpus numbers its own sentences and phrases within this."""
    return range(corpus_id << CORPUS_SHIFT, (corpus_id + 1) << CORPUS_SHIFT)


def _finished(connection: Connection, *conditions: ColumnElement[bool]) -> list[MinedCorpus]:
    query = select(*(_own[each.name] for each in fields(MinedCorpus))).where(_own.state == _FINISHED, *conditions)
    return [MinedCorpus(*row) for row in connection.execute(query.order_by(_own.id))]


def list_mined(store: Store, digest: str | None = None) -> list[MinedCorpus]:
    with store.reading() as connection:
        return _finished(connection, *([_own.digest == digest] if digest else []))


def choose_mined(store: Store, language: str | None, names: Collection[str] = ()) -> list[MinedCorpus]:
    """The named corpora, or all of one language: the only one that there is, or else English."""
    known = list_mined(store)
    if not known:
        raise InputError("The store has no phrases. Add some with: parapivot phrases mine SOURCE PIVOT --pivot CODE")
    listing = ", ".join(f"{each.name} ({each.language})" for each in known)
    if unknown := sorted(set(names) - {each.name for each in known}):
        raise InputError(f'No corpus named "{unknown[0]}" has been mined. There are: {listing}.')
    named = [each for each in known if not names or each.name in names]
    languages = {each.language for each in named}
    language = language or (languages.pop() if len(languages) == 1 else "en")
    chosen = [each for each in named if each.language == language]
    if not chosen or (names and chosen != named):
        raise InputError(f"Those are not phrases in {language}; see --language. There are: {listing}.")
    return chosen


def sentence_digest(tokens: str) -> int:
    """Ignores spaces, so that a sentence is found however it was tokenised."""
    return int.from_bytes(blake2b(tokens.lower().replace(" ", "").encode(), digest_size=8).digest(), signed=True)


def find_sentences(store: Store, corpus: MinedCorpus, sentences: Iterable[str]) -> dict[str, list[SentencePair]]:
    """The corpus's pairs for each of these tokenised sentences that it holds."""
    found: dict[str, list[SentencePair]] = {}
    columns = parallel_sentences.c
    for chunk in chunks(dict.fromkeys(sentences), 5000):
        digests = list(map(sentence_digest, chunk))
        pairs: dict[int, list[SentencePair]] = {}
        with store.reading() as connection:
            query = select(columns.id, columns.digest, *columns[SentencePair._fields])
            for row in connection.execute(query.where(columns.digest.in_(digests)).order_by(columns.id)):
                if row.id in corpus.ids:
                    pairs.setdefault(row.digest, []).append(SentencePair(*row[2:]))
        found |= {sentence: pairs[key] for sentence, key in zip(chunk, digests, strict=True) if key in pairs}
    return found


def read_sentences(store: Store, corpus: MinedCorpus) -> Iterator[SentencePair]:
    columns = parallel_sentences.c
    for start in corpus.ids[: corpus.sentence_pairs : 20_000]:
        with store.reading() as connection:
            query = select(*columns[SentencePair._fields]).where(columns.id.between(start, start + 19_999))
            rows = connection.execute(query.order_by(columns.id)).all()
        yield from map(SentencePair._make, rows)


def was_mined_from(store: Store, corpus: MinedCorpus, sentences: Iterable[str]) -> bool:
    """Whether the corpus holds more of these sentences than chance would explain. Short ones recur anywhere."""
    telling = {sentence for sentence in sentences if sentence.count(" ") >= 4}
    return len(find_sentences(store, corpus, telling)) > len(telling) / 20


class CorpusWriter:
    def __init__(self, store: Store, digest: str, **facts: Any) -> None:
        self._store, self._digest = store, digest
        with store.writing() as connection:
            for row in connection.execute(select(parallel_corpora).where(_own.state == _WRITING)).all():
                if row.digest == digest or (row.machine == machine_name() and not is_running(row.process)):
                    _drop(connection, _own.id == row.id)
            own = {"digest": digest, "state": _WRITING, "machine": machine_name(), "process": process_name()}
            added = parallel_corpora.insert().values(**facts, **own, name="", sentence_pairs=0, phrase_pairs=0)
            self.corpus_id = connection.execute(added.returning(_own.id)).scalar_one()
        self.first_id = id_range(self.corpus_id).start
        _clear_dropped(store)

    def add_sentences(self, ids: range, pairs: Sequence[SentencePair]) -> None:
        self._write(
            parallel_sentences, ids, [sentence_digest(pair.source) for pair in pairs], *zip(*pairs, strict=True)
        )

    def add_phrases(self, of_pivot: bool, ids: range, texts: Sequence[str], totals: Sequence[int]) -> None:
        owner = [] if of_pivot else [[self.corpus_id] * len(ids)]
        self._write(pivot_phrases if of_pivot else phrases, ids, *owner, texts, totals)

    def add_counts(self, by_pivot: bool, *columns: Sequence[int]) -> None:
        self._write(counts_by_pivot if by_pivot else counts_by_phrase, *columns)

    def add_lists(self, pivot_ids: Sequence[int], packed: Sequence[bytes]) -> None:
        self._write(pivot_lists, pivot_ids, packed)

    def _write(self, table: Table, *columns: Sequence[Any]) -> None:
        for start in range(0, len(columns[0]), _PER_COMMIT):
            with self._store.writing() as connection:
                self._check(connection)
                insert_columns(connection, table, table.c.keys(), [c[start : start + _PER_COMMIT] for c in columns])

    def finish(self, name: str, replaces: bool, sentence_pairs: int, phrase_pairs: int) -> MinedCorpus:
        """Under `name`, in place of its holder or else with a number added."""
        with self._store.writing() as connection:
            self._check(connection)
            _drop(connection, (_own.digest == self._digest) & (_own.id != self.corpus_id))
            if replaces:
                _drop(connection, _own.name == name)
            taken = {each.name for each in _finished(connection)}
            free = next(each for n in count(1) if (each := name if n == 1 else f"{name}-{n}") not in taken)
            totals = {"sentence_pairs": sentence_pairs, "phrase_pairs": phrase_pairs}
            connection.execute(
                update(parallel_corpora).filter_by(id=self.corpus_id).values(name=free, state=_FINISHED, **totals)
            )
            [corpus] = _finished(connection, _own.id == self.corpus_id)
        _clear_dropped(self._store)
        return corpus

    def _check(self, connection: Connection) -> None:
        if connection.scalar(select(_own.state).filter_by(id=self.corpus_id)) != _WRITING:
            raise ParapivotError("Another process has taken over mining this corpus.")


def remove_mined(store: Store, corpora: Iterable[MinedCorpus]) -> None:
    with store.writing() as connection:
        _drop(connection, _own.id.in_([each.id for each in corpora]))
    _clear_dropped(store)


def _drop(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(parallel_corpora).where(which).values(state=_DROPPED))


def _clear_dropped(store: Store) -> None:
    with store.reading() as connection:
        dropped = connection.scalars(select(_own.id).filter_by(state=_DROPPED)).all()
    for corpus_id in dropped:
        ids = id_range(corpus_id)
        for table in MINED:
            key = table.c[0]
            with store.reading() as connection:
                last = connection.scalar(select(func.max(key)).where(key.between(ids[0], ids[-1])))
            for start in range(ids[0], (last or 0) + 1, _PER_COMMIT):
                with store.writing() as connection:
                    connection.execute(delete(table).where(key.between(start, start + _PER_COMMIT - 1)))
        with store.writing() as connection:
            connection.execute(delete(parallel_corpora).filter_by(id=corpus_id))
