"""Importing round trips made elsewhere, and deciding which utterance each belongs to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.basics.records import RoundTrip, Utterance
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.round_trips import read_round_trips
from parapivot.files.importing.destination import find_destination
from parapivot.files.importing.rows import make_rows
from parapivot.store.corpora import Corpus, add_corpus, list_corpora, list_files, save_file
from parapivot.store.database import Store
from parapivot.store.round_trips import add_made_elsewhere
from parapivot.store.texts import intern_in_bulk
from parapivot.store.utterances import append_rows, ids_in_files, read_utterances, relabel

_LAYOUT = {"round_trips": True}
_Key = tuple[str, tuple[str, ...] | None]


@dataclass(frozen=True)
class RoundTripReport:
    corpus: Corpus
    added: int
    already_stored: int
    utterances_added: int
    skipped: Counter[str]


def import_round_trips(
    store: Store,
    path: Path,
    corpus_name: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
) -> RoundTripReport:
    """The k-th row with one utterance, label and route belongs to the k-th copy of that utterance."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    trips, skipped = read_round_trips(path, ReadOptions(encoding))
    destination = find_destination(store, [path], corpus_name or _corpus_holding(store, trips), language)
    if destination.is_guess:
        raise destination.refusal(path)
    planned = destination.corpus
    store.open(create=True)
    copies_needed: dict[_Key, int] = {}
    for (text, labels, _), count in Counter((trip.utterance, trip.labels, trip.route) for trip in trips).items():
        copies_needed[text, labels] = max(count, copies_needed.get((text, labels), 0))
    entities = {trip.utterance: trip.entities for trip in trips if trip.entities}
    candidates = [Utterance(text, labels or (), entities.get(text, ())) for text, labels in copies_needed]
    rows = dict(zip(copies_needed, make_rows(store, [candidates])[0], strict=True))
    text_ids = intern_in_bulk(store, (text for trip in trips for text in (trip.paraphrase, trip.pivot_text) if text))
    with store.writing() as connection:
        corpus = add_corpus(connection, planned.name, planned.language)
        existing = read_utterances(connection, corpus)
        ours = ids_in_files(connection, [f.id for f in list_files(connection, corpus) if f.layout == _LAYOUT])
        copies = _find_copies(copies_needed, existing)
        missing: list[_Key] = []
        for key, needed in copies_needed.items():
            # Utterances from the user's own file are never multiplied or relabelled from here.
            if ours.issuperset(copies[key]):
                missing += [key] * (needed - len(copies[key]))
                for copy in copies[key]:
                    if key[1] is not None and existing[copy].labels != key[1]:
                        relabel(connection, copy, key[1])
        known = any(
            file.path == path.resolve() and file.layout not in (_LAYOUT, {}) for file in list_files(connection, corpus)
        )
        if known:
            raise InputError(f"{path} is already in {corpus.name} as a file of utterances. Use another --corpus.")
        file_id = save_file(connection, corpus, path.resolve(), path.resolve(), {}, _LAYOUT)
        for key, new_id in zip(
            missing, append_rows(connection, corpus, file_id, [rows[k] for k in missing]), strict=True
        ):
            copies[key].append(new_id)
        added = add_made_elsewhere(connection, _assign(trips, copies), text_ids)
    return RoundTripReport(corpus, added, len(trips) - added, len(missing), skipped)


def _corpus_holding(store: Store, trips: Sequence[RoundTrip]) -> str | None:
    """The one corpus that already has every utterance, if there is one."""
    if not store.exists():
        return None
    wanted = {trip.utterance for trip in trips}
    with store.open().reading() as connection:
        holding = [
            corpus.name
            for corpus in list_corpora(connection)
            if wanted <= {utterance.text for utterance in read_utterances(connection, corpus).values()}
        ]
    return holding[0] if len(holding) == 1 else None


def _find_copies(keys: dict[_Key, int], existing: dict[int, Utterance]) -> dict[_Key, list[int]]:
    by_text: dict[str, list[int]] = defaultdict(list)
    for utterance_id, utterance in existing.items():
        by_text[utterance.text].append(utterance_id)
    copies, taken = {}, set[int]()
    for text, labels in keys:
        found = [i for i in by_text[text] if labels in (None, existing[i].labels)]
        # Otherwise it has been relabelled on one side, unless the file has that label too.
        found = found or [i for i in by_text[text] if (text, existing[i].labels) not in keys and i not in taken]
        taken.update(found)
        copies[text, labels] = found
    return copies


def _assign(trips: Sequence[RoundTrip], copies: dict[_Key, list[int]]) -> list[tuple[int, RoundTrip]]:
    seen: Counter[tuple[object, ...]] = Counter()
    assigned = []
    for trip in trips:
        ids, key = copies[trip.utterance, trip.labels], (trip.utterance, trip.labels, trip.route)
        assigned.append((ids[seen[key] % len(ids)], trip))
        seen[key] += 1
    return assigned
