"""How sure a classifier is of its label for a text, and which texts it therefore answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from parapivot.analysis.experiments.task import Truth
from parapivot.basics.arrays import Scores, in_parts

# A unit vector for each text, in a dense or a sparse matrix.
Points = Any


@dataclass(frozen=True)
class KnownExamples:
    """The rows that a classifier was fitted on."""

    points: Points
    # A sparse matrix with a row for each label, which marks that label's examples.
    members: Any

    @classmethod
    def of(cls, points: Points, truth: Any) -> "KnownExamples":
        return cls(points, sparse.csr_matrix(truth.T))

    def nearness(self, points: Points, labels: Any) -> Scores:
        """Each point's cosine with the nearest example of the label that stands beside it."""
        nearness = np.zeros(len(labels))
        for label in np.unique(labels):
            own = self.points[self.members[label].indices].T
            for rows in in_parts(np.flatnonzero(labels == label), 1000) if own.shape[1] else ():
                cosines = points[rows] @ own
                nearness[rows] = (cosines.toarray() if sparse.issparse(cosines) else cosines).max(axis=1)
        return nearness.clip(0, 1)


def confidence_in_best(chances: Scores, points: Points, examples: KnownExamples | None) -> Scores:
    """The geometric mean of the best label's probability and the cosine with its nearest example.

    The probability says only that one label fits better than the others, which is as true of a text that fits none.
    Without examples, it is all there is to go by.
    """
    best = np.asarray(chances.max(axis=1), np.float64)
    return best if examples is None else np.sqrt(best * examples.nearness(points, chances.argmax(axis=1)))


@dataclass(frozen=True)
class Answers:
    # Every text has its best label here, however low the confidence is.
    guesses: Truth
    confidence: Scores
    threshold: float = 0.0

    @property
    def given(self) -> Truth:
        """A text whose confidence is under the threshold has no label."""
        return self.guesses & (self.confidence >= self.threshold)[:, None]
