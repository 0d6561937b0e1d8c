"""The kinds of place that paraphrases come from."""

from parapivot.analysis.store.dataset import OWN_PHRASES, PHRASES
from parapivot.crawler.records import DIRECT, FOUND, OWN, Route

_BY_PIVOT = {DIRECT: "direct rewordings", FOUND: "found texts", OWN: "your own"}


def source_of(route: Route) -> str:
    if route.forward_engine in (PHRASES, OWN_PHRASES):
        return "phrase rewrites"
    return _BY_PIVOT.get(route.pivot, "round trips")
