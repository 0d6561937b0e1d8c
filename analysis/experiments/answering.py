"""Testing classifiers that may give no label. Each gets the threshold that its own training utterances suggest."""

import math
from collections.abc import Sequence

import numpy as np

from parapivot.analysis.experiments.classifier import Classifier
from parapivot.analysis.experiments.confidence import Answers
from parapivot.analysis.experiments.folds import Fold, enough_of, folds_within
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.threshold import Evidence, choose_threshold, gather_evidence
from parapivot.basics.errors import TooLittleData

_INNER_FOLDS, _FEWEST_HELD_OUT = 5, 80
Trials = Sequence[tuple[Condition, Fold]]


def answer(study: Study, trials: Trials, seed: int, stage: str = "training") -> list[Answers]:
    """Unless the user set a threshold, there is one only where some tested utterance is out of scope."""
    task, fixed = study.task, study.task.scope.threshold
    if not fixed and not any(task.is_out_of_scope[fold.test].any() for _, fold in trials):
        return [Answers(guesses, np.ones(len(guesses))) for guesses in study.run(trials, stage)]
    thresholds = _choose_thresholds(study, trials, seed) if fixed is None else [fixed] * len(trials)

    def test(classifier: Classifier, condition: Condition, fold: Fold) -> Answers:
        return classifier.answer(study.inputs(condition.features)[study.places(fold.test)])

    tested = zip(study.fit_and_use(trials, test, stage), thresholds, strict=True)
    return [Answers(each.guesses, each.confidence, threshold) for each, threshold in tested]


def _choose_thresholds(study: Study, trials: Trials, seed: int) -> list[float]:
    outer = {id(fold): fold for _, fold in trials}
    inner = {key: _inner_folds(study, fold, len(outer), seed) for key, fold in outer.items()}
    inner_trials = [(condition, each) for condition, fold in trials for each in inner[id(fold)]]
    evidence = iter(hold_out(study, inner_trials))
    return [choose_threshold([next(evidence) for _ in inner[id(fold)]]) for _, fold in trials]


def _inner_folds(study: Study, fold: Fold, outer_count: int, seed: int) -> list[Fold]:
    try:
        folds = enough_of(folds_within(study.task, fold, _INNER_FOLDS, seed))
    except TooLittleData:
        return []
    # Where there are many outer folds, their thresholds' errors cancel, so each needs fewer fits.
    return folds[: math.ceil(max(_INNER_FOLDS / outer_count, _FEWEST_HELD_OUT / len(folds[0].test)))]


def hold_out(study: Study, trials: Trials) -> list[Evidence]:
    """What each trial's test utterances, and the texts that people called out of scope, say about a threshold."""
    task = study.task
    strays = {id(fold): study.out_of_scope_places(fold) for _, fold in trials}

    def test(classifier: Classifier, condition: Condition, fold: Fold) -> Evidence:
        places = strays[id(fold)]
        inputs = study.inputs(condition.features)[[*study.places(fold.test), *places]]
        truth = np.vstack([task.truth[fold.test], np.zeros((len(places), len(task.labels)), bool)])
        return gather_evidence(
            classifier.chances(inputs), inputs.points, classifier.examples, truth, task.is_intent, classifier.multilabel
        )

    return study.fit_and_use(trials, test, "choosing a threshold")
