"""`AugmentedClassifier`."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, has_fit_parameter

from parapivot.api.functions import AugmentKeywords, as_texts, augment
from parapivot.basics.about import only
from parapivot.files.formats.spans.markup import parse_markup


def _inner_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


@dataclass(eq=False, repr=False)
class AugmentedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator, AugmentKeywords):  # type: ignore[misc]
    """Fits a classifier of texts on its training rows and their paraphrases.

    Only what `fit` is given is paraphrased, so it is safe inside cross-validation. With `weights`, the rows' weights go
    to a final step that takes `sample_weight`. The other options are those of `augment`. After `fit`, `estimator_` is
    the fitted classifier, and `rows_` what it was fitted on.

    >>> model = AugmentedClassifier(make_pipeline(TfidfVectorizer(), LinearSVC()), engine="flan-t5")
    >>> cross_val_score(model, texts, labels)
    """

    estimator: Any
    _: KW_ONLY
    weights: bool = True

    # Like any estimator, it equals only itself.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def fit(self, X: Iterable[str], y: Any, sample_weight: Any = None) -> Self:
        """`y` has a label for each text, or a row of zeros and ones."""
        texts, targets = as_texts(X), np.asarray(y)
        check_consistent_length(texts, targets, sample_weight)
        is_multilabel = targets.ndim == 2 and targets.shape[1] > 1
        labels = [np.flatnonzero(row).tolist() for row in targets] if is_multilabel else targets.tolist()
        self.rows_ = rows = augment(texts, labels, **vars(only(AugmentKeywords, self)))
        positions, keyword = [row.position for row in rows], _weight_keyword(self.estimator)
        weights = np.array([row.weight if self.weights else 1 for row in rows])
        if sample_weight is not None:
            if keyword is None:
                raise ValueError("The final step takes no sample_weight.")
            weights = weights * np.asarray(sample_weight)[positions]
        given = {keyword: weights} if keyword and (self.weights or sample_weight is not None) else {}
        with config_context(enable_metadata_routing=False):
            self.estimator_ = clone(self.estimator).fit([row.text for row in rows], targets[positions], **given)
        return self

    @property
    def classes_(self) -> Any:
        return self.estimator_.classes_

    def predict(self, X: Iterable[str]) -> Any:
        return self._fitted().predict(_without_markup(X))

    @_inner_has("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Iterable[str]) -> Any:
        return self._fitted().predict_proba(_without_markup(X))

    @_inner_has("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Iterable[str]) -> Any:
        return self._fitted().decision_function(_without_markup(X))

    def _fitted(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self.estimator_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _without_markup(texts: Iterable[str]) -> list[str]:
    """The classifier was fitted on plain texts."""
    return [parse_markup(text, strict=False)[0] for text in as_texts(texts)]


def _weight_keyword(estimator: Any) -> str | None:
    if isinstance(estimator, Pipeline):
        name, final = estimator.steps[-1]
        keyword = _weight_keyword(final)
        return keyword and f"{name}__{keyword}"
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
