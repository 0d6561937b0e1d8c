"""What each group of routes gave an export, and what its rows cost."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.ranking.table import Grouping, group_rows
from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.limits import NANODOLLARS
from parapivot.basics.records import WRITTEN, Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.briefs import read_briefs
from parapivot.text.briefs import Brief

# From an engine's name, a text's length and a number of candidates to nanodollars, or to None if no price is known.
Price = Callable[[str, int, int], int | None]


class _Hop(NamedTuple):
    """The rows through one pivot that have an equal hop paid for it once."""

    engine: str
    text_id: int
    # An imported row may lack its pivot text. Its way back is then known by its utterance and its outward engine.
    after: str | None
    is_return: bool


def add_yields(table: list[Row], data: Dataset, selection: Selection, by: Grouping, price: Price) -> list[Row]:
    """Returns the table with each group's kept rows and their cost in US dollars, over all that is stored."""
    names, rows, groups = group_rows(data, np.flatnonzero(data.ids > 0), by)
    kept, alone = _count_kept(data, selection, rows, groups, len(names))
    costs, index = _costs(data, rows, groups, len(names), cache(price)), {name: at for at, name in enumerate(names)}

    def facts(group: int) -> Row:
        cost = costs[group]
        per_kept = cost / kept[group] if cost is not None and kept[group] else None
        return {"kept": kept[group], "kept_alone": alone[group], "cost": cost, "cost_per_kept": per_kept}

    return [row | facts(index[row[by]]) for row in table]


def _count_kept(
    data: Dataset, selection: Selection, rows: Indices, groups: Indices, count: int
) -> tuple[list[int], list[int]]:
    """A kept text counts for each group that gave it, since the export credits one of them merely by its name."""
    chosen = np.flatnonzero(selection.verdicts == KEPT)
    kept_pairs = zip(data.utterance[chosen].tolist(), data.forms[chosen].tolist(), strict=True)
    givers: dict[tuple[int, int], set[int]] = {pair: set() for pair in kept_pairs}
    alike = np.isin(data.forms[rows], data.forms[chosen])
    pairs = zip(data.utterance[rows[alike]].tolist(), data.forms[rows[alike]].tolist(), strict=True)
    for pair, group in zip(pairs, groups[alike].tolist(), strict=True):
        if pair in givers:
            givers[pair].add(group)
    kept, alone = [0] * count, [0] * count
    for own in givers.values():
        for group in own:
            kept[group] += 1
            alone[group] += len(own) == 1
    return kept, alone


def _costs(data: Dataset, rows: Indices, groups: Indices, count: int, price: Price) -> list[float | None]:
    """Groups that share a hop share its price, so the costs add up to what all the hops cost."""
    totals, pivots = np.zeros(count), np.array([route.pivot for route in data.routes])
    for pivot in {route.pivot for route in data.routes if route.is_crawled}:
        own = (pivots == pivot)[data.route[rows]]
        users, further = defaultdict[_Hop, set[int]](set), defaultdict[_Hop, set[int]](set)
        for row, group in zip(rows[own].tolist(), groups[own].tolist(), strict=True):
            for hop in _hops(data, row):
                users[hop].add(group)
            if not data.is_first[row]:
                further[hop].add(int(data.paraphrase_id[row]))
        text_ids = np.unique([hop.text_id for hop in users])
        lengths = {key: len(text) for part in in_parts(text_ids) for key, text in data.fetch(part).items()}
        briefs = _briefs_by_text(data, rows[own]) if pivot == WRITTEN else {}
        for hop, sharing in users.items():
            if brief := briefs.get(hop.text_id):
                paid = price(hop.engine, len(str(brief)), brief.wanted)
            else:
                paid = price(hop.engine, lengths[hop.text_id], 1 + len(further.get(hop, ())))
            for group in sharing:
                totals[group] += np.nan if paid is None else paid / len(sharing)
    return [None if np.isnan(total) else total / NANODOLLARS for total in totals.tolist()]


def _briefs_by_text(data: Dataset, rows: Indices) -> dict[int, Brief]:
    """What was sent for a written row is its utterance's brief, which is longer than the utterance."""
    with data.store.reading() as connection:
        briefs = read_briefs(connection, data.corpus)
    owners = zip(data.source_id[rows].tolist(), data.utterance[rows].tolist(), strict=True)
    return {text_id: briefs[key] for text_id, at in owners if (key := data.utterance_ids[at]) in briefs}


def _hops(data: Dataset, row: int) -> Iterator[_Hop]:
    route, source_id = data.routes[data.route[row]], int(data.source_id[row])
    yield _Hop(route.forward_engine, source_id, None, is_return=False)
    if not route.is_one_hop:
        pivot_text_id = int(data.pivot_text_id[row])
        after = None if pivot_text_id else route.forward_engine
        yield _Hop(route.back_engine, pivot_text_id or source_id, after, is_return=True)
