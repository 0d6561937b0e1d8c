"""The confidence and the threshold of `train`'s models, for any scikit-learn classifier of texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.feature_extraction.text import HashingVectorizer

from parapivot.analysis.experiments.classifier import SVM_SHARPNESS
from parapivot.analysis.experiments.confidence import KnownExamples, Points, confidence_in_best
from parapivot.analysis.experiments.task import Truth
from parapivot.analysis.experiments.threshold import choose_threshold, gather_evidence
from parapivot.basics.arrays import Indices, Scores
from parapivot.models.onnx.encoder import Encoder
from parapivot.text.scope import is_out_of_scope
from parapivot.text.wording import plain_form
from parapivot.workflows.augmenting import Example

_FOLDS = 5


def can_give_chances(estimator: Any) -> bool:
    return hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")


def chances_of(estimator: Any, texts: Sequence[str], multilabel: bool) -> Scores:
    """A column for each class. An estimator without probabilities has its margins turned into them."""
    if hasattr(estimator, "predict_proba"):
        chances = estimator.predict_proba(texts)
        if isinstance(chances, list):
            pairs = zip(chances, estimator.classes_, strict=True)
            return np.column_stack([own[:, classes == 1].sum(axis=1) for own, classes in pairs])
        return np.asarray(chances)
    odds = SVM_SHARPNESS * estimator.decision_function(texts)
    odds = np.column_stack([-odds, odds]) if odds.ndim == 1 else odds
    return np.asarray(expit(odds) if multilabel else softmax(odds, axis=1))


@dataclass
class FittedRows:
    """What an estimator was fitted on. The texts are embedded only once a confidence is asked for."""

    rows: Sequence[Example]
    # A label for each row, or a row of zeros and ones.
    targets: Any
    embedding_model: str | None

    @property
    def multilabel(self) -> bool:
        return bool(self.targets.ndim == 2)

    @cached_property
    def classes(self) -> Any:
        return np.arange(self.targets.shape[1]) if self.multilabel else np.unique(self.targets)

    @cached_property
    def _truth(self) -> Truth:
        return np.asarray(self.targets if self.multilabel else self.targets[:, None] == self.classes, bool)

    @cached_property
    def _examples(self) -> KnownExamples:
        return KnownExamples.of(self._points([row.text for row in self.rows]), self._truth)

    def _points(self, texts: Sequence[str]) -> Points:
        if self.embedding_model:
            return Encoder(self.embedding_model).encode(texts)
        letters = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 4), binary=True, alternate_sign=False)
        return letters.transform(texts)

    def confidence(self, estimator: Any, texts: Sequence[str]) -> Scores:
        chances = chances_of(estimator, texts, self.multilabel)
        return confidence_in_best(chances, self._points(texts), self._examples) * [bool(t.strip()) for t in texts]

    def usual_fallback(self) -> Any:
        """A label of the classes' own type, so that scikit-learn's metrics can score it."""
        labels = self.classes.tolist()
        if not isinstance(labels[0], str):
            return min(0, labels[0]) - 1
        return next(filter(is_out_of_scope, labels), "out_of_scope")

    def choose_threshold(self, fit: Callable[[Indices], Any]) -> float:
        """`fit` gives an estimator fitted on some of the rows. An original is held out with all that came from it."""
        forms = {row.position: plain_form(row.text) for row in self.rows if row.source is None}
        distinct, groups = np.unique([forms[row.position] for row in self.rows], return_inverse=True)
        fold_of = np.random.default_rng(0).permutation(len(distinct))[groups] % _FOLDS
        is_original, points = np.array([row.source is None for row in self.rows]), self._examples.points
        is_intent, evidence = np.array([not is_out_of_scope(str(label)) for label in self.classes]), []
        for fold in np.unique(fold_of):
            train, test = np.flatnonzero(fold_of != fold), np.flatnonzero((fold_of == fold) & is_original)
            is_learnt = self._truth[train].any(axis=0)
            if is_learnt.sum() < 2:
                continue
            chances = np.zeros((len(test), len(self.classes)))
            own = chances_of(fit(train), [self.rows[row].text for row in test.tolist()], self.multilabel)
            chances[:, is_learnt | self.multilabel] = own
            examples = KnownExamples.of(points[train], self._truth[train])
            evidence.append(
                gather_evidence(chances, points[test], examples, self._truth[test], is_intent, self.multilabel)
            )
        return choose_threshold(evidence)
