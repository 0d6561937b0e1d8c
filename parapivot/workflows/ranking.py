"""Ranking pivots, engines, routes, families or labels."""

from dataclasses import dataclass
from typing import Any, Literal

from parapivot.analysis import ranking
from parapivot.analysis.bleu import signature
from parapivot.analysis.bootstrap import RESAMPLES
from parapivot.crawler.errors import InputError
from parapivot.crawler.records import Row
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset, warn_if_unfinished
from parapivot.workflows.options import Judging, Subset


@dataclass(frozen=True)
class Ranking:
    rows: list[Row]
    corpus: str
    # The paraphrases that were scored, and those that an unfinished crawl has yet to make.
    count: int
    left: int
    settings: dict[str, Any]
    checks_not_run: list[str] | None


def rank(
    context: Context,
    subset: Subset,
    judging: Judging | None,
    by: ranking.Grouping,
    sort: Literal["bleu", "quality"],
    order: int,
    seed: int,
) -> Ranking:
    """Without `judging`, by BLEU alone."""
    if sort == "quality" and not judging:
        raise InputError("Quality needs meaning. Leave out --no-meaning.")
    data = open_dataset(context, subset)
    left = warn_if_unfinished(data)
    judged = judge_dataset(context, data, judging) if judging else None
    rows = ranking.rank(data, judged, by, order, seed)
    model = judged.embedder.encoder.identity if judged and judged.embedder else None
    settings = {"bleu": signature(order), "order": order, "seed": seed, "resamples": RESAMPLES, "embeddings": model}
    rows = ranking.by_quality(rows) if sort == "quality" else rows
    return Ranking(rows, data.corpus.name, len(data), left, settings, judged.not_run if judged else None)
