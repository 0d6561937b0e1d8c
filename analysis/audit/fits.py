"""How well each label fits a text, judged by examples other than the text itself.

Kernel ridge regression gives the result of leaving each example out in closed form, so nothing is trained twice and no
fold hides a thin label's other examples. The constants were chosen by `python -m benchmarks.audit validate`.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, inv, solve_triangular
from sklearn.feature_extraction.text import TfidfVectorizer

from parapivot.analysis.audit.examples import Embed, Examples
from parapivot.analysis.finding.labelling import unit
from parapivot.analysis.judging.label_names import labels_with_telling_names
from parapivot.basics.arrays import Indices, in_parts
from parapivot.models.onnx.encoder import Vectors
from parapivot.text.wording import as_words

# The time of the regression grows with the cube of the examples that it learns from.
_MOST_LEARNT_FROM = 3000
_WEIGHT_OF_LETTERS, _RIDGE, _SHRINKAGE, _SHARPNESS = 0.3, 1.0, 10, 15
_LONGEST_READ = 1000


class Fit(NamedTuple):
    """Each array has a row for each example, and a column for each label."""

    # It is near 1 among a label's examples and near 0 elsewhere, so it tells neighbouring labels apart.
    local: Vectors
    # The mean of the cosines with the label's centre and with its nearest examples. It tells how far off a label is.
    broad: Vectors


class Misfit(NamedTuple):
    row: int
    # The columns of the best of its own labels, and of the label that fits better.
    own: int
    guess: int


class Fits:
    def __init__(self, examples: Examples, embed: Embed | None) -> None:
        """Without `embed`, texts are compared by their runs of letters alone."""
        self.examples, texts, names = examples, examples.texts, list(map(as_words, examples.labels))
        self.has_meanings = embed is not None
        self._weight = _WEIGHT_OF_LETTERS if embed else 1.0
        self._total_weight = bool(embed) + self._weight
        self.vectors, name_vectors = (embed(own) if embed else np.zeros((len(own), 0), "f") for own in (texts, names))
        telling = labels_with_telling_names(name_vectors, self.vectors, examples.truth) if embed else []
        named = [column for column in telling if examples.in_scope[column]]
        # A name that says what its label means serves as one more example. The rows from here on include those.
        self._vectors = np.vstack([self.vectors, name_vectors[named]])
        self._targets = np.vstack([examples.truth, np.eye(len(names), dtype=bool)[named]])
        self._reader = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32)
        self._letters = self._reader.fit_transform(map(_start, (*texts, *(names[column] for column in named))))
        self._learnt = np.concatenate([_draw(examples), np.arange(len(texts), len(self._targets))])

    @cached_property
    def own(self) -> Fit:
        """The fit of each example, as if it were not in the file."""
        count, learnt, (dual, leverage) = len(self.examples.texts), self._learnt, self._regression
        local, broad = (np.zeros(self._targets.shape, np.float32) for _ in range(2))
        for rows in in_parts(np.arange(count), 1000):
            of_letters = self._letters_with_learnt(self._letters[rows])
            local[rows] = self._kernel(self._vectors[rows], of_letters) @ dual
            cosines = self._cosines(self._whitened[rows] @ self._whitened[learnt].T, of_letters)
            cosines[rows[:, None] == learnt] = -1
            nearest = np.log(np.exp(_SHARPNESS * cosines) @ self._targets[learnt] + 1e-7) / _SHARPNESS
            broad[rows] = (self._with_centres(rows) + nearest) / 2
        local[learnt] = self._targets[learnt] - dual / leverage
        return Fit(local[:count], broad[:count])

    @cached_property
    def overall(self) -> Vectors:
        """Both of an example's fits in one figure, for choosing a label."""
        return self.own.local + self.own.broad

    @cached_property
    def mistakes(self) -> dict[frozenset[int], list[Misfit]]:
        """By pair of labels, the examples of one that the other fits best, the plainest first."""
        truth, overall, by_pair = self.examples.truth, self.overall, defaultdict(list)
        guesses, own = overall.argmax(axis=1), np.where(truth, overall, -np.inf).argmax(axis=1)
        rows = np.flatnonzero((guesses != own) & self.examples.can_be_judged)
        for row in rows[np.argsort(overall[rows, own[rows]] - overall[rows, guesses[rows]], kind="stable")].tolist():
            misfit = Misfit(row, int(own[row]), int(guesses[row]))
            by_pair[frozenset((misfit.own, misfit.guess))].append(misfit)
        return dict(by_pair)

    def local(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """The local fit of texts that are not among the examples."""
        of_letters = self._letters_with_learnt(self._reader.transform(map(_start, texts)))
        return np.asarray(self._kernel(vectors, of_letters) @ self._regression[0])

    @cached_property
    def between_labels(self) -> Vectors:
        """The cosines of the labels' centres with each other."""
        vectors, letters = self._members @ self._vectors, self._sums[1]
        products = self._cosines(vectors @ vectors.T, (letters @ letters.T).toarray())
        lengths = np.sqrt(np.maximum(products.diagonal(), 1e-6))
        return np.asarray(products / lengths / lengths[:, None])

    def most_like(self, row: int, column: int) -> str:
        """The example of a label that is most like one example."""
        others = np.flatnonzero(self.examples.truth[:, column])
        of_letters = (self._letters[others] @ self._letters[row].T).toarray()[:, 0]
        nearest = self._cosines(self.vectors[others] @ self.vectors[row], of_letters).argmax()
        return self.examples.texts[int(others[nearest])]

    @cached_property
    def _regression(self) -> tuple[Vectors, Vectors]:
        """The coefficients of the learnt rows, and the diagonal of the kernel's inverse."""
        kernel = self._kernel(self._vectors[self._learnt], self._letters_with_learnt(self._letters[self._learnt]))
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        inverse = inv(kernel, overwrite_a=True, check_finite=False)
        return inverse @ self._targets[self._learnt], inverse.diagonal()[:, None].copy()

    def _kernel(self, vectors: Vectors, of_letters: Vectors) -> Vectors:
        cosines = vectors @ self._vectors[self._learnt].T
        return np.asarray(cosines * np.abs(cosines) + self._weight * of_letters)

    def _cosines(self, of_vectors: Vectors, of_letters: Vectors) -> Vectors:
        return np.asarray((of_vectors + self._weight * of_letters) / self._total_weight)

    def _with_centres(self, rows: Indices) -> Vectors:
        """Each row is first taken out of its own labels' centres."""
        (vectors, letters, squared_lengths), is_own = self._sums, self._targets[rows]
        products = self._cosines(self._whitened[rows] @ vectors.T, (self._letters[rows] @ letters.T).toarray())
        return np.asarray((products - is_own) / np.sqrt(np.maximum(squared_lengths - is_own * (2 * products - 1), 0.5)))

    @cached_property
    def _members(self) -> Any:
        return sparse.csr_matrix(self._targets.T, dtype=np.float32)

    @cached_property
    def _sums(self) -> tuple[Vectors, Any, Vectors]:
        """Each label's sum of whitened vectors, its sum of letters, and the squared length of the two together."""
        vectors, letters = self._members @ self._whitened, self._members @ self._letters
        return vectors, letters, self._cosines((vectors**2).sum(axis=1), letters.power(2).sum(axis=1).A1)

    @cached_property
    def _whitened(self) -> Vectors:
        """The vectors in a space where the ways in which one label's texts differ count for less."""
        if not self._vectors.size:
            return self._vectors
        means = self._members @ self._vectors / self._targets.sum(axis=0, dtype=np.float32)[:, None]
        within = self._vectors - means[self._targets.argmax(axis=1)]
        scatter = within.T @ within / len(within)
        scatter[np.diag_indices_from(scatter)] += _SHRINKAGE * scatter.diagonal().mean() + 1e-6
        centred = self._vectors - self._vectors.mean(axis=0)
        return unit(solve_triangular(cholesky(scatter, lower=True), centred.T, lower=True).T)

    def _letters_with_learnt(self, letters: Any) -> Vectors:
        common, dense, rest = self._learnt_letters
        return np.asarray(letters[:, common].toarray() @ dense + (letters[:, ~common] @ rest).toarray())

    @cached_property
    def _learnt_letters(self) -> tuple[Any, Vectors, Any]:
        """The few common runs of letters make most of the products, and those are quicker as a dense block."""
        letters = self._letters[self._learnt]
        common = letters.getnnz(axis=0) > letters.shape[0] / 30
        return common, letters[:, common].toarray().T, letters[:, ~common].T.tocsr()


def _start(text: str) -> str:
    return text.strip()[:_LONGEST_READ]


def _draw(examples: Examples) -> Indices:
    """Takes from each label in turn, so that thin labels stay whole, and by lot, so that order does not matter."""
    taken, turns = Counter[str](), list[tuple[int, int, int]]()
    for _, row in sorted((zlib.crc32(text.encode()), row) for row, text in enumerate(examples.texts)):
        own = examples.label_sets[row]
        turns.append((min(taken[label] for label in own), len(turns), row))
        taken.update(own)
    return np.sort(np.array([row for *_, row in sorted(turns)[:_MOST_LEARNT_FROM]], np.int64))
