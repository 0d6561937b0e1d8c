"""Whom a route is worth sending, by tables of numbers."""

import numpy as np

from parapivot.analysis.ranking.buying import best_first
from parapivot.analysis.ranking.prospects import Prospects, Trial

EVERYONE = np.arange(100)


def trial(sent, gaining=(), failed=()):
    is_sent = np.isin(EVERYONE, sent)
    return Trial(is_sent, is_sent & ~np.isin(EVERYONE, failed), np.isin(EVERYONE, gaining).astype(np.int64))


def test_misses_rule_an_utterance_out_but_failed_hops_do_not():
    prospects = Prospects([30] * 100, best_rate=0.5)
    for _ in range(12):
        prospects.learn(trial(EVERYONE, gaining=range(2, 100), failed=[1]))
    assert prospects.worth_sending(trial(range(50, 100), gaining=range(50, 65)), EVERYONE[:3]).tolist() == [1, 2]


def test_a_route_is_given_up_for_many_misses_and_not_for_a_few():
    prospects = Prospects([30] * 100, best_rate=0.6)
    assert len(prospects.worth_sending(trial(range(20)), EVERYONE)) == 80
    assert len(prospects.worth_sending(trial(range(80), gaining=range(4)), EVERYONE)) == 20
    assert len(prospects.worth_sending(trial(range(80)), EVERYONE)) == 0


def test_free_routes_come_first_and_a_route_that_repeats_another_comes_last():
    same, other = {(position, 1) for position in range(10)}, {(position, 2) for position in range(4)}
    offers = {"a": same, "b": same, "c": other, "free": set()}
    assert best_first(offers, {"a": 2, "b": 1, "c": 2, "free": 0}, places=4) == ["free", "b", "c", "a"]
