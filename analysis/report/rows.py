"""Rows as people read them: the added ones, the ones left out, and the utterances that got nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.labelled import labelling_of
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.judging.rules.reasons import MEANINGS, explain
from parapivot.analysis.sources import source_of
from parapivot.basics.chunks import chunks
from parapivot.basics.records import Route, Utterance
from parapivot.text.languages import english_name
from parapivot.text.protection import protect

_EXAMPLES_PER_REASON = 2
# Past this many rows, a browser would struggle with the page.
MOST_LISTED = 100_000
_WITHHELD = "(not shown, since it may hold personal data)"


@dataclass(frozen=True)
class ListedRow:
    example: Utterance
    # The text that it says again. A row that need only keep the label has none.
    original: str | None
    origin: str


@dataclass(frozen=True)
class Reason:
    verdict: str
    meaning: str
    count: int
    examples: list[ListedRow]


def pivot_name(route: Route) -> str:
    """Gives the language's name, or the source's if the route goes through no language."""
    source = source_of(route)
    return source.name if route.pivot == getattr(source, "pivot", None) else english_name(route.pivot)


def _origin(route: Route) -> str:
    source, pivot = source_of(route).name, pivot_name(route)
    return source if pivot == source else f"{source} through {pivot}"


def list_rows(checked: Checked, rows: Sequence[int]) -> list[ListedRow]:
    data, listed = checked.data, []
    origins = list(map(_origin, data.routes))
    for row, text in zip(rows, data.read(np.array(rows, np.int64)), strict=True):
        utterance, origin = data.utterances[data.utterance[row]], origins[data.route[row]]
        # A report gets passed around.
        if checked.is_personal(row) and row not in checked.accepted:
            listed.append(ListedRow(Utterance(_WITHHELD, utterance.labels), None, origin))
        else:
            original = utterance.text if checked.keeps_meaning[row] else None
            listed.append(ListedRow(checked.example(row, text), original, origin))
    return listed


def sample_added(checked: Checked, selection: Selection, count: int, seed: int) -> list[ListedRow]:
    """They are drawn at random, from each source in turn, so they are no better than the rest."""
    by_source = defaultdict[str, list[int]](list)
    for row in np.random.default_rng(seed).permutation(np.flatnonzero(selection.verdicts == KEPT)).tolist():
        by_source[checked.source(row).name].append(row)
    turns = zip_longest(*(rows[:count] for rows in sorted(by_source.values(), key=len, reverse=True)))
    return list_rows(checked, [row for row in chain.from_iterable(turns) if row is not None][:count])


def every_added(checked: Checked, selection: Selection) -> Iterator[tuple[Utterance, list[ListedRow]]]:
    listed = 0
    for chunk in chunks((each for each in selection.chosen.items() if each[1]), 2000):
        described = iter(list_rows(checked, [row for _, rows in chunk for row in rows]))
        for position, rows in chunk:
            if (listed := listed + len(rows)) > MOST_LISTED:
                return
            yield checked.data.utterances[position], [next(described) for _ in rows]


def reasons_against(checked: Checked, selection: Selection, seed: int) -> list[Reason]:
    """The commonest comes first, and each has examples that were drawn at random."""
    counts, drawn = Counter[tuple[str, str]](), defaultdict[tuple[str, str], list[int]](list)
    for row in np.random.default_rng(seed).permutation(np.flatnonzero(selection.verdicts != KEPT)).tolist():
        key = selection.verdicts[row], explain(selection.verdicts[row], checked.is_for_judge[row])
        counts[key] += 1
        if len(drawn[key]) < _EXAMPLES_PER_REASON:
            drawn[key].append(row)
    return [Reason(*key, count, list_rows(checked, drawn[key])) for key, count in counts.most_common()]


def own_rows(checked: Checked, selection: Selection) -> list[int]:
    """Returns the positions of the user's own training rows."""
    founders = labelling_of(checked.data).founders
    return [position for position in selection.chosen if position not in founders]


def got_nothing(checked: Checked, selection: Selection) -> list[tuple[str, list[Utterance]]]:
    """Groups the utterances that have no added row by the commonest reason against their candidates."""
    data, doubted = checked.data, set(checked.data.doubted)
    bare = [position for position in own_rows(checked, selection) if not selection.chosen[position]]
    against = defaultdict[int, Counter[str]](Counter)
    for row in np.flatnonzero(np.isin(data.utterance, bare)).tolist():
        against[int(data.utterance[row])][explain(selection.verdicts[row], checked.is_for_judge[row])] += 1

    def why(position: int) -> str:
        utterance, reasons = data.utterances[position], against[position]
        if not selection.how.per_utterance:
            return "No rows were asked for."
        if position in doubted:
            return "Its label is probably wrong. Mend it in your file, or confirm it in review."
        if utterance.is_held:
            return "Its markup is broken, or an entity cuts a word. Mend it in your file."
        if not reasons:
            return "No source made a candidate for it." if protect(utterance) else "It has no words to change."
        # A duplicate says nothing about why the candidate that it repeats was left out.
        commonest = max(reasons, key=lambda reason: (reason != MEANINGS["duplicate"], reasons[reason]))
        return f"No candidate was kept. The commonest reason against one: {commonest}"

    groups = defaultdict[str, list[Utterance]](list)
    for position in bare:
        groups[why(position)].append(data.utterances[position])
    return sorted(groups.items(), key=lambda group: -len(group[1]))
