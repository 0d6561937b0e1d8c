"""A dataset as people have labelled it, and the place in it of each text that they moved to another label."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from parapivot.analysis.finding.copies import Copies
from parapivot.analysis.finding.marking import entity_types
from parapivot.basics.records import Utterance
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision, Key, read_decisions
from parapivot.store.analysis.labels import as_relabelled, labels_given, out_of_scope_as_exported
from parapivot.text.wording import plain_form


@dataclass(frozen=True)
class Labelling:
    """How a dataset differs from its files. Every number is a position among its utterances."""

    # The labels that each relabelled original has in its file.
    filed: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    # The originals that are out of scope, where the file has no label for that.
    dropped: frozenset[int] = frozenset()
    # By decision, the original that a moved text stands under, as a paraphrase would.
    hosts: Mapping[Key, int] = field(default_factory=dict)
    # A text under a label that has no original becomes one of the dataset's utterances, after those of the files.
    founders: Mapping[int, Decision] = field(default_factory=dict)
    # By decision, the verdict on each moved text that has no place.
    unplaced: Mapping[Key, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _LabelledDataset(Dataset):
    labelling: Labelling


def labelling_of(data: Dataset) -> Labelling:
    return data.labelling if isinstance(data, _LabelledDataset) else Labelling()


def with_labels(data: Dataset) -> Dataset:
    """The dataset under people's labels. One that has them already comes back as it is."""
    if isinstance(data, _LabelledDataset):
        return data
    utterances = as_relabelled(data.store, data.corpus, data.utterances)
    filed = {at: each.labels for at, each in enumerate(data.utterances) if each.labels != utterances[at].labels}
    moves = [each for each in read_decisions(data.store, data.corpus) if each.moved]
    if not (filed or moves):
        return data
    out_of_scope = out_of_scope_as_exported(data.store, data.corpus, data.utterances)
    hosts, founders, unplaced = _place(utterances, moves, out_of_scope)
    labelling = Labelling(
        filed,
        frozenset(at for at in filed if not utterances[at].labels),
        hosts,
        dict(enumerate(founders, start=len(utterances))),
        unplaced,
    )
    utterances += (
        Utterance(each.wording.strip(), labels_given(each, out_of_scope), each.entities or (), is_held=True)
        for each in founders
    )
    changed: dict[str, Any] = {"utterances": utterances, "utterance_ids": data.utterance_ids + [0] * len(founders)}
    labelled = _LabelledDataset(
        **{each.name: getattr(data, each.name) for each in fields(data)} | changed, labelling=labelling
    )
    if "forms" in vars(data):
        vars(labelled)["forms"] = data.forms
    return labelled


def _place(
    utterances: Sequence[Utterance], moves: Sequence[Decision], out_of_scope: tuple[str, ...]
) -> tuple[dict[Key, int], list[Decision], dict[Key, str]]:
    """Returns the hosts, the founders, and the verdicts on the rest."""
    tested = {plain_form(each.text) for each in utterances if each.split == "test"}
    taken, by_labels = set[str](), defaultdict[frozenset[str], dict[tuple[str, ...], list[int]]](dict)
    # In the order of the texts, so that a moved text keeps its host when the file's rows are sorted anew.
    for position, each in sorted(enumerate(utterances if moves else ()), key=lambda pair: pair[1].text):
        if each.split == "train" and each.labels and (form := plain_form(each.text)) not in tested:
            taken.add(form)
            if not each.is_held:
                by_labels[frozenset(each.labels)].setdefault(entity_types(each.entities), []).append(position)
    hosts, founders, unplaced = dict[Key, int](), list[Decision](), dict[Key, str]()
    for move in moves:
        labels, form = labels_given(move, out_of_scope), plain_form(move.wording)
        if not labels or form in tested or form in taken:
            unplaced[move.key] = "rejected" if not labels else "equals_test" if form in tested else "duplicate"
            continue
        taken.add(form)
        if by_types := by_labels.get(frozenset(labels)):
            # Many formats write a new row into a copy of its host's record, which takes the same entities.
            fitting = by_types.get(entity_types(move.entities or ())) or by_types[min(by_types, key=len)]
            hosts[move.key] = fitting[zlib.crc32(form.encode()) % len(fitting)]
        else:
            founders.append(move)
    leaks = _copies_of_tests(founders, utterances)
    return hosts, [each for each in founders if each.key not in leaks], unplaced | dict.fromkeys(leaks, "equals_test")


def _copies_of_tests(founders: Sequence[Decision], utterances: Iterable[Utterance]) -> set[Key]:
    """Every fold may train on a founder, so none may be a test text with a greeting or a typo."""
    if not founders:
        return set()
    tested = {each.text for each in utterances if each.split == "test"}
    return {founders[row].key for row in Copies([each.wording for each in founders]).of(tested)}
