"""Which pivot gave the best paraphrases, if any clearly did."""

from collections.abc import Sequence

from parapivot.analysis.ranking.table import ROUTE_KEYS, by_quality
from parapivot.analysis.report.rows import pivot_name
from parapivot.analysis.sources import source_of
from parapivot.basics.records import NO_ENGINE, Route, Row
from parapivot.text.listing import in_words

_MOST_NAMED = 5


def _paraphrasing(table: list[Row], by: str, routes: Sequence[Route]) -> list[Row]:
    """Likeness to the utterance says nothing about rows that need only keep its label, or that a person wrote."""
    others = {
        ROUTE_KEYS[by](route)
        for route in routes
        if not source_of(route).keeps_meaning or route.forward_engine == NO_ENGINE
    }
    return [row for row in table if row[by] not in others]


def best_first(pivots: list[Row], routes: Sequence[Route]) -> list[Row]:
    """Each row also gets its pivot's plain `name`."""
    names = {route.pivot: pivot_name(route) for route in routes}
    by_passing = sorted(_paraphrasing(pivots, "pivot", routes), key=lambda row: -row["passed"])
    return [row | {"name": names[row["pivot"]]} for row in by_quality(by_passing)]


def comparable_pairs(pairs: list[Row], routes: Sequence[Route]) -> list[Row]:
    return _paraphrasing(pairs, "engines", routes)


def name_the_best(pivots: list[Row]) -> str:
    """The best comes first. Two pivots differ only if their intervals do not overlap, as the plot shows them."""
    best, *others = pivots
    if not others:
        return f"There is only one, {best['name']}, so there is nothing to compare."
    if best["quality"] is None:
        return (
            "They cannot be told apart, since no embedding model knows this language. Name one with --embedding-model."
        )
    if any(row["quality_low"] is None for row in pivots):
        return "They cannot be told apart on so few utterances."
    close = [row["name"] for row in others if row["quality_high"] >= best["quality_low"]]
    if not close:
        return f"The best is {best['name']}."
    if len(close) == len(others):
        return f"They cannot be told apart. The lead of {best['name']} may be chance."
    rivals = in_words(close) if len(close) <= _MOST_NAMED else f"{len(close)} others"
    behind = len(others) - len(close)
    return (
        f"The highest score is that of {best['name']}, but it cannot be told apart from {rivals}. "
        f"The other {'one is' if behind == 1 else f'{behind} are'} clearly worse."
    )
