"""Pivots, engines, routes, families or labels, ranked by their paraphrases' mean scores."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.inherited import is_inherited
from parapivot.analysis.judging.bleu import DEFAULT_ORDER, sentence_bleu, tokenise
from parapivot.analysis.ranking.acceptance import accepted_share, decisions_by_group
from parapivot.analysis.sources import source_of
from parapivot.analysis.statistics.bootstrap import mean_intervals
from parapivot.basics.arrays import Indices, Scores, in_parts
from parapivot.basics.records import Route, Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.analysis.scores import save_bleu, stored_bleu
from parapivot.text.families import family_of

Grouping = Literal["pivot", "engines", "route", "family", "source", "label"]
_ROWS_AT_ONCE = 100_000
ROUTE_KEYS: dict[str, Callable[[Route], str]] = {
    "pivot": lambda route: route.pivot,
    "engines": lambda route: f"{route.forward_engine}:{route.back_engine}",
    "route": str,
    "family": lambda route: family_of(route.pivot),
    "source": lambda route: source_of(route).name,
}


def score_bleu(data: Dataset, order: int = DEFAULT_ORDER) -> Scores:
    """Scores each paraphrase against its utterance. Scores at the default order are stored for SQL."""
    scores = np.full(len(data), np.nan)
    if order == DEFAULT_ORDER:
        for rows, [values] in stored_bleu(data):
            scores[rows] = values
    missing = np.flatnonzero(np.isnan(scores))
    for rows in in_parts(missing, _ROWS_AT_ONCE):
        text_ids, positions = np.unique([data.paraphrase_id[rows], data.source_id[rows]], return_inverse=True)
        positions = positions.reshape(2, -1)
        pairs, pair_of = np.unique(positions[0] * len(text_ids) + positions[1], return_inverse=True)
        tokens = tokenise(map(data.fetch(text_ids).__getitem__, text_ids.tolist()))
        scores[rows] = sentence_bleu(tokens, *np.divmod(pairs, len(text_ids)), order)[pair_of]
    if order == DEFAULT_ORDER:
        save_bleu(data, missing, scores[missing])
    return scores


def group_rows(data: Dataset, rows: Indices, by: Grouping) -> tuple[list[str], Indices, Indices]:
    """Returns the groups' names, and matching arrays of rows and of groups. A row counts under each of its labels."""
    if by == "label":
        labels = [data.utterances[position].labels or ("",) for position in data.utterance[rows].tolist()]
        names = sorted({label for each in labels for label in each})
        index = {name: position for position, name in enumerate(names)}
        groups = np.array([index[label] for each in labels for label in each], np.int64)
        return names, np.repeat(rows, list(map(len, labels))), groups
    keys, routes = np.array(list(map(ROUTE_KEYS[by], data.routes))), data.route[rows]
    present = np.unique(keys[np.unique(routes)])
    return present.tolist(), rows, np.searchsorted(present, keys)[routes]


def _rows_to_score(data: Dataset, by: Grouping) -> tuple[list[Row], Indices, Indices]:
    """Returns the start of the table, and matching arrays of rows and of their places in it.

    A group is scored by its comparable paraphrases. Only one that holds no paraphrases is scored by its other rows.
    Another store's export holds only the best rows of a route, so those would flatter it.
    """
    names, rows, groups = group_rows(data, np.flatnonzero(data.ids > 0), by)
    is_paraphrase = np.array([source_of(route).keeps_meaning for route in data.routes])[data.route[rows]]
    is_comparable = np.zeros(len(data), bool)
    is_comparable[data.comparable] = True
    stored, paraphrases = (np.bincount(each, minlength=len(names)).tolist() for each in (groups, groups[is_paraphrase]))
    is_scored = np.where(is_paraphrase, is_comparable[rows], np.array(paraphrases)[groups] == 0)
    is_scored &= ~is_inherited(data)[rows]
    present = np.flatnonzero(np.bincount(groups[is_scored]))
    table = [{by: names[at], "stored": stored[at], "keeps_meaning": bool(paraphrases[at])} for at in present.tolist()]
    return table, rows[is_scored], present.searchsorted(groups[is_scored])


def rank(
    data: Dataset, checked: Checked | None, by: Grouping = "pivot", order: int = DEFAULT_ORDER, seed: int = 0
) -> list[Row]:
    """Returns a row for each group, lowest BLEU first, with 95% intervals over utterances.

    BLEU says little about rows that need only keep their label, so groups of those come last.
    """
    if not data.ids.any():
        return []
    table, rows, groups = _rows_to_score(data, by)
    if not table:
        return []
    columns = {"bleu": score_bleu(data, order), "copies": (data.source_id == data.paraphrase_id).astype(np.float64)}
    if checked:
        columns |= {
            "meaning": checked.meaning,
            "change": checked.change,
            "passed": checked.passes,
            "quality": checked.quality,
        }
    counts = np.bincount(groups)
    for row, count in zip(table, counts.tolist(), strict=True):
        if by in ("engines", "route"):
            parts = row[by].split(":")
            row |= {"forward_engine": parts[0], "back_engine": parts[-1]} | (
                {"pivot": parts[1]} if by == "route" else {}
            )
        row["count"] = count
    for column, values in columns.items():
        known = not np.isnan(values[rows]).any()
        for row, mean in zip(table, (np.bincount(groups, values[rows]) / counts).tolist(), strict=True):
            row[column] = mean if known else None
        if column in ("bleu", "quality") and known:
            intervals = mean_intervals(values[rows], groups, data.utterance[rows], seed)
            for row, (low, high) in zip(table, intervals, strict=True):
                row |= {f"{column}_low": low, f"{column}_high": high}
    _add_acceptance(data, by, table)
    return sorted(table, key=lambda row: (not row["keeps_meaning"], row["bleu"]))


def _add_acceptance(data: Dataset, by: Grouping, table: list[Row]) -> None:
    def groups_of(row: int) -> Sequence[str]:
        return (
            data.utterances[data.utterance[row]].labels or [""]
            if by == "label"
            else [ROUTE_KEYS[by](data.routes[data.route[row]])]
        )

    decisions = read_decisions(data.store, data.corpus)
    if places := decisions and decisions_by_group(data, decisions, groups_of):
        for row in table:
            row |= accepted_share(decisions[place] for place in places.get(row[by], ()))


def by_quality(table: list[Row]) -> list[Row]:
    return sorted(table, key=lambda row: (not row["keeps_meaning"], -(row["quality"] or 0), -(row["meaning"] or 0)))
