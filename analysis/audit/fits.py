"""How well each label fits a text, judged by examples other than the text itself.

Kernel ridge regression gives the result of leaving each example out in closed form, so nothing is trained twice and no
fold hides a thin label's other examples. The constants were chosen by `python -m benchmarks.audit validate`.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import inv
from sklearn.feature_extraction.text import TfidfVectorizer

from parapivot.analysis.audit.examples import Embed, Examples
from parapivot.analysis.judging.label_names import labels_with_telling_names
from parapivot.basics.arrays import Indices, in_parts
from parapivot.models.onnx.encoder import Vectors
from parapivot.text.wording import as_words

# The time of the regression grows with the cube of the examples that it learns from.
_MOST_LEARNT_FROM = 3000
_SHARE_OF_LETTERS, _RIDGE = 0.3, 1.0
_LONGEST_READ = 1000


class Fit(NamedTuple):
    """Each array has a row for each text, and a column for each label."""

    # It is near 1 among a label's examples and near 0 elsewhere, and tells neighbouring labels apart.
    local: Vectors
    # The cosine with the label's centre, which tells how far off an unrelated label is.
    central: Vectors


class _Features(NamedTuple):
    vectors: Vectors
    letters: Any

    def only(self, rows: Indices) -> "_Features":
        return _Features(self.vectors[rows], self.letters[rows])


class Fits:
    def __init__(self, examples: Examples, embed: Embed | None) -> None:
        """Without `embed`, texts are compared by their runs of letters alone."""
        self.examples, self._embed = examples, embed
        texts, truth = examples.texts, examples.truth
        self.vectors = embed(texts) if embed else np.zeros((len(texts), 0), np.float32)
        self._share = _SHARE_OF_LETTERS if embed else 1.0
        names = [as_words(label) for label in examples.labels]
        name_vectors = embed(names) if embed else np.zeros((len(names), 0), np.float32)
        telling = labels_with_telling_names(name_vectors, self.vectors, truth) if embed else []
        named = [column for column in telling if examples.in_scope[column]]
        self._reader = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True, dtype=np.float32)
        letters = self._reader.fit_transform(text[:_LONGEST_READ] for text in (*texts, *(names[at] for at in named)))
        self._all = _Features(np.vstack([self.vectors, name_vectors[named]]), letters)
        self._targets = np.vstack([truth, np.eye(len(names), dtype=bool)[named]])
        self._learnt_rows = np.concatenate([_draw(examples), np.arange(len(texts), len(self._targets))])
        self._learnt = self._all.only(self._learnt_rows)

        kernel = self._kernel(self._learnt)
        kernel[np.diag_indices_from(kernel)] += _RIDGE
        inverse = inv(kernel, overwrite_a=True, check_finite=False)
        self._dual, self._leverage = inverse @ self._targets[self._learnt_rows], inverse.diagonal()[:, None].copy()
        members = sparse.csr_matrix(self._targets.T, dtype=np.float32)
        self._sums = _Features(members @ self._all.vectors, members @ letters)
        self._sum_products = self._products(self._sums, self._sums)

    @cached_property
    def own(self) -> Fit:
        """The fit of each example, as if it were not in the file."""
        count = len(self.examples.texts)
        local, central = (np.zeros(self._targets.shape, np.float32) for _ in range(2))
        local[self._learnt_rows] = self._targets[self._learnt_rows] - self._dual / self._leverage
        for rows in in_parts(np.setdiff1d(np.arange(count), self._learnt_rows), 1000):
            local[rows] = self._kernel(self._all.only(rows)) @ self._dual
        for rows in in_parts(np.arange(count), 1000):
            products, is_own = self._products(self._all.only(rows), self._sums), self._targets[rows]
            squared_lengths = self._sum_products.diagonal() - is_own * (2 * products - 1)
            central[rows] = (products - is_own) / np.sqrt(np.maximum(squared_lengths, 0.5))
        return Fit(local[:count], central[:count])

    def local(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        """The local fit of texts that are not among the examples."""
        letters = self._reader.transform(text[:_LONGEST_READ] for text in texts)
        return np.asarray(self._kernel(_Features(vectors, letters)) @ self._dual)

    @cached_property
    def between_labels(self) -> Vectors:
        """The cosines of the labels' centres with each other."""
        lengths = np.sqrt(np.maximum(self._sum_products.diagonal(), 1e-6))
        return np.asarray(self._sum_products / lengths / lengths[:, None])

    def cosines(self, row: int, others: Indices) -> Vectors:
        """Compares one example with some others."""
        return np.asarray(self._products(self._all.only(np.array([row])), self._all.only(others))[0])

    def _products(self, some: _Features, others: _Features) -> Vectors:
        of_letters = (some.letters @ others.letters.T).toarray()
        return np.asarray(
            (some.vectors @ others.vectors.T + self._share * of_letters) / (bool(self._embed) + self._share)
        )

    def _kernel(self, some: _Features) -> Vectors:
        # The few common runs of letters make most of the products, and those are quicker as a dense block.
        common, dense, rest = self._learnt_letters
        letters = some.letters[:, common].toarray() @ dense + (some.letters[:, ~common] @ rest).toarray()
        cosines = some.vectors @ self._learnt.vectors.T
        return np.asarray(cosines * np.abs(cosines) + self._share * letters)

    @cached_property
    def _learnt_letters(self) -> tuple[Any, Vectors, Any]:
        letters = self._learnt.letters
        common = letters.getnnz(axis=0) > letters.shape[0] / 30
        return common, letters[:, common].toarray().T, letters[:, ~common].T.tocsr()


def _draw(examples: Examples) -> Indices:
    """Takes from each label in turn, so that thin labels stay whole, and by lot, so that order does not matter."""
    taken, turns = Counter[str](), []
    for _, row in sorted((zlib.crc32(text.encode()), row) for row, text in enumerate(examples.texts)):
        own = examples.label_sets[row]
        turns.append((min(taken[label] for label in own), len(turns), row))
        taken.update(own)
    return np.sort(np.array([row for *_, row in sorted(turns)[:_MOST_LEARNT_FROM]], np.int64))
