"""Training utterances that probably have the wrong label.

A label is right, or a slip to any other label, or a slip to a neighbouring one. How often each happens is estimated
from the file itself, so the list is short for a clean file and long for a careless one. The constants were chosen by
`python -m benchmarks.audit validate`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from parapivot.analysis.audit.examples import Examples, open_embedder
from parapivot.analysis.audit.fits import Fits
from parapivot.basics.arrays import Scores, in_parts
from parapivot.basics.records import Utterance
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store

# The weights of the local and the central fit, in weighing a slip to any label and a slip to a neighbour.
_TO_ANY, _TO_A_NEIGHBOUR = (3.0, 22.0), (8.0, 10.0)
_NEIGHBOURLINESS = 20
_LISTED, _CLEAR = 0.3, 0.98
# With fewer examples, those that remain say too little about the label.
FEWEST_TO_JUDGE = 3


@dataclass(frozen=True)
class Suspect:
    # Its place among the utterances that were given.
    position: int
    suggested: str
    # The estimated chance that its label is wrong.
    score: float
    # It is so surely wrong that it should not be paraphrased until someone confirms it.
    is_clear: bool


def find_suspects(
    store: Store,
    corpus: Corpus,
    utterances: Sequence[Utterance],
    embedding_model: str | None,
    settled: Collection[str] = (),
) -> list[Suspect]:
    """Returns the likeliest first. Test utterances are passed over, and so are the texts in `settled`."""
    examples = Examples.of(store, corpus, utterances)
    if len(examples.labels) < 2:
        return []
    embedder = open_embedder(store, corpus, embedding_model)
    return suspects_among(Fits(examples, embedder.embed if embedder else None), settled)


def suspects_among(fits: Fits, settled: Collection[str] = ()) -> list[Suspect]:
    examples, odds = fits.examples, log_odds(fits)
    found = []
    for row in np.argsort(-odds, kind="stable").tolist():
        if (score := float(expit(odds[row]))) <= _LISTED:
            break
        both = fits.own.local[row] + 2 * fits.own.central[row]
        suggested = examples.labels[int(np.where(examples.truth[row], -np.inf, both).argmax())]
        found += [
            Suspect(position, suggested, round(score, 4), score > _CLEAR)
            for position in examples.positions[row]
            if examples.utterances[position].text not in settled
        ]
    return found


def log_odds(fits: Fits) -> Scores:
    """For each example, the log odds that none of its labels is right. They are -inf where nothing can be said."""
    truth, odds = fits.examples.truth, np.full(len(fits.examples.texts), -np.inf)
    is_thin = truth.sum(axis=0) < FEWEST_TO_JUDGE
    rows = np.flatnonzero(truth.any(axis=1) & ~truth[:, is_thin].any(axis=1) & ~truth.all(axis=1))
    if not len(rows):
        return odds
    slips = softmax(_NEIGHBOURLINESS * (fits.between_labels - 9 * np.eye(truth.shape[1])), axis=1)
    ratios = np.ones((len(truth), 3))
    for part in in_parts(rows, 1000):
        own, local, central = truth[part], fits.own.local[part].astype(float), fits.own.central[part].astype(float)
        for column, (a, b) in enumerate((_TO_ANY, _TO_A_NEIGHBOUR), start=1):
            chances = softmax(a * local + b * central, axis=1)
            others = chances * ~own
            slipped = others.sum(axis=1) / (truth.shape[1] - 1) if column == 1 else (others @ slips * own).sum(axis=1)
            ratios[part, column] = slipped / (chances * own).sum(axis=1)
    rates = _rates(ratios[rows])
    odds[rows] = np.log(ratios[rows, 1:] @ rates[1:] / rates[0] + 1e-300)
    return odds


def _rates(ratios: Scores) -> Scores:
    """Estimates, by expectation maximisation, the shares of right labels and of each kind of slip."""
    rates = np.array([0.97, 0.015, 0.015])
    for _ in range(50):
        shares = ratios * rates
        counts = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0) + np.array([100, 1, 1])
        rates = counts / counts.sum()
    return rates
