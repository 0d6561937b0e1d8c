"""Training and testing conditions on folds."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from parapivot.analysis.choosing import DEFAULT_PER_UTTERANCE, Choosing, Keep, export_weights
from parapivot.analysis.choosing.selection import select_paraphrases
from parapivot.analysis.experiments.classifier import Classifier, Inputs, Matrix, fit_regression, fit_svm
from parapivot.analysis.experiments.features import Features, Sparse, ignoring, ngram_counter
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.task import Task, Truth
from parapivot.analysis.judging import Judged
from parapivot.analysis.meaning.cache import Embedder
from parapivot.analysis.store.dataset import OWN_PHRASES
from parapivot.crawler.errors import TooLittleData
from parapivot.crawler.machine import usable_cores
from parapivot.crawler.records import OnProgress
from parapivot.crawler.text.wording import plain_form

# A text's position among the study's texts, and the utterance whose labels it has; to its weight.
TrainingRows = dict[tuple[int, int], float]


@dataclass(frozen=True)
class Expansion:
    """Which paraphrases are added, and what they weigh."""

    # "first" is each route's plain translation, as in the paper, and "all" also its further candidates.
    source: Literal["none", "first", "all", "checked"] = "none"
    # If so, rows weigh what they do in an export.
    weighted: bool = False
    routes: frozenset[int] | None = None
    copies: int = 1
    per_utterance: int = DEFAULT_PER_UTTERANCE
    balance: bool = False
    keep: Keep = "faithful"


@dataclass(frozen=True)
class Condition:
    name: str
    features: Features
    expansion: Expansion = Expansion()
    # The condition that this one is compared with.
    baseline: str | None = None


class Study:
    def __init__(self, task: Task, judge: Callable[[], Judged], on_progress: OnProgress = lambda *_: None) -> None:
        """`judge` is called only if a condition needs the checks."""
        self.task, self.judge, self._on_progress = task, cache(judge), on_progress
        data, strip = task.data, cache(ignoring(task.scope.ignored))
        taking_part = {*task.train, *task.test}
        self._rows_of: dict[int, list[int]] = defaultdict(list)
        for row, position in enumerate(data.utterance.tolist()):
            if position in taking_part and data.utterances[position].split == "train":
                self._rows_of[position].append(row)
        texts: dict[str, int] = {}

        def place(text: str) -> int:
            return texts.setdefault(strip(text), len(texts))

        self._original = {position: place(data.utterances[position].text) for position in sorted(taking_part)}
        self._label_name = [place(_as_words(label)) for label in task.labels]
        self._paraphrase = {row: place(data.paraphrases[row]) for rows in self._rows_of.values() for row in rows}
        self._texts = list(texts)
        self._route_of: list[int] = data.route.tolist()
        self._is_first: list[bool] = data.is_first.tolist()
        self._counted: dict[str, tuple[Sparse, list[str]]] = {}
        self._embedded: dict[str, Matrix] = {}
        self._inputs: dict[Features, Inputs] = {}
        self._converged: list[bool] = []

    @cached_property
    def _forms(self) -> dict[int, str]:
        return {row: plain_form(self.task.data.paraphrases[row]) for row in self._paraphrase}

    def terms(self, kind: str) -> list[str]:
        return self._counted[kind][1]

    def inputs(self, features: Features) -> Inputs:
        if features not in self._inputs:
            data = self.task.data
            for kind in set(features.ngrams) - set(self._counted):
                counter = ngram_counter(kind, data.corpus.language)
                # The extra text keeps the vocabulary from being empty.
                counts = counter.fit_transform([*self._texts, "a"])[:-1]
                self._counted[kind] = counts, counter.get_feature_names_out().tolist()
            for model in set(features.models) - set(self._embedded):
                self._embedded[model] = Embedder(data.store, model, self._on_progress).embed(self._texts)
            self._inputs[features] = Inputs.of(
                [self._counted[kind][0] for kind in features.ngrams],
                [self._embedded[model] for model in features.models],
            )
        return self._inputs[features]

    def training_rows(self, fold: Fold, expansion: Expansion) -> TrainingRows:
        """Equal rows are merged by adding their weights, which leaves the fit as it was."""
        self._refuse_leaks(fold, expansion)
        chosen: dict[int, list[int]] = {}
        if expansion.source == "checked":
            how = Choosing(per_utterance=expansion.per_utterance, balance=expansion.balance, keep=expansion.keep)
            chosen = select_paraphrases(self.judge(), sorted(fold.train), fold.forbidden, how, expansion.routes).chosen
        elif expansion.source != "none":
            for position in fold.train:
                chosen[position] = [
                    row
                    for row in self._rows_of.get(position, ())
                    if (expansion.routes is None or self._route_of[row] in expansion.routes)
                    and (expansion.source == "all" or self._is_first[row])
                    and not (fold.forbidden and self._forms[row] in fold.forbidden)
                ]
        rows: TrainingRows = defaultdict(float)
        for position in fold.train:
            own = chosen.get(position, ())
            own_weight, weight = export_weights(len(own)) if expansion.weighted else (1, 1)
            rows[self._original[position], position] += expansion.copies * own_weight
            for text, count in Counter(map(self._paraphrase.__getitem__, own)).items():
                rows[text, position] += count * weight
        return rows

    def _refuse_leaks(self, fold: Fold, expansion: Expansion) -> None:
        data = self.task.data
        routes = data.routes if expansion.routes is None else [data.routes[each] for each in expansion.routes]
        is_leaky = expansion.source != "none" and any(route.forward_engine == OWN_PHRASES for route in routes)
        if (
            is_leaky
            and not fold.only_chooses
            and any(data.utterances[position].split == "train" for position in fold.test)
        ):
            raise TooLittleData(
                f"The paraphrases by {OWN_PHRASES} use phrases mined from these very utterances, so cross-validation "
                "would flatter them. Import a test split, or choose other routes with --engine."
            )

    @property
    def notes(self) -> list[str]:
        """What a reader of its figures should know."""
        short = self._converged.count(False)
        stopped = f"Classifiers whose solver stopped at its limit of steps: {short:,} of {len(self._converged):,}."
        return [*self.task.notes, *[stopped] * bool(short)]

    def fit(self, features: Features, rows: TrainingRows) -> Classifier:
        with _counting_convergence():
            return self._fit(features, rows)

    def _fit(self, features: Features, rows: TrainingRows) -> Classifier:
        classifier = self._solve(features, rows)
        self._converged.append(classifier.has_converged)
        return classifier

    def _solve(self, features: Features, rows: TrainingRows) -> Classifier:
        inputs = self.inputs(features)
        texts, positions = (list(column) for column in zip(*rows, strict=True))
        truth, weights = self.task.truth[positions], np.array(list(rows.values()))
        if features.name == "words":
            return fit_svm(inputs[texts], truth, weights, self.task.is_multilabel)
        # The average utterance weighs 1 with its paraphrases, or they would also weaken the regularisation.
        weights *= len(set(positions)) / weights.sum()
        if features.models:
            named = _labels_with_telling_names(inputs.vectors[self._label_name], inputs.vectors[texts], truth)
            texts += [self._label_name[label] for label in named]
            truth = np.vstack([truth, np.eye(truth.shape[1], dtype=bool)[named]])
            weights = np.append(weights, np.ones(len(named)))
        return fit_regression(inputs[texts], truth, weights, self.task.is_multilabel)

    def run(self, trials: Sequence[tuple[Condition, Fold]], stage: str = "training") -> list[Truth]:
        """The predictions for each trial's test utterances."""
        rows: dict[tuple[int, Expansion], TrainingRows] = {}
        for condition, fold in trials:
            self.inputs(condition.features)
            # The checks use the store, so they run before the threads start.
            if condition.expansion.source == "checked" and (id(fold), condition.expansion) not in rows:
                rows[id(fold), condition.expansion] = self.training_rows(fold, condition.expansion)

        def attempt(trial: tuple[Condition, Fold]) -> Truth:
            condition, fold = trial
            its_rows = rows.get((id(fold), condition.expansion)) or self.training_rows(fold, condition.expansion)
            tested = self.inputs(condition.features)[[self._original[position] for position in fold.test]]
            return self._fit(condition.features, its_rows).predict(tested)

        predictions: list[Truth] = []
        threads = ThreadPoolExecutor(usable_cores())
        try:
            with threadpool_limits(1), _counting_convergence():
                for prediction in threads.map(attempt, trials):
                    predictions.append(prediction)
                    self._on_progress(stage, len(predictions), len(trials))
        finally:
            threads.shutdown(cancel_futures=True)
        return predictions

    def run_grid(
        self, conditions: Sequence[Condition], folds: Sequence[Fold], stage: str = "training"
    ) -> dict[str, list[Truth]]:
        results = iter(self.run([(condition, fold) for condition in conditions for fold in folds], stage))
        return {condition.name: [next(results) for _ in folds] for condition in conditions}


def _counting_convergence() -> AbstractContextManager[None]:
    """The library would warn for each fit, which `Study.notes` sums up. It must be entered outside the threads."""
    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)


def _as_words(label: str) -> str:
    return re.sub(r"[_/.-]+|(?<=[a-z])(?=[A-Z])", " ", label)


def _labels_with_telling_names(names: Matrix, vectors: Matrix, truth: Truth) -> list[int]:
    """Names such as `card_arrival` are examples in themselves. They are used if most lie nearest their own label."""
    present = np.flatnonzero(truth.any(axis=0))
    means = truth[:, present].T @ vectors
    nearest = (names[present] @ (means / np.linalg.norm(means, axis=1, keepdims=True)).T).argmax(axis=1)
    return present.tolist() if (nearest == np.arange(len(present))).mean() > 0.5 else []
