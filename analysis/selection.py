"""Choosing, among the paraphrases that pass, a few for each utterance."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.checks.context import check_in_context
from analysis.checks.damage import units
from analysis.judging import Judged
from crawler.wording import plain_form

KEPT = "kept"
DEFAULT_PER_UTTERANCE = 4
# How much meaning a paraphrase may give up for sharing no word with those chosen before it.
_VARIETY = 0.3


@dataclass(frozen=True)
class Selection:
    # The rows chosen for each training utterance, by its position, best first.
    chosen: dict[int, list[int]]
    # `kept` or the reason against, for every paraphrase of those utterances.
    verdicts: dict[int, str]


def select_paraphrases(
    judged: Judged,
    train: Sequence[int],
    test_forms: Collection[str] = (),
    per_utterance: int = DEFAULT_PER_UTTERANCE,
    balance: bool = False,
    allowed_routes: Collection[int] | None = None,
) -> Selection:
    data = judged.data
    verdicts: dict[int, str] = {}
    candidates: dict[int, list[int]] = defaultdict(list)
    for row, reason in check_in_context(judged, train, test_forms).items():
        if allowed_routes is None or data.route[row] in allowed_routes:
            verdicts[row] = reason or "not_needed"
            if reason is None:
                candidates[int(data.utterance[row])].append(row)
    taken: set[str] = set()
    chosen = {position: _choose(judged, candidates[position], per_utterance, taken, verdicts) for position in train}
    if balance:
        _favour_thin_classes(judged, chosen, per_utterance)
    verdicts.update((row, KEPT) for rows in chosen.values() for row in rows)
    return Selection(chosen, verdicts)


def _choose(judged: Judged, rows: list[int], most: int, taken: set[str], verdicts: dict[int, str]) -> list[int]:
    """Greedily: the most meaning, less the overlap with the original and with those already chosen."""
    data, by_form = judged.data, {}
    for row in sorted(rows, key=lambda row: -np.nan_to_num(judged.meaning[row])):
        form = plain_form(data.paraphrases[row])
        if form in taken or form in by_form:
            verdicts[row] = "duplicate"
        else:
            by_form[form] = row
    if not by_form:
        return []
    language = data.corpus.language
    words = {form: set(units(data.paraphrases[row], language)) for form, row in by_form.items()}
    meaning = {form: float(np.nan_to_num(judged.meaning[row])) for form, row in by_form.items()}
    overlap = dict.fromkeys(by_form, 0.0)
    latest = set(units(data.utterances[data.utterance[rows[0]]].text, language))
    chosen: list[int] = []
    while overlap and len(chosen) < most:
        for form in overlap:
            overlap[form] = max(overlap[form], len(words[form] & latest) / len(words[form] | latest))
        best = max(overlap, key=lambda form: meaning[form] - _VARIETY * overlap[form])
        del overlap[best]
        taken.add(best)
        chosen.append(by_form[best])
        latest = words[best]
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
