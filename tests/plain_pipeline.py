"""The paper's grid as anyone would write it: a scikit-learn pipeline, refitted for each fold and condition."""

import numpy as np
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from parapivot.analysis.experiments.features import choose_features, ngram_counter
from parapivot.analysis.experiments.folds import paper_folds
from parapivot.analysis.experiments.paper import paper_grid
from parapivot.analysis.experiments.svm import PAPER_C


def plain_pipeline(task):
    """Each condition's macro F1."""
    data, scores = task.data, {}
    label = [task.labels[index] for index in task.truth.argmax(axis=1)]
    for condition in paper_grid(task, choose_features("words", "en", None)):
        expansion, by_fold = condition.expansion, []
        for fold in paper_folds(task, seed=0):
            rows = [(data.utterances[position].text, label[position]) for position in fold.train] * expansion.copies
            if expansion.source == "first":
                along = np.isin(data.route, list(expansion.routes or range(len(data.routes))))
                chosen = np.flatnonzero(np.isin(data.utterance, fold.train) & along)
                rows += [(data.paraphrases[row], label[data.utterance[row]]) for row in chosen]
            counter = ngram_counter("words-1", "en").set_params(dtype=np.float64)
            model = make_pipeline(counter, LinearSVC(C=PAPER_C, dual=False)).fit(*zip(*rows, strict=True))
            truth = [label[position] for position in fold.test]
            predicted = model.predict([data.utterances[position].text for position in fold.test])
            by_fold.append(f1_score(truth, predicted, labels=sorted(set(truth)), average="macro"))
        scores[condition.name] = np.mean(by_fold)
    return scores
