"""Choosing a recipe by validation inside the training data, and fitting it on all of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.experiments.answering import hold_out
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.features import Features
from parapivot.analysis.experiments.folds import Fold, cross_validation, enough_of, own_split
from parapivot.analysis.experiments.model import Model
from parapivot.analysis.experiments.out_of_scope import AnswerCount
from parapivot.analysis.experiments.recipes import routes_by_source
from parapivot.analysis.experiments.scoring import Scorer
from parapivot.analysis.experiments.study import Condition, Study
from parapivot.analysis.experiments.task import Task
from parapivot.analysis.experiments.threshold import choose_threshold
from parapivot.analysis.sources import source_of
from parapivot.basics.records import Row

_EXPANSIONS = {
    "none": Expansion(),
    "weighted": Expansion("all", True),
    "checked": Expansion("checked", True),
    "varied": Expansion("checked", True, choosing=Choosing(keep="varied")),
}


@dataclass(frozen=True)
class Training:
    model: Model
    chosen: str
    # The candidates' validation scores. The best of them is high by selection, unlike `test`.
    rows: list[Row]
    test: Row | None
    notes: list[str]
    test_utterances: int
    # The share of its right answers in validation that the threshold withholds. None if the user set the threshold.
    right_answers_lost: float | None = None


def train(study: Study, features: Sequence[Features], seed: int) -> Training:
    task = study.task
    whole = own_split(task, seed)
    folds = cross_validation(task, whole.train, min(5, max(2, len(set(map(task.unit, whole.train))))), 1, seed)
    folds = [replace(fold, only_chooses=bool(task.test)) for fold in enough_of(folds)]
    expansions = dict(_EXPANSIONS) if len(task.data) else {"none": Expansion()}
    if len(sources := routes_by_source(task.data.routes)) > 1:
        expansions |= {name: replace(_EXPANSIONS["varied"], routes=routes) for name, routes in sources.items()}
    candidates = [
        Condition(f"{each.name}:{name}", each, expansion, None if name == "none" else f"{each.name}:none")
        for name, expansion in expansions.items()
        for each in features
    ]
    rows = Scorer(task, folds, seed).table(candidates, study.run_grid(candidates, folds, "validating"))
    # On a tie the first wins, which is the one without paraphrases and with the simplest features.
    best = candidates[int(np.argmax([row["macro_f1"] for row in rows]))]
    threshold, lost = task.scope.threshold, None
    if threshold is None:
        evidence = hold_out(study, [(best, fold) for fold in folds])
        threshold, right = choose_threshold(evidence), np.concatenate([each.right for each in evidence])
        lost = float((right < threshold).mean()) if len(right) else 0.0
    classifier = study.fit(best.features, study.training_rows(whole, best.expansion))
    terms = [
        [study.terms(kind)[column] for column in columns]
        for kind, columns in zip(best.features.ngrams, classifier.columns, strict=True)
    ]
    is_learnt = np.asarray(task.truth[whole.train].any(axis=0))
    labels = [label for label, learnt in zip(task.labels, is_learnt, strict=True) if learnt]
    language, compact = task.data.corpus.language, classifier.compacted(is_learnt)
    model = Model(labels, language, task.scope.ignored, best.features, terms, compact, threshold)
    test = _test(model, task, whole, seed) if task.test else None
    notes = study.notes
    for leak in filter(None, {source_of(route).leak(route) for route in task.data.routes}):
        notes.append(f"{leak}, which flatters those scores. Only the score on the test utterances is free of that.")
    return Training(model, best.name, rows, test, notes, len(task.test), lost)


def _test(model: Model, task: Task, whole: Fold, seed: int) -> Row:
    """The scores of the model as it is saved, with its threshold."""
    answers = model.answer([task.data.utterances[position].text for position in task.test])
    guesses = np.zeros((len(task.test), len(task.labels)), bool)
    guesses[:, np.isin(task.labels, model.labels)] = answers.guesses
    answers = replace(answers, guesses=guesses)
    scores = Scorer(task, [whole], seed).scores([answers.given])
    if task.is_out_of_scope[task.test].any():
        scores["out_of_scope"] = AnswerCount(task, [whole], [answers]).figures()
    return scores
