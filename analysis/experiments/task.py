"""Which utterances and labels an experiment is about."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from parapivot.basics.errors import InputError, TooLittleData
from parapivot.store.analysis.dataset import Dataset
from parapivot.text.wording import plain_form

Truth = NDArray[np.bool_]
FEWEST_UTTERANCES = 20


@dataclass(frozen=True)
class Scope:
    # Labels taken out of the data, and labels that are learnt but left out of F1.
    excluded: tuple[str, ...] = ()
    unscored: tuple[str, ...] = ()
    single_label: bool = False
    ignored: tuple[str, ...] = ()
    # The confidence that a label needs, if the user has set it.
    threshold: float | None = None


@dataclass(frozen=True)
class Task:
    data: Dataset
    scope: Scope
    labels: list[str]
    # An entry for each of the dataset's utterances; `train` and `test` are the positions that take part.
    truth: Truth
    forms: list[str]
    train: list[int]
    test: list[int]
    notes: list[str] = field(default_factory=list)
    # The labels that stand for no intent.
    out_of_scope: frozenset[str] = frozenset()

    @cached_property
    def is_intent(self) -> Truth:
        """An entry for each label."""
        return np.array([label not in self.out_of_scope for label in self.labels])

    @cached_property
    def is_out_of_scope(self) -> Truth:
        """An entry for each utterance."""
        return np.asarray(self.truth.any(axis=1) & ~self.truth[:, self.is_intent].any(axis=1))

    def with_one_refusal(self, labels: Truth) -> Truth:
        """Giving no label and giving any out-of-scope label mean the same, so all become the first such label."""
        if self.is_intent.all():
            return labels
        merged = labels & self.is_intent
        merged[:, self.is_intent.argmin()] = ~merged.any(axis=1)
        return merged

    @cached_property
    def is_multilabel(self) -> bool:
        return bool(self.truth[self.train].sum(axis=1).max() > 1)

    @cached_property
    def sparse_truth(self) -> Any:
        return sparse.csr_matrix(self.truth)

    @property
    def scored(self) -> Truth:
        return np.array([label not in self.scope.unscored for label in self.labels])

    def unit(self, position: int) -> str:
        """What must stay together: a dialogue, or equal texts where there are none."""
        group = self.data.utterances[position].group
        return f"text {self.forms[position]}" if group is None else f"group {group}"


def make_task(data: Dataset, scope: Scope) -> Task:
    known = {label for each in data.utterances for label in each.labels}
    if not known:
        raise TooLittleData(
            f"The corpus {data.corpus.name} has no labels, so there is nothing to classify. "
            "If its file has some, name their column with --label-column."
        )
    if unknown := sorted({*scope.excluded, *scope.unscored} - known):
        raise InputError(f"There is no label {', '.join(unknown)}. The labels are: {', '.join(sorted(known))}.")
    own = [[label for label in each.labels if label not in scope.excluded] for each in data.utterances]
    taking_part = [
        position
        for position, each in enumerate(data.utterances)
        if own[position] and not (scope.single_label and len(each.labels) > 1)
    ]
    train, test = ([p for p in taking_part if data.utterances[p].split == split] for split in ("train", "test"))
    counts = Counter(label for position in train for label in own[position])
    if len(counts) == 1:
        raise TooLittleData(f"Every training utterance has the label {next(iter(counts))}. A classifier needs two.")
    if len(train) < FEWEST_UTTERANCES or sum(count > 1 for count in counts.values()) < 2:
        raise TooLittleData(
            f"Too few examples: {len(train)} labelled training utterances. It takes {FEWEST_UTTERANCES}, "
            "and two labels with more than one each."
        )
    labels = sorted({label for position in taking_part for label in own[position]})
    if set(labels) <= set(scope.unscored):
        raise InputError("Every label is left unscored.")
    column = {label: index for index, label in enumerate(labels)}
    truth = np.zeros((len(own), len(labels)), bool)
    for position in taking_part:
        truth[position, [column[label] for label in own[position]]] = True
    notes = [
        f"{what}: {', '.join(names)}."
        for what, names in (("Labels excluded", scope.excluded), ("Labels left out of F1", scope.unscored))
        if names
    ]
    if scope.ignored:
        notes.append(f"Words and phrases dropped from the features: {len(scope.ignored)}.")
    if left_out := len(own) - len(taking_part):
        notes.append(f"Utterances left out for their labels, or for having none: {left_out:,}.")
    if rare := sum(counts[label] < 3 for label in labels if label not in data.out_of_scope):
        notes.append(f"Labels with under three training examples, whose F1 says little: {rare:,}.")
    if len(data) and (bare := len(set(train) - set(data.utterance.tolist()))):
        notes.append(f"Training utterances with no paraphrase, even before the checks: {bare:,}.")
    forms = [plain_form(each.text) for each in data.utterances]
    return Task(data, scope, labels, truth, forms, train, test, notes, data.out_of_scope)
