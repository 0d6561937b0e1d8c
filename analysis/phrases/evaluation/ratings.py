"""Phrase pairs that people have rated, and how well our figures follow them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.table import Candidate, PhraseTable
from parapivot.analysis.phrases.tokens import normalise
from parapivot.analysis.statistics.correlation import correlation_interval
from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.decoding import read_lines
from parapivot.files.formats.registry import extension, open_table
from parapivot.files.formats.tables.table import columns_named

_COLUMNS = (("phrase",), ("paraphrase",), ("rating", "mean", "score"))
_FEWEST_PAIRS = 3


class Rated(NamedTuple):
    phrase: str
    paraphrase: str
    rating: float


def read_ratings(path: Path) -> list[Rated]:
    """Columns named phrase, paraphrase and rating; or PPDB's layout of rating, [label], phrase and paraphrase."""
    first = [] if extension(path) == ".xlsx" else next(filter(str.strip, read_lines(path)), "").split("\t")
    if len(first) >= 4 and first[1].strip('" ').startswith("["):
        table, names = open_table(path, ReadOptions(header=False), ()), ["3", "4", "1"]
    else:
        table = open_table(path, ReadOptions(), _COLUMNS[1])
        names = [found[0] for each in _COLUMNS if (found := columns_named(table.columns, each))]
        if len(names) < len(_COLUMNS):
            raise InputError(f"{path} needs columns named phrase, paraphrase and rating.")
    rated = []
    for place, record in table.records():
        phrase, paraphrase, written = (str(record.get(name, "")) for name in names)
        try:
            rating = float(written.replace(",", "."))
        except ValueError:
            rating = math.nan
        if not math.isfinite(rating):
            raise InputError(f'{path}, {place}: the rating "{written[:40]}" is not a number.')
        rated.append(Rated(phrase, paraphrase, rating))
    return rated


def covered(table: PhraseTable, rated: Sequence[Rated]) -> list[tuple[Candidate, float]]:
    """The pairs that share a pivot phrase, each with the mean of its ratings."""
    queries = table.queries_as_typed({each.phrase for each in rated})
    ratings: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for phrase, paraphrase, rating in rated:
        if phrase in queries:
            for form in {table.tokeniser(paraphrase).lower(), normalise(paraphrase).lower()}:
                ratings[queries[phrase].phrase][form].append(rating)
    asked = list({query.phrase: query for _, query in sorted(queries.items())}.values())
    found = table.paraphrases(asked, among=[ratings[query.phrase] for query in asked])
    return [(each, float(np.mean(ratings[each.phrase][each.paraphrase]))) for own in found for each in own]


def correlate(table: PhraseTable, rater: PhraseRater, rated: Sequence[Rated], seed: int) -> list[dict[str, Any]]:
    """Spearman's correlation of each figure with the ratings, and its 95% interval."""
    pairs = covered(table, rated)
    if len({rating for _, rating in pairs}) < 2 or len(pairs) < _FEWEST_PAIRS:
        raise InputError(f"The mined phrases cover {len(pairs)} of the rated pairs: too few for a correlation.")
    candidates, ratings = [each for each, _ in pairs], np.array([rating for _, rating in pairs])
    figures = {"score": rater.score(candidates), "probability": np.array([each.probability for each in candidates])}
    rows = []
    for name, values in figures.items():
        spearman, low, high = correlation_interval(values, ratings, seed)
        rows.append({"figure": name, "spearman": spearman, "low": low, "high": high, "pairs": len(pairs)})
    return rows
