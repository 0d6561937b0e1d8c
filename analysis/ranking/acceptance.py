"""How much of what people have read they accepted as it was."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from parapivot.analysis.statistics.shares import wilson_interval
from parapivot.basics.records import Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision


def accepted_share(decisions: Iterable[Decision]) -> Row:
    """The share comes with Wilson's 95% interval. A paraphrase that needed an edit was not usable as it came."""
    read = [each.decision == "keep" for each in decisions if each.decision != "own"]
    if not (count := len(read)):
        return {"reviewed": 0, "accepted": None, "accepted_low": None, "accepted_high": None}
    low, high = wilson_interval(sum(read), count)
    return {"reviewed": count, "accepted": sum(read) / count, "accepted_low": low, "accepted_high": high}


def describe_share(share: Row) -> str:
    return "{accepted:.0%} of {reviewed:,} (95% interval {accepted_low:.0%} to {accepted_high:.0%})".format_map(share)


def decisions_by_group(
    data: Dataset, decisions: Sequence[Decision], groups_of: Callable[[int], Iterable[str]]
) -> dict[str, set[int]]:
    """Returns each group's places in `decisions`. A pair that several routes gave counts once for each group."""
    places, found = {each.ids[:2]: place for place, each in enumerate(decisions)}, defaultdict(set)
    rows = np.flatnonzero(np.isin(data.paraphrase_id, [each.ids[1] for each in decisions]) & (data.ids > 0))
    for row, *pair in zip(
        *(each.tolist() for each in (rows, data.source_id[rows], data.paraphrase_id[rows])), strict=True
    ):
        if (place := places.get((pair[0], pair[1]))) is not None:
            for group in groups_of(row):
                found[group].add(place)
    return found
