"""Choosing, among the paraphrases that pass, a few for each utterance."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from parapivot.analysis.checks.damage import units
from parapivot.analysis.choosing import DEFAULT_PER_UTTERANCE
from parapivot.analysis.choosing.context import check_in_context
from parapivot.analysis.judging import Judged, Verdicts
from parapivot.analysis.store.dataset import Dataset
from parapivot.crawler.chunks import chunks

KEPT = "kept"
# How much meaning a paraphrase may give up for sharing no word with those chosen before it.
_VARIETY = 0.3
_UTTERANCES_AT_ONCE = 5000


@dataclass(frozen=True)
class Selection:
    # The rows chosen for each training utterance, by its position, best first.
    chosen: dict[int, list[int]]
    # `kept` or the reason against, by row.
    verdicts: Verdicts

    def leave_out(self, data: Dataset, pairs: Collection[tuple[str | None, str]]) -> None:
        """Of a source and its paraphrase that a file's format could not hold."""
        sources = {source for source, _ in pairs}
        for position, rows in self.chosen.items():
            if (source := data.utterances[position].text) in sources:
                for row, text in zip(list(rows), data.read(np.array(rows, np.int64)), strict=True):
                    if (source, text.strip()) in pairs:
                        rows.remove(row)
                        self.verdicts[row] = "unfit_for_format"


class _Candidate(NamedTuple):
    row: int
    form: int
    meaning: float
    text: str


def select_paraphrases(
    judged: Judged,
    train: Sequence[int],
    test_forms: Collection[str] = (),
    per_utterance: int = DEFAULT_PER_UTTERANCE,
    balance: bool = False,
    allowed_routes: Collection[int] | None = None,
) -> Selection:
    data = judged.data
    rows, verdicts = check_in_context(judged, train, test_forms)
    rows = rows[~verdicts[rows].astype(bool)]
    if allowed_routes is not None:
        rows = rows[np.isin(data.route[rows], list(allowed_routes))]
    verdicts[rows] = "not_needed"
    meaning = np.nan_to_num(judged.meaning)
    rows = rows[np.lexsort((-meaning[rows], data.utterance[rows]))]
    bounds = data.utterance[rows].searchsorted(np.arange(len(data.utterances) + 1))
    distinct, forms = np.unique(data.forms[rows], return_inverse=True)
    taken, chosen = np.zeros(len(distinct), bool), {}
    for positions in chunks(train, _UTTERANCES_AT_ONCE):
        places = np.concatenate([np.arange(bounds[position], bounds[position + 1]) for position in positions])
        own = rows[places]
        waiting = map(_Candidate, own.tolist(), forms[places].tolist(), meaning[own].tolist(), data.read(own))
        for position in positions:
            by_form: dict[int, _Candidate] = {}
            for each in islice(waiting, bounds[position + 1] - bounds[position]):
                if taken[each.form] or by_form.setdefault(each.form, each) is not each:
                    verdicts[each.row] = "duplicate"
            best = _choose(data.utterances[position].text, by_form.values(), per_utterance, data.corpus.language)
            chosen[position] = [each.row for each in best]
            for each in best:
                taken[each.form] = True
    if balance:
        _favour_thin_classes(judged, chosen, per_utterance)
    verdicts[np.fromiter(chain.from_iterable(chosen.values()), np.int64)] = KEPT
    return Selection(chosen, verdicts)


def _choose(original: str, candidates: Collection[_Candidate], most: int, language: str) -> list[_Candidate]:
    """Greedily: the most meaning, less the overlap with the original and with those already chosen."""
    if len(candidates) < 2:
        return list(candidates)[:most]
    words = {each: set(units(each.text, language)) for each in candidates}
    overlap, latest = dict.fromkeys(candidates, 0.0), set(units(original, language))
    chosen: list[_Candidate] = []
    while overlap and len(chosen) < most:
        for each in overlap:
            overlap[each] = max(overlap[each], len(words[each] & latest) / len(words[each] | latest))
        chosen.append(max(overlap, key=lambda each: each.meaning - _VARIETY * overlap[each]))
        del overlap[chosen[-1]]
        latest = words[chosen[-1]]
    return chosen


def _favour_thin_classes(judged: Judged, chosen: dict[int, list[int]], per_utterance: int) -> None:
    """No class grows past the largest, or past what the thinnest could reach if that is more."""
    label_of = {position: frozenset(judged.data.utterances[position].labels) for position in chosen}
    sizes = Counter(label_of.values())
    limit = max(max(sizes.values(), default=0), (per_utterance + 1) * min(sizes.values(), default=0))
    ranked = dict(chosen)
    chosen.update({position: [] for position in chosen})
    for rank in range(max(map(len, ranked.values()), default=0)):
        for position, rows in ranked.items():
            if rank < len(rows) and sizes[label_of[position]] < limit:
                sizes[label_of[position]] += 1
                chosen[position].append(rows[rank])
