"""A phrase-based beam search over one sentence, with cube pruning (Huang and Chiang, 2007)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import count
from operator import attrgetter, itemgetter, mul
from typing import Any, NamedTuple

from parapivot.analysis.phrases.tokens import join_tokens
from parapivot.analysis.smt.source_text import Sentence, spans
from parapivot.analysis.smt.tables import unescape

# The features that follow a table's own scores. Distortion is minus the words jumped over.
FEATURES = ("words", "phrases", "unknown", "language_model", "distortion")
# A source phrase to its translations, each with the logarithms of its scores.
Translations = Mapping[str, Sequence[tuple[str, tuple[float, ...]]]]
_LN_10 = math.log(10)


@dataclass(frozen=True)
class Search:
    # The hypotheses made for each number of words covered. The better half are extended.
    beam: int = 60
    distortion_limit: int = 4
    translations_per_phrase: int = 12


class Derivation(NamedTuple):
    score: float
    features: list[float]
    # Each source span's start and end, and its translation, in the order of the output.
    steps: list[tuple[int, int, str]]

    @property
    def tokens(self) -> str:
        return " ".join(step[2] for step in self.steps)

    @property
    def text(self) -> str:
        return join_tokens([unescape(self.tokens)])


class _Option(NamedTuple):
    # The score with the language model's guess out of context, and without.
    estimate: float
    score: float
    target: str
    features: tuple[float, ...]


class _Hypothesis:
    __slots__ = ("arcs", "covered", "end", "outlook", "score", "state")

    def __init__(self, covered: int, end: int, state: int) -> None:
        self.covered, self.end, self.state = covered, end, state
        self.score = self.outlook = -math.inf
        # Every way here: its score, the hypothesis before, the span's start, the option, and the model's logarithm.
        self.arcs: list[tuple[float, _Hypothesis, int, _Option, float]] = []


class _Contexts(dict[tuple[int, str], tuple[float, int]]):
    """From a numbered state of the language model and a phrase, to its logarithm and the next state."""

    START, EMPTY = 0, 1

    def __init__(self, model: Any) -> None:
        from kenlm import State

        self._model, self._new_state, self._states = model, State, [State(), State()]
        model.BeginSentenceWrite(self._states[self.START])
        model.NullContextWrite(self._states[self.EMPTY])
        self._numbers = {state: number for number, state in enumerate(self._states)}

    def __missing__(self, key: tuple[int, str]) -> tuple[float, int]:
        state, total = self._states[key[0]], 0.0
        for word in key[1].split():
            before, state = state, self._new_state()
            total += self._model.BaseScore(before, word, state)
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            self._states.append(state)
        self[key] = found = total * _LN_10, number
        return found


class Decoder:
    """It remembers what it has scored, so one is made for each few dozen sentences."""

    def __init__(self, table: Translations, model: Any, weights: Sequence[float], search: Search) -> None:
        self._table, self._weights, self._search, self._contexts = table, weights, search, _Contexts(model)
        self._longest = max((phrase.count(" ") + 1 for phrase in table), default=1)
        self._options: dict[str, list[_Option]] = {}

    def translate(self, sentence: Sentence, most: int = 1) -> list[Derivation]:
        """The best derivations with distinct words, best first."""
        options = {
            (start, end): self._options_for(phrase)
            for start, end, phrase in spans(sentence, self._longest)
            if phrase in self._table or end == start + 1
        }
        distinct: dict[str, Derivation] = {}
        for tried, path in enumerate(_best_paths(self._complete(len(sentence), options))):
            steps = [(arc[2], node.end, arc[3].target) for node, arc in reversed(path)]
            if (tokens := " ".join(step[2] for step in steps)) not in distinct:
                features = [sum(column) for column in zip(*(arc[3].features for _, arc in path), strict=True)]
                features = features or [0.0] * (len(self._weights) - 2)
                features += sum(arc[4] for _, arc in path), -sum(abs(arc[2] - arc[1].end) for _, arc in path)
                distinct[tokens] = Derivation(sum(map(mul, features, self._weights)), features, steps)
            if len(distinct) == most or tried == 5 * most:
                break
        return list(distinct.values())

    def _options_for(self, phrase: str) -> list[_Option]:
        """An unknown word is passed through."""
        if phrase not in self._options:
            known, options = self._table.get(phrase), []
            for target, scores in known or [(phrase, (0.0,) * (len(self._weights) - len(FEATURES)))]:
                features = (*scores, target.count(" ") + 1.0, 1.0, float(not known))
                score = sum(map(mul, features, self._weights))
                alone = self._weights[-2] * self._contexts[_Contexts.EMPTY, target][0]
                options.append(_Option(score + alone, score, target, features))
            self._options[phrase] = sorted(options, reverse=True)[: self._search.translations_per_phrase]
        return self._options[phrase]

    def _complete(self, length: int, options: dict[tuple[int, int], list[_Option]]) -> list[_Hypothesis]:
        """Hypotheses that cover the sentence."""
        contexts, (model_weight, jump_weight), beam = self._contexts, self._weights[-2:], self._search.beam
        moves = _Moves(length, options, self._longest, self._search.distortion_limit, jump_weight)
        start = _Hypothesis(0, 0, _Contexts.START)
        start.score, stack, tiebreak = 0.0, [start], count().__next__
        waiting: list[list[tuple[float, int, _Hypothesis, _Move, int]]] = [[] for _ in range(length + 1)]
        for size in range(1, length + 1):
            for before in stack[: (beam + 1) // 2]:
                for move in moves[before.covered, before.end]:
                    waiting[move.size].append((-before.score - move.best, tiebreak(), before, move, 0))
            heap, merged = waiting[size], dict[tuple[int, int, int], _Hypothesis]()
            heapify(heap)
            for _ in range(beam):
                if not heap:
                    break
                _, _, before, move, index = heappop(heap)
                _, _, first, end, covered, jump, future, choices = move
                option = choices[index]
                likelihood, state = contexts[before.state, option.target]
                if size == length:
                    likelihood += contexts[state, "</s>"][0]
                score = before.score + option.score + jump + model_weight * likelihood
                after = merged.get((covered, end, state))
                if after is None:
                    after = merged[covered, end, state] = _Hypothesis(covered, end, state)
                after.arcs.append((score, before, first, option, likelihood))
                if score > after.score:
                    after.score, after.outlook = score, score + future
                if index + 1 < len(choices):
                    guess = before.score + jump + future + choices[index + 1].estimate
                    heappush(heap, (-guess, tiebreak(), before, move, index + 1))
            heap.clear()
            stack = sorted(merged.values(), key=attrgetter("outlook"), reverse=True)
        return stack


class _Move(NamedTuple):
    """Translating one more span: the words covered after it, and the score that it promises at best."""

    size: int
    best: float
    start: int
    end: int
    covered: int
    jump_score: float
    future: float
    options: list[_Option]


class _Moves(dict[tuple[int, int], list[_Move]]):
    """From the words covered, as bits, and the last span's end. No move strands the first word left behind."""

    def __init__(
        self, length: int, options: dict[tuple[int, int], list[_Option]], longest: int, limit: int, jump_weight: float
    ) -> None:
        self._length, self._options, self._longest = length, options, longest
        self._limit, self._jump_weight = limit, jump_weight
        self._gaps = {(end, end): 0.0 for end in range(length + 1)}
        self._futures: dict[int, float] = {}
        for end in range(length + 1):
            for start in reversed(range(0 if end == length else max(0, end - limit), end)):
                cuts = [cut for cut in range(start + 1, min(start + longest, end) + 1) if (start, cut) in options]
                self._gaps[start, end] = max(options[start, cut][0].estimate + self._gaps[cut, end] for cut in cuts)

    def __missing__(self, key: tuple[int, int]) -> list[_Move]:
        (covered, last_end), limit = key, self._limit
        gap, self[key] = _first_gap(covered), []
        for start in range(max(gap, last_end - limit), min(last_end + limit + 1, self._length)):
            for end in range(start + 1, min(start + self._longest, self._length) + 1):
                if covered >> (end - 1) & 1 or (start > gap and end - gap > limit):
                    break
                if options := self._options.get((start, end)):
                    after = covered | (1 << end) - (1 << start)
                    jump = -abs(start - last_end) * self._jump_weight
                    # The jump back to a word left behind is certain, so it counts already.
                    future = self._future(after) - (start > gap) * (end - gap) * self._jump_weight
                    best = jump + future + options[0].estimate
                    self[key].append(_Move(after.bit_count(), best, start, end, after, jump, future, options))
        return self[key]

    def _future(self, covered: int) -> float:
        if covered not in self._futures:
            start = _first_gap(covered)
            later = covered >> start
            end = start + _first_gap(~later) if later else self._length
            rest = self._future(covered | (1 << end) - 1) if later else 0
            self._futures[covered] = self._gaps[start, end] + rest
        return self._futures[covered]


def _first_gap(bits: int) -> int:
    return (~bits & bits + 1).bit_length() - 1


def _best_paths(complete: list[_Hypothesis]) -> Iterator[list[tuple[_Hypothesis, Any]]]:
    """Arcs from last to first. Each path after the best leaves an earlier one by one worse arc."""
    tiebreak = count().__next__
    heap: list[Any] = [(-node.score, tiebreak(), [], 0, node, 0) for node in complete]
    heapify(heap)
    while heap:
        cost, _, parent, shared, node, rank = heappop(heap)
        path = parent[:shared]
        while node.arcs:
            if len(node.arcs) > 1:
                node.arcs.sort(key=itemgetter(0), reverse=True)
                if rank + 1 < len(node.arcs):
                    loss = node.arcs[rank][0] - node.arcs[rank + 1][0]
                    heappush(heap, (cost + loss, tiebreak(), path, len(path), node, rank + 1))
            path.append((node, node.arcs[rank]))
            node, rank = node.arcs[rank][1], 0
        yield path
