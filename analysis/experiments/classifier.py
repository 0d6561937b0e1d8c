"""Linear classifiers over n-grams and embeddings. Everything that is fitted is fitted here, on training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, softmax

from parapivot.analysis.experiments.confidence import Answers, KnownExamples, Points, confidence_in_best
from parapivot.analysis.experiments.features import Sparse
from parapivot.analysis.experiments.logistic import fit_logistic
from parapivot.analysis.experiments.svm import fit_svms
from parapivot.analysis.experiments.task import Truth
from parapivot.basics.arrays import Scores

Matrix = NDArray[np.floating[Any]]
# Chosen on held-out training data; docs/experiments.md says how.
_C = 10
_PRIOR_SHIFT = 0.3
_NGRAM_SCALE_BESIDE_EMBEDDINGS = 0.5
# Margins and cosines are multiplied by these to serve as log odds.
SVM_SHARPNESS, _CENTRES_SHARPNESS = 4, 20


@dataclass(frozen=True)
class FeatureRows:
    """One row per text: a matrix for each kind of n-gram, and the embeddings side by side."""

    counts: Sequence[Sparse]
    vectors: Matrix

    @classmethod
    def of(cls, counts: Sequence[Sparse], embeddings: Sequence[Matrix]) -> "FeatureRows":
        scaled = [vectors / len(embeddings) ** 0.5 for vectors in embeddings]
        return cls(counts, np.hstack([np.zeros((counts[0].shape[0], 0), np.float32), *scaled]))

    def __getitem__(self, rows: Any) -> "FeatureRows":
        return FeatureRows([block[rows] for block in self.counts], self.vectors[rows])

    @property
    def points(self) -> Points:
        """Where the texts lie, for measuring how near they are: by embeddings, or else by the last kind of n-gram."""
        return self.vectors if self.vectors.shape[1] else _unit_rows(self.counts[-1])


@dataclass(frozen=True)
class Classifier:
    # For each kind of n-gram: the columns seen in training, and their IDF, or nothing for raw counts.
    columns: Sequence[NDArray[np.int64]]
    idf: Sequence[Matrix]
    ngram_weights: Matrix
    vector_weights: Matrix
    bias: Matrix
    # If so, every label that scores above 0 is given.
    multilabel: bool
    # False if its solver stopped at its limit of steps.
    has_converged: bool = True
    # Model files of earlier releases have none.
    examples: KnownExamples | None = None
    sharpness: float = 1

    def predict(self, inputs: FeatureRows) -> Truth:
        """The best label is always given."""
        return self._chosen(self._scores(inputs))

    def chances(self, inputs: FeatureRows) -> Scores:
        """Each label's probability. They add up to 1, unless a text can have several labels."""
        return self._chances(self._scores(inputs))

    def answer(self, inputs: FeatureRows, points: Points | None = None) -> Answers:
        """`points` stands in for the inputs' own, where those lack the n-grams that training never saw."""
        scores, points = self._scores(inputs), inputs.points if points is None else points
        return Answers(self._chosen(scores), confidence_in_best(self._chances(scores), points, self.examples))

    def compacted(self, labels: Truth) -> "Classifier":
        """With only these labels, for inputs that have only the columns seen in training."""
        examples = self.examples
        if examples:
            # They are rounded as the model's file rounds them, so that saving changes no confidence.
            is_sparse = sparse.issparse(examples.points)
            points = (
                examples.points[:, self.columns[-1]]
                if is_sparse
                else examples.points.astype(np.float16).astype(np.float32)
            )
            examples = KnownExamples(points, examples.members[labels])
        return replace(
            self,
            columns=[np.arange(len(seen)) for seen in self.columns],
            ngram_weights=self.ngram_weights[:, labels],
            vector_weights=self.vector_weights[:, labels],
            bias=self.bias[labels],
            examples=examples,
        )

    def _scores(self, inputs: FeatureRows) -> Matrix:
        ngrams = _ngram_matrix(inputs, self.columns, self.idf)
        return np.asarray(ngrams @ self.ngram_weights + (inputs.vectors @ self.vector_weights + self.bias))

    def _chances(self, scores: Matrix) -> Scores:
        odds = self.sharpness * scores.astype(np.float64)
        return np.asarray(expit(odds) if self.multilabel else softmax(odds, axis=1))

    def _chosen(self, scores: Matrix) -> Truth:
        chosen: Truth = np.asarray(scores > 0) & self.multilabel
        chosen[np.arange(len(scores)), scores.argmax(axis=1)] = True
        return chosen


def _ngram_matrix(inputs: FeatureRows, columns: Sequence[NDArray[np.int64]], idf: Sequence[Matrix]) -> Sparse:
    blocks = [block[:, seen] for block, seen in zip(inputs.counts, columns, strict=True)]
    if idf:
        scale = (_NGRAM_SCALE_BESIDE_EMBEDDINGS if inputs.vectors.shape[1] else 1) / len(blocks) ** 0.5
        blocks = [_unit_rows(block, weights, scale) for block, weights in zip(blocks, idf, strict=True)]
    return sparse.hstack(blocks, format="csr", dtype=np.float32)


def _unit_rows(block: Sparse, weights: Matrix | None = None, scale: float = 1) -> Sparse:
    """Weighs the columns, and then gives each row the length `scale`. scikit-learn's checks take longer than this."""
    values = block.data if weights is None else block.data * weights[block.indices]
    rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
    values = (values / np.sqrt(np.bincount(rows, values * values))[rows]).astype(values.dtype) * scale
    return sparse.csr_matrix((values, block.indices.copy(), block.indptr), block.shape)


def _seen_columns(inputs: FeatureRows) -> list[NDArray[np.int64]]:
    # Column 0 is always there, so that texts without a single word still make a matrix.
    return [np.flatnonzero(np.bincount(np.append(block.indices, 0))) for block in inputs.counts]


def fit_svm(
    inputs: FeatureRows, truth: Truth, weights: Matrix, multilabel: bool, only_primal: bool = False
) -> Classifier:
    """The paper's: one SVM per label on binary features."""
    columns, examples = _seen_columns(inputs), KnownExamples.of(inputs.points, truth)
    matrix = _ngram_matrix(inputs, columns, ()).astype(np.float64)
    # Texts that differ only in case or punctuation are one row here.
    merged: dict[bytes, int] = {}
    rows = zip(pairwise(matrix.indptr.tolist()), truth, strict=True)
    keys = (labels.tobytes() + matrix.indices[start:end].tobytes() for (start, end), labels in rows)
    group = [merged.setdefault(key, len(merged)) for key in keys]
    first = np.unique(group, return_index=True)[1]
    summed = np.asarray(np.bincount(group, weights), np.float64)
    coefficients, bias, has_converged = fit_svms(matrix[first], truth[first], summed, only_primal)
    no_vectors = np.zeros((0, len(bias)))
    return Classifier(columns, (), coefficients, no_vectors, bias, multilabel, has_converged, examples, SVM_SHARPNESS)


def _idf(inputs: FeatureRows, columns: Sequence[NDArray[np.int64]], weights: Matrix) -> list[Matrix]:
    return [
        (np.log((1 + weights.sum()) / (1 + block[:, seen].T @ weights)) + 1).astype(np.float32)
        for block, seen in zip(inputs.counts, columns, strict=True)
    ]


def fit_centres(inputs: FeatureRows, truth: Sparse, weights: Matrix) -> Classifier:
    """Gives the label whose mean has the highest cosine with a text."""
    columns = _seen_columns(inputs)
    idf, members = _idf(inputs, columns, weights), truth.multiply(weights[:, None].astype(np.float32)).T.tocsr()
    ngrams, vectors = members @ _ngram_matrix(inputs, columns, idf), members @ inputs.vectors
    lengths = np.sqrt(ngrams.power(2).sum(axis=1).A1 + (vectors**2).sum(axis=1))
    scale = sparse.diags(1 / np.maximum(lengths, 1e-9))
    bias, examples = np.where(lengths > 0, 0, -np.inf), KnownExamples.of(inputs.points, truth)
    return Classifier(
        columns, idf, (scale @ ngrams).T, (scale @ vectors).T, bias, False, True, examples, _CENTRES_SHARPNESS
    )


def fit_regression(inputs: FeatureRows, truth: Truth, weights: Matrix, multilabel: bool) -> Classifier:
    """On TF-IDF and embeddings, with every label weighing the same."""
    columns = _seen_columns(inputs)
    idf, present = _idf(inputs, columns, weights), truth.any(axis=0)
    share = np.zeros(truth.shape[1])
    share[present] = weights.sum() / present.sum() / (weights @ truth)[present]
    balanced = weights * (truth @ share) / truth.sum(axis=1)
    matrix = _ngram_matrix(inputs, columns, idf)
    *coefficients, bias, has_converged = fit_logistic(matrix, inputs.vectors, truth, _C * balanced, multilabel)
    # Few rows are fitted almost exactly, whatever they weigh, so rare labels need a push as well.
    bias = np.where(present, bias + _PRIOR_SHIFT * np.log(np.maximum(share, 1e-9)), -np.inf)
    examples = KnownExamples.of(inputs.points, truth)
    return Classifier(columns, idf, coefficients[0], coefficients[1], bias, multilabel, has_converged, examples)
