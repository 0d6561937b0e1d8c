"""Taking routes best first, each only for the utterances that it is likely to give a row."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.ranking.places import Places, wordings
from parapivot.analysis.ranking.prospects import Prospects, Trial
from parapivot.basics.arrays import Indices
from parapivot.basics.records import Route

# A small sample soon has its places filled, so a route's other usable rows count too, each as this much of a place.
_SPARE_ROW = 0.25
# The position of an utterance, and the key of a wording.
_Offers = set[tuple[int, int]]


class Wave(NamedTuple):
    """Some utterances, by position, to send along one route."""

    route: Route
    positions: Indices


def best_first(offers: Mapping[Route, _Offers], prices: Mapping[Route, float], places: int) -> list[Route]:
    """Orders the routes: free ones first, and each time the one that fills most of the open places for its price."""
    order: list[Route] = []
    have: _Offers = set()

    def worth(route: Route) -> tuple[bool, float]:
        new = Counter(position for position, _ in offers[route] - have)
        filled = sum(min(count, max(places - taken[position], 0)) for position, count in new.items())
        return not prices[route], (filled + _SPARE_ROW * (new.total() + 1)) / (prices[route] or 1)

    while left := sorted(prices.keys() - order):
        taken = Counter(position for position, _ in have)
        order.append(max(left, key=worth))
        have |= offers[order[-1]]
    return order


class Buyer:
    """Decides what to send. Its caller does the sending."""

    def __init__(
        self,
        stored: Checked,
        how: Choosing,
        prices: Mapping[Route, float],
        sample: Sequence[int],
        sent: Mapping[Route, Sequence[int]],
    ) -> None:
        """Utterances are given by position. Those of the `sample` have taken every route that has a price here."""
        self._places, self._trials = Places(stored, how), dict[Route, Trial]()
        # The routes that were given up although some utterances still lacked paraphrases.
        self.given_up: list[Route] = []
        data, contenders = stored.data, self._places.contenders(stored)
        is_priced = np.array([route in prices for route in data.routes], bool)[data.route]
        offers = self._offers(stored, contenders[np.isin(data.utterance[contenders], sample)], prices)
        best_rate = max(map(len, offers.values())) / max(len(sample), 1)
        self._prospects = Prospects([len(each.text) for each in data.utterances], best_rate)
        self._places.fill(stored, contenders[~is_priced[contenders]])
        for route in best_first(offers, prices, how.per_utterance):
            nobody = np.zeros(len(data.utterances), bool)
            self._trials[route] = Trial(nobody, nobody.copy(), nobody.astype(np.int64))
            self._trials[route].is_sent[list(sent[route])] = True
            self._take_in(route, stored, contenders)

    def _offers(self, stored: Checked, rows: Indices, routes: Mapping[Route, float]) -> dict[Route, _Offers]:
        data, rows = stored.data, self._places.usable(stored, rows)
        offers: dict[Route, _Offers] = {route: set() for route in routes}
        for row, key in zip(rows.tolist(), wordings(stored, rows), strict=True):
            if (route := data.routes[data.route[row]]) in offers:
                offers[route].add((int(data.utterance[row]), key))
        return offers

    def _take_in(self, route: Route, checked: Checked, contenders: Indices) -> None:
        data, trial = checked.data, self._trials[route]
        is_own = np.array([each == route for each in data.routes], bool)[data.route]
        answered = data.utterance[is_own & (data.ids > 0)]
        trial.had_chance[answered[self._places.open[answered] > 0]] = True
        trial.gained += self._places.fill(checked, contenders[is_own[contenders]])

    def waves(self, wanting: Sequence[int], results_of: Callable[[Wave], Checked]) -> Iterator[Wave]:
        """Yields what to send, of the utterances at the `wanting` positions. Each is sent before the next is asked for.

        `wanting` is in random order, so that a route's first few utterances are a fair test of it.
        """
        positions, prospects, last = np.array(wanting, np.int64), self._prospects, list(self._trials)[-1]
        for route, trial in self._trials.items():
            while len(worthy := prospects.worth_sending(trial, lacking := positions[self._places.open[positions] > 0])):
                wave = Wave(route, np.sort(worthy[: prospects.wave_size(trial)]))
                yield wave
                trial.is_sent[wave.positions] = True
                if route == last and len(wave.positions) == len(worthy):
                    return  # Nothing depends on these rows any more, so the judge is spared them.
                results = results_of(wave)
                self._take_in(route, results, self._places.contenders(results))
            if prospects.adds_almost_none(trial) and not trial.is_sent[lacking].all():
                self.given_up.append(route)
            prospects.learn(trial)
