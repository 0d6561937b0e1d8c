"""Pivots, engines, routes, families or labels, ranked by their paraphrases' mean scores."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.judging.bleu import DEFAULT_ORDER, sentence_bleu, tokenise
from parapivot.analysis.ranking.acceptance import accepted_share, decisions_by_group
from parapivot.analysis.sources import source_of
from parapivot.analysis.statistics.bootstrap import mean_intervals
from parapivot.basics.arrays import Indices, Scores, in_parts
from parapivot.basics.records import Route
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
    """Each paraphrase against its utterance. Scores at the default order are stored for SQL."""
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


def _groups(data: Dataset, by: Grouping) -> tuple[list[str], Indices, Indices]:
    """The groups' names, and matching arrays of rows and of their groups. A row counts under each of its labels."""
    if by == "label":
        labels = [data.utterances[position].labels or ("",) for position in data.utterance[data.comparable].tolist()]
        rows = np.repeat(data.comparable, list(map(len, labels)))
        names = sorted({label for each in labels for label in each})
        index = {name: position for position, name in enumerate(names)}
        return names, rows, np.array([index[label] for each in labels for label in each])
    keys = np.array(list(map(ROUTE_KEYS[by], data.routes)))
    routes = data.route[data.comparable]
    present = np.unique(keys[np.unique(routes)])
    return present.tolist(), data.comparable, np.searchsorted(present, keys)[routes]


def rank(
    data: Dataset, checked: Checked | None, by: Grouping = "pivot", order: int = DEFAULT_ORDER, seed: int = 0
) -> list[dict[str, Any]]:
    """A row per group, lowest BLEU first, with 95% intervals over utterances."""
    if not len(data.comparable):
        return []
    names, rows, groups = _groups(data, by)
    columns = {"bleu": score_bleu(data, order), "copies": (data.source_id == data.paraphrase_id).astype(np.float64)}
    if checked:
        columns |= {
            "meaning": checked.meaning,
            "change": checked.change,
            "passed": checked.passes,
            "quality": checked.quality,
        }
    counts = np.bincount(groups)
    table: list[dict[str, Any]] = [{by: name} for name in names]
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
    return sorted(table, key=lambda row: row["bleu"])


def _add_acceptance(data: Dataset, by: Grouping, table: list[dict[str, Any]]) -> None:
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


def by_quality(table: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(table, key=lambda row: (-(row["quality"] or 0), -(row["meaning"] or 0)))
