"""Ways to divide a task into training and test utterances."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parapivot.analysis.experiments.task import Task
from parapivot.basics.errors import TooLittleData

PAPER_FOLDS = 10
_ENOUGH_TO_TEST = 600


@dataclass(frozen=True)
class Fold:
    """Folds of one `repeat` test different utterances and are scored together. `train` is in random order."""

    repeat: int
    train: list[int]
    test: list[int]
    # Texts that must not be trained on, in plain form.
    forbidden: frozenset[str] = frozenset()
    # It trains on one of many possible small samples, and the question is about them all.
    is_sample: bool = False
    # Its score only chooses a recipe, which a test split then measures.
    only_chooses: bool = False


def _deal(
    task: Task, positions: Sequence[int], count: int, seed: int, unit: Callable[[int], Hashable]
) -> list[list[int]]:
    """Units go, label by label, to whichever part is smallest."""
    units: dict[Hashable, list[int]] = defaultdict(list)
    for position in positions:
        units[unit(position)].append(position)
    if len(units) < count:
        raise TooLittleData(
            f"Too few examples: {count} folds need {count} dialogues or distinct texts, not {len(units)}."
        )
    generator, members = np.random.default_rng(seed), list(units.values())
    shuffled = [members[index] for index in generator.permutation(len(members))]
    parts: list[list[int]] = [[] for _ in range(count)]
    for each in sorted(shuffled, key=lambda each: int(task.truth[each[0]].argmax())):
        min(parts, key=len).extend(each)
    return parts


def _fold(task: Task, repeat: int, train: Sequence[int], test: Sequence[int], seed: int, sealed: bool = True) -> Fold:
    # The corpus's own test texts stay out of training whichever utterances this fold tests.
    held_out = [position for position, each in enumerate(task.data.utterances) if each.split == "test"]
    forbidden = frozenset(task.forms[position] for position in (*test, *held_out)) if sealed else frozenset()
    kept = [position for position in train if task.forms[position] not in forbidden]
    if not kept:
        raise TooLittleData("Too few examples: every training text is a test text too.")
    return Fold(repeat, np.random.default_rng([seed, repeat]).permutation(kept).tolist(), list(test), forbidden)


def cross_validation(task: Task, positions: Sequence[int], count: int, repeats: int, seed: int) -> list[Fold]:
    folds = []
    for repeat in range(repeats):
        parts = _deal(task, positions, count, seed * 1000 + repeat, task.unit)
        for test in parts:
            folds.append(_fold(task, repeat, [p for part in parts if part is not test for p in part], test, seed))
    return folds


def folds_within(task: Task, fold: Fold, count: int, seed: int) -> list[Fold]:
    """For choosing a recipe from one fold's training utterances, with none of its test texts in sight."""
    inner = cross_validation(task, fold.train, count, 1, seed)
    return [replace(each, forbidden=each.forbidden | fold.forbidden, only_chooses=True) for each in inner]


def enough_of(folds: Sequence[Fold]) -> list[Fold]:
    """For work that is too slow to do on all: the first repeat's folds, until they test some hundreds of utterances."""
    if folds[0].is_sample:
        return list(folds)
    return [fold for fold in folds if fold.repeat == 0][: -(-_ENOUGH_TO_TEST // len(folds[0].test))]


def own_split(task: Task, seed: int) -> Fold:
    return _fold(task, 0, task.train, task.test, seed)


def few_shot(task: Task, shots: int, samples: int, seed: int) -> list[Fold]:
    """Tested on the corpus's test split, or else on a third of it that is held out anew for each sample."""
    folds = []
    for sample in range(samples):
        train, test = task.train, task.test
        if not test:
            test, *others = _deal(task, task.train, 3, seed * 1000 + sample, task.unit)
            train = [position for part in others for position in part]
        pool = _fold(task, sample, train, test, seed)
        taken, chosen = np.zeros(len(task.labels), int), []
        for position in pool.train:
            if (taken[task.truth[position]] < shots).any():
                taken += task.truth[position]
                chosen.append(position)
        folds.append(Fold(sample, chosen, pool.test, pool.forbidden, is_sample=True))
    return folds


def paper_folds(task: Task, seed: int) -> list[Fold]:
    """Train on one tenth and test on the rest. As in the paper, equal texts may fall on both sides."""
    parts = _deal(
        task, task.train, PAPER_FOLDS, seed, lambda position: task.data.utterances[position].group or position
    )
    return [
        replace(
            _fold(task, repeat, train, [p for part in parts if part is not train for p in part], seed, sealed=False),
            is_sample=True,
        )
        for repeat, train in enumerate(parts)
    ]
