"""Which paraphrases to put before a person, the most doubtful first. It answers from memory, at any size."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.policy import LEAST_USABLE
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.basics.arrays import Indices, in_parts

# A paraphrase that the judge turned down is worth a look from here up.
_NEAR_MISS = 0.5
_MOST_MATCHES = 2000


@dataclass(frozen=True)
class Filters:
    label: str = ""
    route: str = ""
    verdict: str = ""
    search: str = ""
    # Also those that the checks rejected.
    everything: bool = False


class Queue:
    """Its order is fixed when it is made, so that nothing moves under a person who is deciding."""

    def __init__(self, checked: Checked, selection: Selection, decided: NDArray[np.bool_]) -> None:
        data, verdicts = checked.data, selection.verdicts
        self._data, score = data, np.nan_to_num(np.where(np.isnan(checked.usable), checked.meaning, checked.usable))
        self.verdicts = sorted(set(verdicts.tolist()))
        self._verdict = np.fromiter(
            map({name: at for at, name in enumerate(self.verdicts)}.__getitem__, verdicts), np.int8
        )
        is_waiting = ~checked.keeps_meaning & checked.reasons.astype(bool) & (verdicts == checked.reasons)
        is_near_miss = (verdicts == "doubtful") & checked.is_for_judge & (score >= _NEAR_MISS)
        self.is_shown = (verdicts == KEPT) | is_waiting | is_near_miss | decided
        # Found texts that wait for a person; then whatever is nearest to the judge's cut; then the rest.
        urgency = np.where(is_waiting, -score, np.abs(score - LEAST_USABLE)) + 2 * decided + 4 * ~self.is_shown
        most_urgent = np.full(len(data.utterances), 9.0)
        np.minimum.at(most_urgent, data.utterance, urgency)
        is_train = np.array([each.split == "train" for each in data.utterances], bool)
        self._order = np.flatnonzero(is_train)[np.argsort(most_urgent[is_train], kind="stable")]
        self._rows = np.lexsort((urgency, data.utterance))
        self._starts = data.utterance[self._rows].searchsorted(np.arange(len(data.utterances) + 1))
        self.labels: dict[str, list[int]] = {}
        for position in self._order.tolist():
            for label in data.utterances[position].labels:
                self.labels.setdefault(label, []).append(position)
        lines = [_searchable(each.text) for each in data.utterances]
        lines += (_searchable(text) for rows in in_parts(np.arange(len(data))) for text in data.read(rows))
        self._text, self._ends = b"".join(lines), np.cumsum(np.fromiter(map(len, lines), np.int64))

    def rows_of(self, position: int) -> Indices:
        return self._rows[self._starts[position] : self._starts[position + 1]]

    def select(self, filters: Filters) -> tuple[Indices, NDArray[np.bool_]]:
        """The utterances' positions, in order, and which rows pass."""
        data, count = self._data, len(self._data.utterances)
        passes = np.ones(len(data), bool) if filters.everything or filters.verdict else self.is_shown.copy()
        if filters.verdict:
            passes &= self._verdict == (
                self.verdicts.index(filters.verdict) if filters.verdict in self.verdicts else -1
            )
        if filters.route:
            passes &= np.array([str(route) == filters.route for route in data.routes], bool)[data.route]
        # One with nothing to show is still there to be found, so that a person can write a paraphrase for it.
        is_wanted = np.full(count, not (filters.route or filters.verdict))
        is_wanted[data.utterance[passes]] = True
        if filters.label:
            is_wanted &= np.isin(np.arange(count), self.labels.get(filters.label, []))
        if filters.search.strip():
            matches = re.finditer(re.escape(_searchable(filters.search.strip())[:-1]) + b"[^\0]*", self._text)
            lines = self._ends.searchsorted([each.start() for each in islice(matches, _MOST_MATCHES)], "right")
            rows = lines[lines >= count] - count
            is_wanted &= np.isin(np.arange(count), np.append(lines[lines < count], data.utterance[rows[passes[rows]]]))
        return self._order[is_wanted[self._order]], passes


def _searchable(text: str) -> bytes:
    return text.casefold().encode(errors="replace") + b"\0"
