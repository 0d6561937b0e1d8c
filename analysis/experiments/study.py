"""Training and testing conditions on folds."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from typing import TypeVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from parapivot.analysis.choosing import export_weights
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.experiments.classifier import Classifier, FeatureRows, fit_centres, fit_regression, fit_svm
from parapivot.analysis.experiments.expansion import ORIGINALS_ONLY, Expander, Expansion
from parapivot.analysis.experiments.features import ByCentres, Features, Sparse, ignoring, ngram_counter
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.experiments.task import Task, Truth
from parapivot.analysis.finding.copies import Copies
from parapivot.analysis.judging.embedder import Embedder
from parapivot.analysis.judging.label_names import labels_with_telling_names
from parapivot.analysis.sources.base import Supplier
from parapivot.basics.machine import usable_cores
from parapivot.basics.records import OnProgress, Route
from parapivot.text.wording import as_words, plain_form

# A text's position among the study's texts, and the utterance whose labels it has; to its weight.
TrainingRows = dict[tuple[int, int], float]
Used = TypeVar("Used")


@dataclass(frozen=True)
class Condition:
    name: str
    features: Features
    expansion: Expansion = ORIGINALS_ONLY
    # The condition that this one is compared with.
    baseline: str | None = None


class Study:
    def __init__(
        self,
        task: Task,
        prepare: Callable[[], Checked],
        on_progress: OnProgress = lambda *_: None,
        suppliers: Mapping[Route, Supplier] | None = None,
        reads_names: bool = True,
        out_of_scope_texts: Sequence[str] = (),
        is_reproduction: bool = False,
    ) -> None:
        """With `reads_names`, a classifier that has embeddings takes the labels' names as examples.

        `out_of_scope_texts` are those that people called so. They only help to choose thresholds.
        A reproduction of the paper fits every SVM by the primal solver, as the plain pipeline that checks it does.
        """
        self._reads_names, self._is_reproduction = reads_names, is_reproduction
        self.task, self.expander, self.on_progress = task, Expander(task.data, prepare, suppliers or {}), on_progress
        self._texts: dict[str, int] = {}
        strip = ignoring(task.scope.ignored)
        self._place = cache(lambda text: self._texts.setdefault(strip(text), len(self._texts)))
        self._original = {at: self._place(task.data.utterances[at].text) for at in sorted({*task.train, *task.test})}
        self._label_name = [self._place(as_words(label)) for label in task.labels]
        self._counted: dict[str, tuple[Sparse, list[str]]] = {}
        self._inputs: dict[Features, FeatureRows] = {}
        self._converged: list[bool] = []
        self._predictions: dict[Hashable, Truth] = {}
        self._strays = Copies(list(out_of_scope_texts))

    def places(self, positions: Sequence[int]) -> list[int]:
        """These utterances' rows in `inputs`."""
        return [self._original[position] for position in positions]

    def out_of_scope_places(self, fold: Fold) -> list[int]:
        """The rows in `inputs` of the texts that people called out of scope, unless they copy a test text."""
        if not (texts := self._strays.messages):
            return []
        pairs = zip(self.task.data.utterances, self.task.forms, strict=True)
        copies = self._strays.of({each.text for each, form in pairs if form in fold.forbidden})
        return [
            self._place(text)
            for row, text in enumerate(texts)
            if row not in copies and plain_form(text) not in fold.forbidden
        ]

    def terms(self, kind: str) -> list[str]:
        return self._counted[kind][1]

    def inputs(self, features: Features) -> FeatureRows:
        """For every text so far. They are worked out again once training rows have brought more."""
        if features not in self._inputs or len(self._inputs[features].vectors) < len(self._texts):
            data, texts = self.task.data, list(self._texts)
            for kind in features.ngrams:
                if kind not in self._counted or self._counted[kind][0].shape[0] < len(texts):
                    counter = ngram_counter(kind, data.corpus.language)
                    # The extra text keeps the vocabulary from being empty.
                    self._counted[kind] = (
                        counter.fit_transform([*texts, "a"])[:-1],
                        counter.get_feature_names_out().tolist(),
                    )
            self._inputs[features] = FeatureRows.of(
                [self._counted[kind][0] for kind in features.ngrams],
                [Embedder(data.store, model, self.on_progress).embed(texts) for model in features.models],
            )
        return self._inputs[features]

    def training_rows(self, fold: Fold, expansion: Expansion) -> TrainingRows:
        """Equal rows are merged by adding their weights, which leaves the fit as it was."""
        paraphrases = self.expander.texts(fold, expansion)
        rows: TrainingRows = defaultdict(float)
        for position in fold.train:
            own = paraphrases.get(position, ())
            own_weight, weights = 1.0, [1.0] * len(own)
            if expansion.weighted:
                own_weight, weights = export_weights([each.weight for each in own])
            rows[self._original[position], position] += expansion.copies * own_weight
            for each, weight in zip(own, weights, strict=True):
                rows[self._place(each.text), position] += weight
        return rows

    @property
    def notes(self) -> list[str]:
        """What a reader of its figures should know."""
        short = self._converged.count(False)
        stopped = (
            f"{short:,} of the {len(self._converged):,} trial models were still improving when their training ended, "
            "so the scores may be slightly off."
        )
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
        weights = np.array(list(rows.values()))
        if isinstance(features, ByCentres):
            return fit_centres(inputs[texts], self.task.sparse_truth[positions], weights)
        truth = self.task.truth[positions]
        if features.name == "words":
            return fit_svm(inputs[texts], truth, weights, self.task.is_multilabel, self._is_reproduction)
        # The average utterance weighs 1 with its paraphrases, or they would also weaken the regularisation.
        weights *= len(set(positions)) / weights.sum()
        if features.models and self._reads_names:
            named = labels_with_telling_names(inputs.vectors[self._label_name], inputs.vectors[texts], truth)
            texts += [self._label_name[label] for label in named]
            truth = np.vstack([truth, np.eye(truth.shape[1], dtype=bool)[named]])
            weights = np.append(weights, np.ones(len(named)))
        return fit_regression(inputs[texts], truth, weights, self.task.is_multilabel)

    def run(self, trials: Sequence[tuple[Condition, Fold]], stage: str = "training") -> list[Truth]:
        """The predictions for each trial's test utterances."""

        def predict(classifier: Classifier, condition: Condition, fold: Fold) -> Truth:
            return classifier.predict(self.inputs(condition.features)[self.places(fold.test)])

        return self.fit_and_use(trials, predict, stage, self._predictions)

    def fit_and_use(
        self,
        trials: Sequence[tuple[Condition, Fold]],
        use: Callable[[Classifier, Condition, Fold], Used],
        stage: str,
        known: dict[Hashable, Used] | None = None,
    ) -> list[Used]:
        """Fits each trial's classifier, and keeps only what `use` makes of it.

        Trials with equal features, rows and tests are fitted once. `known` carries their results from call to call.
        """
        wanted: dict[int, tuple[Fold, dict[Expansion, None]]] = {}
        for condition, fold in trials:
            wanted.setdefault(id(fold), (fold, {}))[1][condition.expansion] = None
        # Choosing uses the store, so it is done before the threads start: a fold at a time, which then searches once.
        rows: dict[tuple[int, Expansion], TrainingRows] = {}
        for done, (key, (fold, expansions)) in enumerate(wanted.items()):
            self.on_progress(f"preparing the folds for {stage}", done, len(wanted))
            rows |= {(key, expansion): self.training_rows(fold, expansion) for expansion in expansions}
        for features in dict.fromkeys(condition.features for condition, _ in trials):
            self.inputs(features)

        digests = {key: _digest(own) for key, own in rows.items()}
        keys = [
            (condition.features, digests[id(fold), condition.expansion], tuple(fold.test), fold.forbidden)
            for condition, fold in trials
        ]
        known = {} if known is None else known
        new = {key: trial for key, trial in zip(keys, trials, strict=True) if key not in known}

        def attempt(trial: tuple[Condition, Fold]) -> Used:
            condition, fold = trial
            return use(self._fit(condition.features, rows[id(fold), condition.expansion]), condition, fold)

        threads = ThreadPoolExecutor(usable_cores())
        try:
            with threadpool_limits(1), _counting_convergence():
                for done, (alike, result) in enumerate(zip(new, threads.map(attempt, new.values()), strict=True), 1):
                    known[alike] = result
                    self.on_progress(stage, done, len(new))
        finally:
            threads.shutdown(cancel_futures=True)
        return [known[each] for each in keys]

    def run_grid(
        self, conditions: Sequence[Condition], folds: Sequence[Fold], stage: str = "training"
    ) -> dict[str, list[Truth]]:
        results = iter(self.run([(condition, fold) for condition in conditions for fold in folds], stage))
        return {condition.name: [next(results) for _ in folds] for condition in conditions}


def _digest(rows: TrainingRows) -> bytes:
    return sha256(np.array(list(rows)).tobytes() + np.array(list(rows.values())).tobytes()).digest()


def _counting_convergence() -> AbstractContextManager[None]:
    """The library would warn for each fit, which `Study.notes` sums up. It must be entered outside the threads."""
    return warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
