"""Ranking pivots, engines, routes, families or labels."""

from dataclasses import dataclass
from typing import Any

from parapivot.analysis.judging.bleu import signature
from parapivot.analysis.ranking import table as ranking
from parapivot.analysis.statistics.bootstrap import RESAMPLES
from parapivot.basics.errors import InputError
from parapivot.basics.records import Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.workflows.command_options import RankOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.datasets import check_dataset, open_dataset, warn_if_unfinished


@dataclass(frozen=True)
class Ranking:
    rows: list[Row]
    corpus: str
    # The paraphrases that were scored, and those that an unfinished crawl has yet to make.
    count: int
    left: int
    settings: dict[str, Any]
    checks_not_run: list[str] | None


def say_if_sampled(data: Dataset) -> None:
    if data.sample is not None:
        log.info(f"Routes are compared on the random sample of {len(data.sample):,} utterances that took them all.")


def rank(context: Context, options: RankOptions) -> Ranking:
    by, sort, order, seed = options.by, options.sort, options.order, options.seed
    checking = options if options.meaning else None
    if sort == "quality" and not checking:
        raise InputError("Quality needs meaning. Leave out --no-meaning.")
    data = open_dataset(context, options, how=checking)
    left = warn_if_unfinished(data)
    say_if_sampled(data)
    checked = check_dataset(context, data, checking) if checking else None
    rows = ranking.rank(data, checked, by, order, seed)
    model = checked.embedder.encoder.identity if checked and checked.embedder else None
    settings = {"bleu": signature(order), "order": order, "seed": seed, "resamples": RESAMPLES, "embeddings": model}
    rows = ranking.by_quality(rows) if sort == "quality" else rows
    return Ranking(rows, data.corpus.name, len(data.comparable), left, settings, checked.not_run if checked else None)
