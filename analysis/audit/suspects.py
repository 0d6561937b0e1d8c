"""Training utterances that probably have the wrong label.

A label is right, or a slip to any other label, or a slip to a neighbouring one. How often each happens is estimated
from the file itself, so the list is short for a clean file and long for a careless one. The constants were chosen by
`python -m benchmarks.audit validate`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import expit, softmax

from parapivot.analysis.audit.examples import Examples, open_embedder
from parapivot.analysis.audit.fits import Fits
from parapivot.basics.arrays import Indices, Scores, in_parts
from parapivot.basics.records import Utterance
from parapivot.store.analysis.decisions import settled_originals
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.text.wording import words


class _Weights(NamedTuple):
    local: float
    broad: float
    # The weights that predict best are a little too timid to rank the unlikeliest labels well.
    boldness: float = 1


_TO_ANY, _TO_A_NEIGHBOUR = _Weights(0, 30, 1.25), _Weights(10, 5)
_NEIGHBOURLINESS = 40
_TRUSTS = np.geomspace(0.15, 1, 12)
# So many rows are imagined beforehand: right ones, and each kind of slip.
_PRIOR_COUNTS = np.array([100, 1, 1])
_LISTED, _CLEAR = 0.4, 0.98
# As the share of wrong labels rises between these figures, the list grows to so many rows for each wrong one.
_SHARES_WRONG, _MOST_PER_WRONG, _LEAST_CHANCE = (0.028, 0.042), 2.2, 0.01
# Two labels overlap if so many of their examples are taken for the other, and such a share of them.
_OVERLAP = (6, 0.25)


@dataclass(frozen=True)
class Suspect:
    # Its place among the utterances that were given.
    position: int
    suggested: str
    # The estimated chance that its label is wrong.
    score: float
    # It is so surely wrong that it should not be paraphrased until someone confirms it.
    is_clear: bool
    # The example of the suggested label that is most like it.
    resembles: str = ""


def find_suspects(
    store: Store,
    corpus: Corpus,
    utterances: Sequence[Utterance],
    embedding_model: str | None,
    settled: Collection[str] = (),
) -> list[Suspect]:
    """Returns the likeliest first. It passes over test utterances, what people decided in review, and `settled`."""
    examples = Examples.of(store, corpus, utterances)
    if not examples.can_be_compared:
        return []
    embedder = open_embedder(store, corpus, embedding_model)
    return suspects_among(
        Fits(examples, embedder.embed if embedder else None), {*settled, *settled_originals(store, corpus)}
    )


def suspects_among(fits: Fits, settled: Collection[str] = ()) -> list[Suspect]:
    examples, odds, found = fits.examples, log_odds(fits), list[Suspect]()
    for row in _worth_reading(odds).tolist():
        other, score = int(np.where(examples.truth[row], -np.inf, fits.overall[row]).argmax()), float(expit(odds[row]))
        resembles = fits.most_like(row, other)
        # Models are blind to the one word that parts "turn it on" from "turn it off", and letters are a weak ground.
        is_clear = (
            score > _CLEAR
            and fits.has_meanings
            and Levenshtein.distance(words(examples.texts[row]), words(resembles)) > 1
        )
        found += [
            Suspect(position, examples.labels[other], round(score, 4), is_clear, resembles)
            for position in examples.positions[row]
            if examples.utterances[position].text not in settled
        ]
    return found


def _worth_reading(odds: Scores) -> Indices:
    """Where many labels are wrong, it pays to read further down the list."""
    order = np.argsort(-odds, kind="stable")
    chances = expit(odds[order])
    length = int(chances.sum() * np.interp(chances.mean(), _SHARES_WRONG, (0, _MOST_PER_WRONG)))
    return order[: max(np.sum(chances > _LISTED), np.sum(chances[:length] > _LEAST_CHANCE))]


def log_odds(fits: Fits) -> Scores:
    """For each example, the log odds that none of its labels is right. They are -inf where nothing can be said."""
    truth = fits.examples.truth
    sizes, odds, count = truth.sum(axis=0), np.full(len(truth), -np.inf), truth.shape[1]
    is_judged = fits.examples.can_be_judged.copy()
    # Where two labels overlap, the fault is the pair's and no single example's.
    for pair, misfits in fits.mistakes.items():
        if len(misfits) >= max(_OVERLAP[0], _OVERLAP[1] * sizes[list(pair)].sum()):
            is_judged[[each.row for each in misfits]] = False
    rows = np.flatnonzero(is_judged)
    if not len(rows):
        return odds
    to_any = (1 - np.eye(count)) / (count - 1)
    to_a_neighbour = softmax(_NEIGHBOURLINESS * (fits.between_labels - 9 * np.eye(count)), axis=1)
    # A large label's slips would otherwise explain away the whole of a small neighbour.
    to_a_neighbour *= np.minimum(1, sizes / sizes[:, None])
    ratios = np.column_stack(
        [np.ones(len(rows)), _ratios(fits, rows, _TO_ANY, to_any), _ratios(fits, rows, _TO_A_NEIGHBOUR, to_a_neighbour)]
    )
    rates = _rates(ratios)
    odds[rows] = np.log(ratios[:, 1:] @ rates[1:] / rates[0] + 1e-300)
    return odds


def _ratios(fits: Fits, rows: Indices, weights: _Weights, slips: Scores) -> Scores:
    """How much likelier each row's label is as a slip than as the truth. `slips` has a row for each true label."""

    def chances(some: Indices, trust: float) -> tuple[Scores, Scores]:
        logits = weights.local * fits.own.local[some] + weights.broad * fits.own.broad[some]
        true, own = softmax(trust * logits.astype(float), axis=1), fits.examples.truth[some]
        return (true * own).sum(axis=1), ((true * ~own) @ slips * own).sum(axis=1)

    def likelihood(trust: float) -> float:
        """It allows for a few slips, so that those do not lower the trust."""
        right, slipped = chances(rows[:: 1 + len(rows) // 2000], trust)
        return float(np.log(right + 0.02 * slipped + 0.03 / len(slips)).sum())

    # Where the words say little about the labels, as with dialogue acts, no fit deserves much trust.
    trust = min(1, weights.boldness * max(_TRUSTS, key=likelihood))
    return np.concatenate(
        [slipped / right for right, slipped in (chances(part, trust) for part in in_parts(rows, 1000))]
    )


def _rates(ratios: Scores) -> Scores:
    """Estimates, by expectation maximisation, the shares of right labels and of each kind of slip."""
    rates = _PRIOR_COUNTS / _PRIOR_COUNTS.sum()
    for _ in range(50):
        shares = ratios * rates
        counts = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=0) + _PRIOR_COUNTS
        rates = counts / counts.sum()
    return np.asarray(rates)
