"""Turning what a person did to generated rows in their own file into decisions, as review makes them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.sources import source_of
from parapivot.basics.arrays import in_parts
from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.marks import digest_of, form_digest, labels_digest
from parapivot.files.formats.rasa.blocks import CHECKSUM_LENGTH, checksum
from parapivot.files.formats.spans.markup import render_markup
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision, Key, read_decisions, save_decisions
from parapivot.store.analysis.labels import labels_given, out_of_scope_as_exported
from parapivot.store.analysis.scores import stored_entities
from parapivot.store.changes import Change, changes_in, note_decided
from parapivot.store.corpora import Corpus, list_files
from parapivot.store.database import Store


def _changes(store: Store, corpus: Corpus) -> list[Change]:
    with store.reading() as connection:
        return changes_in(list_files(connection, corpus))


def open_changes(store: Store, corpus: Corpus) -> list[Change]:
    return [each for each in _changes(store, corpus) if not each.is_decided and each.kind != "held"]


def decide_changes(data: Dataset) -> list[Decision]:
    """Saves and returns the new decisions. A removed row is known only by a digest, so it waits until it is made."""
    changes = open_changes(data.store, data.corpus)
    if not changes:
        return []
    earlier = read_decisions(data.store, data.corpus)
    accepted = [each for each in changes if each.kind == "accepted"]
    sources = {digest_of(each.text): each.text for each in data.utterances}
    rewordings = {(each.labels, each.replaces): each for each in accepted if each.replaces}
    new: dict[Key, Decision] = {}
    decided, moves = set(), {each.key: each for each in earlier if each.moved}
    for change, source, paraphrase in _removed(data, [each for each in changes if each.kind == "removed"], earlier):
        decided.add(change.key)
        if edit := rewordings.pop((change.labels, change.digest), None):
            decided.add(edit.key)
            before = moves.get((source, paraphrase), Decision(source, paraphrase, "edit"))
            new[source, paraphrase] = replace(before, edited=edit.text, entities=_entities(edit))
        else:
            new.setdefault((source, paraphrase), Decision(source, paraphrase, "reject"))
    standing = {
        (each.utterance, each.accepted, each.entities)
        for each in earlier
        if (each.utterance, each.paraphrase) not in new
    }
    # A row that was reworded in the file stays marked as accepted, though it stands under its host.
    moved = {each.moved for each in moves.values() if each.key not in new}
    for change in accepted:
        if change.key not in decided and change.source in sources:
            decided.add(change.key)
            pair = sources[change.source], change.text
            if (*pair, _entities(change)) not in standing and change.text not in moved:
                new[pair] = Decision(*pair, "own", entities=_entities(change))
    if decided:
        save_decisions(data.store, list(new.values()), data.corpus)
        with data.store.writing() as connection:
            note_decided(connection, data.corpus, decided)
    # What the person did to a relabelled row in the file was to edit it.
    return [replace(each, decision="edit") if each.moved else each for each in new.values()]


def _entities(change: Change) -> tuple[Entity, ...]:
    return tuple(map(Entity.from_json, change.entities))


def _removed(
    data: Dataset, changes: Sequence[Change], earlier: Sequence[Decision]
) -> Iterator[tuple[Change, str, str]]:
    """Yields each change with every utterance and paraphrase that it is about."""
    by_digest = defaultdict(list)
    for change in changes:
        by_digest[change.digest].append(change)
    has_checksums = any(len(digest) == CHECKSUM_LENGTH for digest in by_digest)
    standing = {(each.utterance, each.paraphrase): each for each in earlier}

    def about(
        source: Utterance, text: str, under_any_label: bool = False, marked: Sequence[Entity] = ()
    ) -> Iterator[Change]:
        digests = [form_digest(text)]
        if has_checksums:
            digests.append(checksum(render_markup(text, tuple(marked) or find_entities(source, text) or ())))
        for change in (each for digest in digests for each in by_digest.get(digest, ())):
            # A text that is no paraphrase could turn up under any label.
            if (
                under_any_label
                or change.labels == labels_digest(source.labels)
                or change.source == digest_of(source.text)
            ):
                yield change

    if not changes:
        return
    utterances = {each.text: each for each in data.utterances}
    out_of_scope = out_of_scope_as_exported(data.store, data.corpus, data.utterances)
    # A rewording that changes only the punctuation has the removed row's form.
    in_file = {(each.labels, each.text) for each in _changes(data.store, data.corpus) if each.kind == "accepted"}
    for each in earlier:
        source = utterances.get(each.utterance)
        if source and each.accepted and (labels_digest(source.labels), each.accepted) not in in_file:
            for change in about(source, each.accepted):
                yield change, each.utterance, each.paraphrase
        elif each.moved:
            moved = Utterance(each.moved, labels_given(each, out_of_scope))
            if (labels_digest(moved.labels), moved.text) not in in_file:
                yield from ((change, each.utterance, each.paraphrase) for change in about(moved, moved.text))
    is_free = np.array([not source_of(route).keeps_meaning for route in data.routes], bool)[data.route]
    marked = stored_entities(data) if has_checksums else {}
    for rows in in_parts(np.arange(len(data))):
        for row, text in zip(rows.tolist(), data.read(rows), strict=True):
            own = data.utterances[data.utterance[row]]
            # The loop above has dealt with what a person accepted, whose wording may differ from this one.
            if not ((decision := standing.get((own.text, text))) and (decision.accepted or decision.moved)):
                yield from (
                    (change, own.text, text) for change in about(own, text.strip(), is_free[row], marked.get(row, ()))
                )
