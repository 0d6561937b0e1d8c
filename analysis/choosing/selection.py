"""Choosing, among the paraphrases that pass, a few for each utterance."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.choosing import AS_USUAL, Choosing
from parapivot.analysis.choosing.checked import Checked, Verdicts
from parapivot.analysis.choosing.context import check_in_context
from parapivot.analysis.choosing.policy import ask_judge
from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.judging.rules.speech import spelt_out
from parapivot.analysis.sources.base import Source
from parapivot.basics.arrays import Indices
from parapivot.basics.chunks import chunks
from parapivot.store.analysis.dataset import Dataset
from parapivot.text.wording import text_key

KEPT, UNFIT_FOR_FORMAT = "kept", "unfit_for_format"
_UTTERANCES_AT_ONCE = 5000


@dataclass(frozen=True)
class Selection:
    # The rows chosen for each training utterance, by its position, best first.
    chosen: dict[int, list[int]]
    # `kept` or the reason against, by row.
    verdicts: Verdicts
    how: Choosing

    def leave_out(self, data: Dataset, pairs: Collection[tuple[str | None, str]]) -> None:
        """Drops these (source, paraphrase) pairs, which a file's format could not hold."""
        sources = {source for source, _ in pairs}
        for position, rows in self.chosen.items():
            if (source := data.utterances[position].text) in sources:
                for row, text in zip(list(rows), data.read(np.array(rows, np.int64)), strict=True):
                    if (source, text.strip()) in pairs:
                        rows.remove(row)
                        self.verdicts[row] = UNFIT_FOR_FORMAT

    def paraphrases_of(self, checked: Checked, position: int) -> int:
        """How many of the places that --per-utterance gives the utterance are taken."""
        return sum(not checked.source(row).places for row in self.chosen[position])


class _Candidate(NamedTuple):
    row: int
    form: int
    words: frozenset[str]
    # What it is worth apart from its new words, and how many of those count.
    merit: float
    most_words: float


def select_paraphrases(
    checked: Checked,
    train: Sequence[int],
    test_forms: Collection[str] = (),
    how: Choosing = AS_USUAL,
    allowed_routes: Collection[int] | None = None,
) -> Selection:
    data = checked.data
    rows, verdicts = check_in_context(checked, train, test_forms, how.keep)
    verdicts[list(checked.refused)] = list(checked.refused.values())
    chooser = _Chooser(checked, train, how, verdicts)
    accepted = np.intersect1d(rows, np.array(list(checked.accepted), np.int64))
    is_tested = np.isin(data.forms[accepted], list(map(text_key, test_forms)))
    verdicts[accepted] = np.where(is_tested, "equals_test", "not_needed").tolist()
    chooser.accept(accepted[~is_tested & bool(how.per_utterance)])
    rows = rows[~verdicts[rows].astype(bool)]
    if allowed_routes is not None:
        rows = rows[np.isin(data.route[rows], list(allowed_routes))]
    verdicts[rows] = "unreviewed" if how.reviewed else "not_needed"
    if not how.reviewed:
        shelves = checked.by_source(_shelf)
        for shelf in np.unique(shelves[rows]).tolist():
            chooser.fill(shelves, shelf, _with_a_chosen_basis(checked, rows[shelves[rows] == shelf], chooser.chosen))
    if how.balance:
        _favour_thin_classes(checked, chooser.chosen, how.per_utterance)
    verdicts[np.fromiter(chain.from_iterable(chooser.chosen.values()), np.int64)] = KEPT
    return Selection(chooser.chosen, verdicts, how)


def _shelf(source: Source) -> str:
    """Rows compete for places on one shelf. The paraphrases' shelf sorts first, since other rows may build on them."""
    return source.name if source.places else ""


def _with_a_chosen_basis(checked: Checked, rows: Indices, chosen: dict[int, list[int]]) -> Indices:
    """A row that was made from a paraphrase is only as good as that paraphrase."""
    data = checked.data
    bases = np.where(checked.keeps_meaning[rows], 0, data.pivot_text_id[rows])
    if not bases.any():
        return rows
    kept = {(position, int(data.paraphrase_id[row])) for position, own in chosen.items() for row in own}
    pairs = zip(data.utterance[rows].tolist(), bases.tolist(), strict=True)
    return rows[[not basis or (position, basis) in kept for position, basis in pairs]]


def _words(text: str, language: str) -> list[str]:
    return spelt_out(text) if language == "en" else units(text, language)


def _candidates(
    checked: Checked, train: Sequence[int], rows: Indices, verdicts: Verdicts
) -> Iterator[dict[int, list[_Candidate]]]:
    """Each utterance's distinct paraphrases, for some thousands of utterances at a time."""
    data, most_words = checked.data, checked.by_source(lambda source: source.most_new_words)
    scores = np.nan_to_num(np.where(checked.keeps_meaning, checked.meaning, checked.confidence))
    merit = scores * checked.by_source(lambda source: source.score_in_words)
    rows = rows[np.lexsort((-merit[rows], data.utterance[rows]))]
    bounds = data.utterance[rows].searchsorted(np.arange(len(data.utterances) + 1))
    for positions in chunks(train, _UTTERANCES_AT_ONCE):
        own = np.concatenate([rows[bounds[position] : bounds[position + 1]] for position in positions])
        found: dict[int, dict[int, _Candidate]] = {position: {} for position in positions}
        seen = set()
        columns = (column.tolist() for column in (own, data.utterance[own], data.forms[own], merit[own]))
        for row, position, form, score, text in zip(*columns, data.read(own), strict=True):
            words = () if form in found[position] else tuple(_words(text, data.corpus.language))
            if not words or (position, words) in seen:
                verdicts[row] = "duplicate"
            else:
                seen.add((position, words))
                found[position][form] = _Candidate(row, form, frozenset(words), score, most_words[row])
        yield {position: list(each.values()) for position, each in found.items()}


class _Chooser:
    """Utterances take turns to put forward what adds most words to their label. Only that goes to the judge."""

    def __init__(self, checked: Checked, train: Sequence[int], how: Choosing, verdicts: Verdicts) -> None:
        self._checked, self._how, self._verdicts = checked, how, verdicts
        self.chosen: dict[int, list[int]] = {position: [] for position in train}
        self._taken: set[int] = set()
        self._not_begun = 0
        self._vocabulary: dict[Hashable, set[str]] = defaultdict(set)
        data = checked.data
        for position in train:
            self._vocabulary[self._label(position)].update(_words(data.utterances[position].text, data.corpus.language))

    def _label(self, position: int) -> Hashable:
        return frozenset(self._checked.data.utterances[position].labels) or position

    def accept(self, rows: Indices) -> None:
        """What people accepted comes first, and all of it, however many were asked for."""
        data, seen = self._checked.data, set()
        for row, position, text in zip(rows.tolist(), data.utterance[rows].tolist(), data.read(rows), strict=True):
            if (claim := (self._label(position), text.strip())) in seen:
                self._verdicts[row] = "duplicate"
                continue
            seen.add(claim)
            self._taken.add(int(data.forms[row]))
            self._vocabulary[self._label(position)].update(_words(text, data.corpus.language))
            self.chosen[position].append(row)

    def fill(self, shelves: NDArray[np.str_], shelf: str, rows: Indices) -> None:
        if not len(rows):
            return
        self._not_begun = len(self.chosen)
        places = self._how.per_utterance * max(self._checked.source(rows[0]).places, 1)
        for waiting in _candidates(self._checked, list(self.chosen), rows, self._verdicts):
            self._choose(
                waiting, {at: places - sum(shelves[row] == shelf for row in self.chosen[at]) for at in waiting}
            )

    def _choose(self, waiting: dict[int, list[_Candidate]], free: dict[int, int]) -> None:
        self._not_begun -= len(waiting)
        while proposed := self._propose(waiting, dict(free)):
            rows = np.array([each.row for _, each in proposed], np.int64)
            reasons = ask_judge(self._checked, rows, self._how, self._not_begun * len(rows) // len(waiting))
            for (position, each), reason in zip(proposed, reasons, strict=True):
                if reason or each.form in self._taken:
                    self._verdicts[each.row] = reason or "duplicate"
                else:
                    self._taken.add(each.form)
                    self._vocabulary[self._label(position)] |= each.words
                    self.chosen[position].append(each.row)
                    free[position] -= 1

    def _propose(self, waiting: dict[int, list[_Candidate]], lacking: dict[int, int]) -> list[tuple[int, _Candidate]]:
        """As many as each utterance lacks, one for each in turn."""
        proposed, promised = [], defaultdict[Hashable, set[str]](set)
        while lacking := {position: count for position, count in lacking.items() if count > 0 and waiting[position]}:
            for position in lacking:
                label, candidates = self._label(position), waiting[position]
                worth = [
                    min(len(each.words - self._vocabulary[label] - promised[label]), each.most_words) + each.merit
                    for each in candidates
                ]
                best = candidates.pop(worth.index(max(worth)))
                promised[label] |= best.words
                proposed.append((position, best))
                lacking[position] -= 1
        return proposed


def _favour_thin_classes(checked: Checked, chosen: dict[int, list[int]], per_utterance: int) -> None:
    """No class grows past the largest, or past what the thinnest could reach if that is more."""
    label_of = {position: frozenset(checked.data.utterances[position].labels) for position in chosen}
    sizes = Counter(label_of.values())
    limit = max(max(sizes.values(), default=0), (per_utterance + 1) * min(sizes.values(), default=0))
    ranked = dict(chosen)
    chosen.update({position: [] for position in chosen})
    for rank in range(max(map(len, ranked.values()), default=0)):
        for position, rows in ranked.items():
            if rank < len(rows) and (sizes[label_of[position]] < limit or rows[rank] in checked.accepted):
                sizes[label_of[position]] += 1
                chosen[position].append(rows[rank])
