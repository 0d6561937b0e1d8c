"""Minimum error rate training (Och, 2003)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parapivot.analysis.judging.bleu import bleu_statistics, corpus_bleu
from parapivot.analysis.smt.decoder import Derivation
from parapivot.analysis.smt.source_text import Sentence
from parapivot.analysis.smt.translating import Translator
from parapivot.basics.arrays import Scores
from parapivot.basics.records import OnProgress

ROUNDS = 6
_BEST_PER_SENTENCE = 50
_RESTARTS, _MOST_SWEEPS = 2, 5


@dataclass(frozen=True)
class Tuned:
    weights: list[float]
    # On the tuning text itself, so no measure of quality: with the first weights, and with these.
    bleu_before: float
    bleu: float


def statistics(derivations: Sequence[Derivation], references: Sequence[str]) -> Scores:
    return bleu_statistics([each.text for each in derivations], references)


def tune(
    translator: Translator,
    sentences: Sequence[Sentence],
    references: Sequence[str],
    weights: list[float],
    rounds: int = ROUNDS,
    seed: int = 0,
    on_progress: OnProgress = lambda *_: None,
) -> Tuned:
    """The weights that did best in a real decoding, since the lists of candidates can mislead."""
    generator, tried = np.random.default_rng(seed), []
    pools: list[dict[tuple[float, ...], Scores]] = [{} for _ in sentences]
    for done in range(rounds + 1):
        on_progress("tuning", done, rounds + 1)
        lists = translator.translate(sentences, weights, _BEST_PER_SENTENCE if done < rounds else 1)
        tried.append((float(corpus_bleu(statistics([own[0] for own in lists], references).sum(axis=0))), weights))
        new = [(n, each) for n, own in enumerate(lists) for each in own if tuple(each.features) not in pools[n]]
        if not new or done == rounds:
            break
        rows = statistics([each for _, each in new], [references[n] for n, _ in new])
        for (n, each), row in zip(new, rows, strict=True):
            pools[n][tuple(each.features)] = row
        weights = TuningLists(pools).optimise(np.array(weights), generator).tolist()
    bleu, weights = max(tried, key=lambda each: each[0])
    return Tuned(weights, tried[0][0], bleu)


class TuningLists:
    def __init__(self, pools: Sequence[dict[tuple[float, ...], Scores]]) -> None:
        """Each sentence's features to their BLEU statistics. Short lists are padded with repeats."""
        width = max(map(len, pools))
        self._features = np.array([np.array(list(pool))[np.arange(width) % len(pool)] for pool in pools])
        self._statistics = np.array([np.array(list(pool.values()))[np.arange(width) % len(pool)] for pool in pools])
        self._rows = np.arange(len(pools))

    def bleu(self, weights: Scores) -> float:
        return float(corpus_bleu(self._statistics[self._rows, (self._features @ weights).argmax(axis=1)].sum(axis=0)))

    def optimise(self, weights: Scores, generator: np.random.Generator) -> Scores:
        size = len(weights)
        weights = weights / (np.abs(weights).sum() or 1)
        results = []
        for point in (weights, *(weights + generator.normal(0, 0.3 / size, (_RESTARTS, size)))):
            best = self.bleu(point)
            for _ in range(_MOST_SWEEPS):
                before = best
                for direction in (*generator.permutation(np.eye(size)), *generator.normal(size=(3, size))):
                    step, bleu = self.search_line(point, direction)
                    if bleu > best + 1e-9:
                        point, best = point + step * direction, bleu
                        point = point / np.abs(point).sum()
                if best < before + 1e-4:
                    break
            results.append((best, point))
        return np.asarray(max(results, key=lambda each: each[0])[1])

    def search_line(self, point: Scores, direction: Scores) -> tuple[float, float]:
        """The step with the best BLEU, and that BLEU. Walks every sentence's upper envelope at once."""
        heights, slopes = self._features @ point, (self._features @ direction).round(12)
        rows = self._rows
        leader = np.where(slopes == slopes.min(axis=1, keepdims=True), heights, -np.inf).argmax(axis=1)
        steps, changes = [np.array([-np.inf])], [self._statistics[rows, leader].sum(axis=0, keepdims=True)]
        while len(rows):
            own = np.arange(len(rows))
            gain = slopes - slopes[own, leader][:, None]
            with np.errstate(divide="ignore", invalid="ignore"):
                crossings = np.where(gain > 0, (heights[own, leader][:, None] - heights) / gain, np.inf)
            successor = crossings.argmin(axis=1)
            at = crossings[own, successor]
            goes_on = at < np.inf
            steps.append(at[goes_on])
            changes.append((self._statistics[rows, successor] - self._statistics[rows, leader])[goes_on])
            rows, leader, heights, slopes = rows[goes_on], successor[goes_on], heights[goes_on], slopes[goes_on]
        order = np.argsort(np.concatenate(steps), kind="stable")
        bounds = np.concatenate(steps)[order]
        if len(bounds) == 1:
            return 0.0, float(corpus_bleu(changes[0][0]))
        bounds = np.concatenate([[bounds[1] - 0.2], bounds[1:], [bounds[-1] + 0.2]])
        # Between two crossings that coincide there is no point to stand on.
        bleus = np.where(np.diff(bounds) > 1e-6, corpus_bleu(np.concatenate(changes)[order].cumsum(axis=0)), -1)
        middles = (bounds[:-1] + bounds[1:]) / 2
        best = np.lexsort((np.abs(middles), -bleus))[0]
        return float(middles[best]), float(bleus[best])
