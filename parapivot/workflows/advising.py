"""Trying routes on a pilot, to find the few that are worth paying for."""

import math
from dataclasses import dataclass, replace

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.ranking import advice
from parapivot.analysis.ranking.places import shares_places
from parapivot.analysis.sources import SOURCES
from parapivot.basics.errors import InputError, UnfinishedCrawl
from parapivot.basics.limits import NANODOLLARS
from parapivot.basics.records import DIRECT, Row
from parapivot.crawler.crawling import plan_crawl
from parapivot.crawler.routing import Choice
from parapivot.store.analysis.dataset import Dataset, load_dataset
from parapivot.store.analysis.findings import Finding
from parapivot.store.corpora import Corpus
from parapivot.store.requests import list_requests
from parapivot.text.glossary import Glossary
from parapivot.workflows.augmenting import crawled_aside
from parapivot.workflows.command_options import AdviseOptions
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import as_choice
from parapivot.workflows.datasets import check_dataset, current_dataset, prepare_choice, warn_if_unfinished
from parapivot.workflows.options import Judging
from parapivot.workflows.suggestions import command_line, ordering
from parapivot.workflows.word_lists import open_glossary


@dataclass(frozen=True)
class Advice:
    # A row for each step, with all the routes up to it and their cost in US dollars for the whole corpus.
    rows: list[Row]
    pilot: int
    seed: int
    # This command crawls the recommended routes.
    command: str | None


def advise(context: Context, options: AdviseOptions) -> Advice:
    choice = as_choice(options)
    if apart := sorted(choice.named_pivots & {source.pivot for source in SOURCES if source.places}):
        raise InputError(
            f"`advise` compares routes that paraphrase, and a pilot says nothing of {' or '.join(apart)}. "
            "To see what those rows gain, use: parapivot experiment"
        )
    whole = current_dataset(context, context.corpus(options.corpus), options, shares_places)
    sample = advice.choose_pilot(whole.utterances, options.pilot, options.seed)
    if not sample:
        raise InputError(f"The corpus {whole.corpus.name} has no training texts to try.")
    if choice or not len(whole):
        options = options if choice else replace(options, route=_routes_to_try(context, whole.corpus) or None)
        utterances = [whole.utterances[position] for position in sample]
        glossary = open_glossary(options.glossary) or Glossary(whole.glossary())
        with crawled_aside(context, utterances, whole.corpus.language, options, options, glossary) as (
            data,
            unfinished,
        ):
            if unfinished:
                raise UnfinishedCrawl(f"The pilot is unfinished. {unfinished}")
            checked = prepare_choice(context, data, options)
            steps = advice.advise(_with_free_rows(checked, whole, sample, context, options), options.by)
    else:
        warn_if_unfinished(whole)
        if whole.sample is not None:  # Only these took every route.
            sample = [position for position, key in enumerate(whole.utterance_ids) if key in whole.sample]
        data = load_dataset(whole.store, whole.corpus, shares_places, [whole.utterance_ids[each] for each in sample])
        steps = advice.advise(prepare_choice(context, data, options), options.by)
    rows = [{options.by: step.name} | _describe(context, step, whole.corpus, options.candidates) for step in steps]
    return Advice(
        rows, len(sample), options.seed, next((row["command"] for row in reversed(rows) if row["recommended"]), None)
    )


def _routes_to_try(context: Context, corpus: Corpus) -> list[str]:
    """Those that the corpus has asked for. An engine that has only written examples is tried at rewording."""
    with context.store.reading() as connection:
        asked = [each.route for each in list_requests(connection, corpus)]
    return [str(each if shares_places(each) else each._replace(pivot=DIRECT)) for each in asked]


def _with_free_rows(pilot: Checked, whole: Dataset, sample: list[int], context: Context, judging: Judging) -> Checked:
    """What the corpus gets without an engine need not be bought."""
    if all(route.is_crawled for route in whole.routes):
        return pilot
    stored = check_dataset(context, whole.only(sample), judging)
    data, found = stored.data, {}
    for index, route in enumerate(data.routes):
        if not route.is_crawled:
            rows = np.flatnonzero(data.route == index)
            columns = np.searchsorted(sample, data.utterance[rows]), data.paraphrase_id[rows], stored.confidence[rows]
            positions, ids, scores = (column.tolist() for column in columns)
            found[route] = list(map(Finding, positions, ids, data.read(rows), scores, stored.reasons[rows]))
    return pilot.with_findings(found)


def _describe(context: Context, step: advice.Step, corpus: Corpus, candidates: int | None) -> Row:
    crawled, registry = [route for route in step.routes if route.is_crawled], context.registry
    routes = list(map(str, crawled))
    facts = {"routes": list(map(str, step.routes)), "share": step.share, "cost": 0.0, "recommended": step.recommended}
    if not routes:
        return facts | {"command": command_line(context, corpus, "experiment", "--engine", "none")}
    words = ["crawl", *(["--config", str(context.config)] if context.config else []), *ordering(crawled)]
    words += ["--candidates", str(candidates)] if candidates else []
    try:
        plan = plan_crawl(
            context.store, registry, Choice(routes=routes, candidates=candidates).orders(registry, corpus)
        )
    except InputError:  # Imported paraphrases may name engines that are not set up here.
        cost = None
    else:
        cost = plan.nanodollars / NANODOLLARS
        words += ["--max-cost", f"{math.ceil(100 * plan.suggested_ceiling / NANODOLLARS) / 100:.2f}"] if cost else []
    return facts | {"cost": cost, "command": command_line(context, corpus, *words)}
