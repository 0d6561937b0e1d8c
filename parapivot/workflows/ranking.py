"""Ranking pivots, engines, routes, families or labels."""

from dataclasses import dataclass
from typing import Any

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.choosing.inherited import is_inherited
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.judging.bleu import signature
from parapivot.analysis.ranking import table as ranking
from parapivot.analysis.ranking.yields import add_yields
from parapivot.analysis.sources.phrases import OWN_PHRASES, PHRASES
from parapivot.analysis.statistics.bootstrap import RESAMPLES
from parapivot.basics.about import only
from parapivot.basics.errors import InputError, ModelError
from parapivot.basics.records import Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.text.amounts import plural
from parapivot.workflows.command_options import RankOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.datasets import check_dataset, open_dataset, prepare_choice, warn_if_unfinished
from parapivot.workflows.options import Choosing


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
        log.info(
            f"Routes are scored on the random sample of {plural(len(data.sample), 'utterance')} that took them all."
        )


def rank(context: Context, options: RankOptions) -> Ranking:
    by, order, seed = options.by, options.order, options.seed
    if options.sort == "quality" and not options.meaning:
        raise InputError("Quality needs meaning. Leave out --no-meaning.")
    data = open_dataset(context, options, how=options if options.meaning else None)
    left = warn_if_unfinished(data)
    say_if_sampled(data)
    checked, selection = _choose(context, data, options) if options.meaning else (None, None)
    rows = ranking.rank(checked.data if checked else data, checked, by, order, seed)
    if unscored := int(is_inherited(data).sum()):
        log.info(f"Not scored, since an earlier export had picked them: {plural(unscored, 'row')} from your files.")
    if checked and selection:
        rows = with_yields(context, rows, checked, selection, by)
    model = checked.embedder.encoder.identity if checked and checked.embedder else None
    settings = {"bleu": signature(order), "order": order, "seed": seed, "resamples": RESAMPLES, "embeddings": model}
    rows = ranking.by_quality(rows) if options.sort == "quality" else rows
    return Ranking(rows, data.corpus.name, len(data.comparable), left, settings, checked.not_run if checked else None)


def _choose(context: Context, data: Dataset, options: RankOptions) -> tuple[Checked, Selection | None]:
    """The scores need no judge, so a machine that cannot get its model still gets them."""
    try:
        checked = prepare_choice(context, data, options)
    except ModelError as error:
        # This raises the error again if the embedding model was at fault.
        checked = check_dataset(context, data, options)
        log.warning(f"Kept rows are not counted, since the judge cannot run. {error.__cause__ or error}")
        return checked, None
    return checked, choose_for_export(checked, only(Choosing, options))


def with_yields(
    context: Context, table: list[Row], checked: Checked, selection: Selection, by: ranking.Grouping = "pivot"
) -> list[Row]:
    """Adds to a ranking the rows that the selection keeps, and their cost at the engines' present prices."""
    registry = context.registry

    def price(engine: str, characters: int, candidates: int) -> int | None:
        if engine in (PHRASES, OWN_PHRASES):
            return 0
        try:
            return registry[engine].expected_cost(1, characters, candidates)
        except InputError:  # Imported paraphrases may name engines that are not set up here.
            return None

    return add_yields(table, checked.data, selection, by, price) if table else table
