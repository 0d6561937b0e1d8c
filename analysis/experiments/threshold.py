"""Choosing the confidence below which a classifier gives no label, from texts that it was not fitted on.

`python -m benchmarks.scope validate` tests the rule without any test set.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.special import expit

from parapivot.analysis.experiments.confidence import KnownExamples, Points, confidence_in_best
from parapivot.analysis.experiments.task import Truth
from parapivot.basics.arrays import Scores

# The share of a bot's messages that is taken to be out of scope.
_SHARE_OUT_OF_SCOPE = 0.25
# Real messages are less tidy than held-out examples, above all where those follow a template, so these bound the loss.
_MOST_RIGHT_ANSWERS_LOST, _HIGHEST = 0.1, 0.6
# Blurring each confidence by this much keeps a few texts from deciding.
_BLUR = 0.03
# This many real out-of-scope texts count as much as all the imitated ones.
_REAL_TEXTS_FOR_HALF = 20
_FEWEST_RIGHT_ANSWERS, _WITHOUT_EVIDENCE = 5, 0.3


@dataclass(frozen=True)
class Evidence:
    """Confidences on held-out texts. One that got an out-of-scope label has -1, since no threshold would answer it."""

    right: Scores
    wrong: Scores
    # In-scope texts with their own labels hidden from the classifier, which makes them out of scope but near to it.
    imitated: Scores
    out_of_scope: Scores


def gather_evidence(
    chances: Scores, points: Points, examples: KnownExamples | None, truth: Truth, is_intent: Truth, multilabel: bool
) -> Evidence:
    """`is_intent` has an entry for each label, and a text with no intent in `truth` is out of scope."""

    def answering(chances: Scores) -> Scores:
        return np.where(is_intent[chances.argmax(axis=1)], confidence_in_best(chances, points, examples), -1)

    intents = truth & is_intent
    in_scope, is_right = intents.any(axis=1), intents[np.arange(len(truth)), chances.argmax(axis=1)]
    others = np.where(intents, 0, chances)
    if not multilabel:
        others /= np.maximum(others.sum(axis=1, keepdims=True), np.finfo(others.dtype).tiny)
    confidence = answering(chances)
    return Evidence(
        confidence[is_right], confidence[in_scope & ~is_right], answering(others)[in_scope], confidence[~in_scope]
    )


def choose_threshold(folds: Sequence[Evidence]) -> float:
    """The threshold at which right answers outnumber wrong ones by the most."""
    right, wrong, imitated, real = (
        np.concatenate([[], *(getattr(fold, each.name) for fold in folds)]) for each in fields(Evidence)
    )
    if len(right) < _FEWEST_RIGHT_ANSWERS:
        return _WITHOUT_EVIDENCE
    highest = min(_HIGHEST, float(np.quantile(right, _MOST_RIGHT_ANSWERS_LOST)))
    # It is never 0, which would answer a text that has nothing in common with any example.
    thresholds = np.arange(1, max(1, int(100 * highest)) + 1) / 100

    def answered(confidence: Scores) -> Scores:
        return np.asarray(expit((confidence[:, None] - thresholds) / _BLUR).sum(axis=0))

    in_scope = (answered(right) - answered(wrong)) / len(imitated)
    strays = (answered(real) + _REAL_TEXTS_FOR_HALF * answered(imitated) / len(imitated)) / (
        len(real) + _REAL_TEXTS_FOR_HALF
    )
    return float(thresholds[np.argmax((1 - _SHARE_OUT_OF_SCOPE) * in_scope - _SHARE_OUT_OF_SCOPE * strays)])
