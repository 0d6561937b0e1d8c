"""Checks that depend on other rows."""

from collections.abc import Collection, Sequence

import numpy as np

from parapivot.analysis.choosing import Keep
from parapivot.analysis.choosing.checked import Checked, Verdicts
from parapivot.analysis.choosing.policy import first_reasons
from parapivot.analysis.judging.belonging import fit_to_labels
from parapivot.basics.arrays import Indices, in_parts
from parapivot.models.onnx.encoder import Vectors
from parapivot.text.wording import text_key

# How much less like its label's other examples a paraphrase may be than its source, in cosine.
MOST_DRIFT = 0.2


def check_in_context(
    checked: Checked, train: Sequence[int], test_forms: Collection[str], keep: Keep
) -> tuple[Indices, Verdicts]:
    """The rows of the `train` utterances' paraphrases; and for every row, the first reason to reject it, or None."""
    data, positions = checked.data, np.array(train, np.int64)
    rows, reasons = np.flatnonzero(np.isin(data.utterance, positions)), first_reasons(checked, keep)
    # Class 0 has no labels.
    classes, class_of = {frozenset[str](): 0}, np.zeros(len(data.utterances), np.int64)
    class_of[positions] = [classes.setdefault(frozenset(data.utterances[p].labels), len(classes)) for p in train]
    reasons[rows[np.array([each.is_held for each in data.utterances], bool)[data.utterance[rows]]]] = "unsound_source"
    passing = rows[~reasons[rows].astype(bool)]
    reasons[passing[np.isin(data.utterance[passing], data.doubted)]] = "doubted_label"
    passing = rows[~reasons[rows].astype(bool)]
    forms = np.unique(np.concatenate([data.forms[passing], data.utterance_forms[positions]]), return_inverse=True)[1]
    claims = forms * len(classes) + class_of[np.concatenate([data.utterance[passing], positions])]
    (own_forms, original_forms), (own_claims, original_claims) = (np.split(a, [len(passing)]) for a in (forms, claims))
    claimants = np.bincount(np.unique(own_claims) // len(classes))
    # The last reason that applies is the one that stays.
    reasons[passing[(claimants[own_forms] > 1) | np.isin(own_forms, original_forms)]] = "nearer_other_label"
    reasons[passing[np.isin(own_claims, original_claims)]] = "duplicate"
    reasons[passing[np.isin(data.forms[passing], list(map(text_key, test_forms)))]] = "equals_test"
    left = passing[
        ~reasons[passing].astype(bool) & (class_of[data.utterance[passing]] > 0) & checked.keeps_meaning[passing]
    ]
    if checked.embedder and len(classes) > 2 and len(left):
        _check_against_labels(checked, class_of - 1, left, reasons)
    return rows, reasons


def _check_against_labels(checked: Checked, class_of: Indices, rows: Indices, reasons: Verdicts) -> None:
    """Each paraphrase is measured against its source, so that a hard example may still be paraphrased."""
    vectors = checked.utterance_vectors
    sums = np.zeros((class_of.max() + 1, vectors.shape[1]), np.float32)
    for positions in in_parts(np.flatnonzero(class_of >= 0)):
        np.add.at(sums, class_of[positions], vectors[positions].astype(np.float32))
    means = _unit(sums)

    for part in in_parts(rows):
        own, paraphrases = class_of[checked.data.utterance[part]], checked.vectors(part)
        sources = vectors[checked.data.utterance[part]].astype(np.float32)
        drift = np.einsum("ij,ij->i", sources - paraphrases, _unit(sums[own] - sources))
        reasons[part[drift > MOST_DRIFT]] = "drifts_from_label"
        lead, source_lead = (fit_to_labels(each, own, means)[1] for each in (paraphrases, sources))
        reasons[part[lead < np.minimum(0, source_lead)]] = "nearer_other_label"


def _unit(vectors: Vectors) -> Vectors:
    """A label's only example leaves a zero vector, from which nothing drifts."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3))
