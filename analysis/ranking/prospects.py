"""Which utterances are worth sending along the next route, judged by what the earlier ones gave.

The rows to expect are the route's rate times the utterance's promise. The rate is in rows added for each ordinary
utterance sent. The promise is what the utterance has gained, over what ordinary ones gained on the same routes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.arrays import Indices

# `python -m benchmarks.thrift tuning` shows what these settings save and lose.
_LEAST_CHANCE, _LEAST_PROMISE = 0.035, 0.25
# An utterance starts as if it had gained this many rows, just as expected, so that a miss or two do not rule it out.
_PATIENCE = 1.0
# A route starts as if so many utterances had shown it to be as good as the one before. A few could mislead.
_ASSUMED_SENT = 100
# The first route starts halfway between this rate and the best one in the sample.
_USUAL_RATE = 0.3
# Until a route has added this many rows, its rate is in doubt, and it gets a few more utterances at a time.
_TELLING_ROWS, _SMALLEST_WAVE = 20, 20
# The ids of one wave must fit in one query.
_LARGEST_WAVE = 20_000

_SMALLEST_SAMPLE, _LARGEST_SAMPLE, _ONE_IN = 10, 100, 40


def sample_size(utterances: int) -> int:
    """Returns how many utterances take every route."""
    return min(max(utterances // _ONE_IN, _SMALLEST_SAMPLE), _LARGEST_SAMPLE, utterances)


def usual_reach(candidates: Sequence[int], places: int) -> list[float]:
    """Returns the share of the utterances that each route is likely to get, before any has been tried.

    `candidates` says how many paraphrases each route gives, in the order in which they are taken. The curve is a
    rough guess from Switchboard's 27 routes.
    """
    earlier = np.cumsum([0, *candidates[:-1]]).tolist()
    return [min(places / (count + 1), 1.0) for count in earlier]


@dataclass
class Trial:
    """How one route has fared. Each array has an entry for every utterance."""

    is_sent: NDArray[np.bool_]
    # True where the route answered while a place was open. A failed hop says nothing about the route or the text.
    had_chance: NDArray[np.bool_]
    gained: Indices


class Prospects:
    """It must be shown the routes in the order in which they fill places."""

    def __init__(self, lengths: Sequence[int], best_rate: float) -> None:
        """`lengths` are the utterances'. A long one costs more, so it must have a somewhat better chance."""
        self._bars = _LEAST_CHANCE * np.sqrt(np.array(lengths) / np.mean(lengths))
        self._last_rate = (best_rate + _USUAL_RATE) / 2
        self._gained, self._expected = np.full(len(lengths), _PATIENCE), np.full(len(lengths), _PATIENCE)

    def _tried(self, trial: Trial) -> float:
        """Returns how many ordinary utterances those that had a chance amount to."""
        return float((self._gained / self._expected)[trial.had_chance].sum())

    def _rate(self, trial: Trial) -> float:
        return float(_ASSUMED_SENT * self._last_rate + trial.gained.sum()) / (_ASSUMED_SENT + self._tried(trial))

    def adds_almost_none(self, trial: Trial) -> bool:
        """This goes by the route's own rows alone, with an allowance for bad luck."""
        rows = int(trial.gained.sum())
        return rows + math.sqrt(rows) + 2 < _LEAST_CHANCE * self._tried(trial)

    def worth_sending(self, trial: Trial, lacking: Indices) -> Indices:
        """Returns those of the `lacking` positions that the route is likely enough to give a row."""
        if self.adds_almost_none(trial):
            return lacking[:0]
        promise = self._gained[lacking] / self._expected[lacking]
        is_likely = (promise >= _LEAST_PROMISE) & (self._rate(trial) * promise >= self._bars[lacking])
        return lacking[np.flatnonzero(is_likely & ~trial.is_sent[lacking])]

    @staticmethod
    def wave_size(trial: Trial) -> int:
        """Returns how many utterances may be sent before the route's rate is looked at again."""
        if trial.gained.sum() >= _TELLING_ROWS:
            return _LARGEST_WAVE
        return min(max(int(trial.is_sent.sum()), _SMALLEST_WAVE), _LARGEST_WAVE)

    def learn(self, trial: Trial) -> None:
        """Takes in a route that is done with."""
        self._last_rate = self._rate(trial)
        self._expected[trial.had_chance] += self._last_rate
        self._gained += trial.gained
