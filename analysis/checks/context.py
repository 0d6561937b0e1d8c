"""Checks that depend on other rows. They see only the training rows passed in, so a fold can run its own."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from analysis.bleu import Indices
from analysis.judging import Judged
from analysis.meaning.encoder import Vectors
from crawler.wording import plain_form

_ROWS_AT_ONCE = 20_000
# How much less like its label's other examples a paraphrase may be than its source, in cosine.
MOST_DRIFT = 0.2


def check_in_context(judged: Judged, train: Sequence[int], test_forms: Collection[str]) -> dict[int, str | None]:
    """For each paraphrase of the `train` utterances, by row: the first reason to reject it, or None."""
    data = judged.data
    rows = np.flatnonzero(np.isin(data.utterance, train))
    reasons = {row: judged.reasons[row] for row in rows.tolist()}
    label_sets = {position: frozenset(data.utterances[position].labels) for position in train}
    originals: dict[str, set[frozenset[str]]] = defaultdict(set)
    for position in train:
        originals[plain_form(data.utterances[position].text)].add(label_sets[position])
    passing = {row: plain_form(data.paraphrases[row]) for row, reason in reasons.items() if reason is None}
    claimed: dict[str, set[frozenset[str]]] = defaultdict(set)
    for row, form in passing.items():
        claimed[form].add(label_sets[data.utterance[row]])
    for row, form in passing.items():
        if form in test_forms:
            reasons[row] = "equals_test"
        elif form in originals:
            reasons[row] = "duplicate" if label_sets[data.utterance[row]] in originals[form] else "nearer_other_label"
        elif len(claimed[form]) > 1:
            reasons[row] = "nearer_other_label"
    left = np.array([row for row in passing if reasons[row] is None], np.int64)
    return reasons | _check_against_labels(judged, label_sets, left)


def _check_against_labels(judged: Judged, label_sets: dict[int, frozenset[str]], rows: Indices) -> dict[int, str]:
    """Each paraphrase is measured against its source, so that a hard example may still be paraphrased."""
    labelled = [position for position, labels in label_sets.items() if labels]
    classes = {labels: index for index, labels in enumerate(dict.fromkeys(label_sets[each] for each in labelled))}
    if len(classes) < 2 or not len(rows) or (vectors := judged.utterance_vectors) is None:
        return {}
    class_of = np.full(len(vectors), -1)
    class_of[labelled] = [classes[label_sets[position]] for position in labelled]
    sums = np.zeros((len(classes), vectors.shape[1]), np.float32)
    np.add.at(sums, class_of[labelled], vectors[labelled])
    means = _unit(sums)

    def lead(points: Vectors, own: Indices) -> Vectors:
        """How much nearer each is to its own label's mean than to any other's."""
        similarity, each = points @ means.T, np.arange(len(own))
        to_own = similarity[each, own]
        similarity[each, own] = -1
        return np.asarray(to_own - similarity.max(axis=1))

    rows = rows[class_of[judged.data.utterance[rows]] >= 0]
    rejected: dict[int, str] = {}
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        own, paraphrases = class_of[judged.data.utterance[part]], judged.vectors(part)
        sources = vectors[judged.data.utterance[part]]
        drift = np.einsum("ij,ij->i", sources - paraphrases, _unit(sums[own] - sources))
        rejected |= dict.fromkeys(part[drift > MOST_DRIFT].tolist(), "drifts_from_label")
        nearer = lead(paraphrases, own) < np.minimum(0, lead(sources, own))
        rejected |= dict.fromkeys(part[nearer].tolist(), "nearer_other_label")
    return rejected


def _unit(vectors: Vectors) -> Vectors:
    """A label's only example leaves a zero vector, from which nothing drifts."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3))
