"""`AugmentedClassifier`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, has_fit_parameter

from parapivot.api.functions import AugmentKeywords, as_texts, augment
from parapivot.api.refusing import FittedRows, can_give_chances, chances_of
from parapivot.basics.about import only
from parapivot.basics.arrays import Indices, Scores
from parapivot.basics.errors import InputError
from parapivot.files.formats.spans.markup import parse_markup
from parapivot.models.onnx.encoder import default_model


def _inner(model: "AugmentedClassifier") -> Any:
    return getattr(model, "estimator_", model.estimator)


_if_inner_gives_chances = available_if(lambda model: can_give_chances(_inner(model)))


@dataclass(eq=False, repr=False)
class AugmentedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator, AugmentKeywords):  # type: ignore[misc]
    """Fits a classifier of texts on its training rows and their paraphrases.

    Only what `fit` is given is paraphrased, so it is safe inside cross-validation. With `weights`, the rows' weights go
    to a final step that takes `sample_weight`. The other options are those of `augment`. After `fit`, `estimator_` is
    the fitted classifier, and `rows_` what it was fitted on.

    Like any scikit-learn classifier, it labels every text. With a `threshold`, a text whose `confidence` is lower gets
    `fallback` instead, which is by default your out-of-scope label, or else "out_of_scope", or -1 among numbers.
    `threshold="auto"` chooses it by cross-validation on the rows that `fit` is given.

    >>> model = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), engine="flan-t5")
    >>> cross_val_score(model, texts, labels)
    """

    estimator: Any
    _: KW_ONLY
    weights: bool = True
    threshold: float | Literal["auto"] | None = None
    fallback: Any = None

    # Like any estimator, it equals only itself.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        """`y` has a label for each text, or a row of zeros and ones. A label may stand alone in a list or a tuple."""
        texts, targets = as_texts(X), _as_targets(y)
        check_consistent_length(texts, targets, sample_weight)
        self._check_threshold()
        keyword = _weight_keyword(self.estimator)
        if sample_weight is not None and keyword is None:
            raise ValueError("The final step takes no sample_weight.")
        labels = [np.flatnonzero(row).tolist() for row in targets] if targets.ndim == 2 else targets.tolist()
        self.rows_ = rows = augment(texts, labels, **vars(only(AugmentKeywords, self)))
        positions = np.array([row.position for row in rows], np.int64)
        weights = np.array([row.weight if self.weights else 1 for row in rows])
        if sample_weight is not None:
            weights = weights * np.asarray(sample_weight)[positions]

        def fit_on(some: Indices) -> Any:
            given = {keyword: weights[some]} if keyword and (self.weights or sample_weight is not None) else {}
            with config_context(enable_metadata_routing=False):
                return clone(self.estimator).fit([rows[row].text for row in some], targets[positions[some]], **given)

        self.estimator_ = fit_on(np.arange(len(rows)))
        model = self.embedding_model or default_model(self.language or "en")
        self._fitted_rows = FittedRows(rows, targets[positions], model)
        self._chosen_threshold = self._fitted_rows.choose_threshold(fit_on) if self.threshold == "auto" else None
        return self

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    @property
    def threshold_(self) -> float:
        """The threshold in use. A number can be changed without fitting again."""
        self._fitted()
        self._check_threshold()
        if not isinstance(self.threshold, str):
            return self.threshold or 0.0
        if self._chosen_threshold is None:
            raise NotFittedError('threshold="auto" is chosen during fit. Call fit again.')
        return self._chosen_threshold

    def predict(self, X: Iterable[str]) -> Any:
        """A text under the threshold gets `fallback`, or a row of zeros."""
        texts = _without_markup(X)
        labels = self._fitted().predict(texts)
        if not self.threshold_:
            return labels
        is_sure = self._fitted_rows.confidence(self.estimator_, texts) >= self.threshold_
        if self._fitted_rows.multilabel:
            return labels * is_sure[:, None]
        fallback = self._fitted_rows.usual_fallback() if self.fallback is None else self.fallback
        # NumPy would turn numbers into strings to hold both.
        is_alike = isinstance(fallback, str) == isinstance(labels[0], str)
        return np.where(
            is_sure, labels if is_alike else labels.astype(object), np.array(fallback, None if is_alike else object)
        )

    @_if_inner_gives_chances  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Iterable[str]) -> Any:
        """The estimator's own, or else its margins as probabilities that are not calibrated."""
        fitted, texts = self._fitted(), _without_markup(X)
        if hasattr(fitted, "predict_proba"):
            return fitted.predict_proba(texts)
        return chances_of(fitted, texts, self._fitted_rows.multilabel)

    @_if_inner_gives_chances  # type: ignore[untyped-decorator]
    def confidence(self, X: Iterable[str]) -> Scores:
        """For each text, the figure from 0 to 1 that the threshold is compared with."""
        fitted = self._fitted()
        return self._fitted_rows.confidence(fitted, _without_markup(X))

    @available_if(lambda model: hasattr(_inner(model), "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Iterable[str]) -> Any:
        return self._fitted().decision_function(_without_markup(X))

    def _check_threshold(self) -> None:
        threshold: object = self.threshold
        if threshold not in (None, "auto") and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
            raise InputError(f'The threshold must be a number from 0 to 1, "auto" or None, not {threshold!r}.')
        if threshold and not can_give_chances(self.estimator):
            raise InputError("A threshold needs an estimator with predict_proba or decision_function.")

    def _fitted(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _as_targets(y: Any) -> Any:
    """One label for each text, or a matrix of zeros and ones."""
    rows = y.toarray() if sparse.issparse(y) else y if hasattr(y, "columns") else list(y)
    if isinstance(rows, list):
        rows = [each[0] if isinstance(each, list | tuple) and len(each) == 1 else each for each in rows]
    try:
        targets = np.asarray(rows)
        if targets.ndim == 1 or targets.shape[1] == 1:
            return targets.ravel()
        if np.isin(targets, (0, 1)).all():
            return targets
    except ValueError:
        pass
    raise InputError("Give one label for each text. For several, give the rows that MultiLabelBinarizer makes.")


def _without_markup(texts: Iterable[str]) -> list[str]:
    """The classifier was fitted on plain texts."""
    return [parse_markup(text, strict=False)[0] for text in as_texts(texts)]


def _weight_keyword(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, final = estimator.steps[-1]
        keyword = _weight_keyword(final)
        return keyword and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
