"""Trying routes on a pilot, to find the few that are worth paying for."""

import math
import shlex
from dataclasses import dataclass
from typing import Literal

from parapivot.analysis import advice
from parapivot.analysis.store.dataset import load_dataset
from parapivot.crawler.crawling import plan_crawl
from parapivot.crawler.errors import InputError, UnfinishedCrawl
from parapivot.crawler.limits import NANODOLLARS
from parapivot.crawler.records import Row
from parapivot.crawler.routing import Choice
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.text.glossary import Glossary
from parapivot.workflows.augmenting import crawled_aside
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import as_choice
from parapivot.workflows.datasets import judge_dataset, open_dataset, warn_if_unfinished
from parapivot.workflows.options import DEFAULT_DB, Crawling, Judging, Subset
from parapivot.workflows.word_lists import open_glossary


@dataclass(frozen=True)
class Advice:
    # A row for each step, with all the routes up to it and their cost in US dollars for the whole corpus.
    rows: list[Row]
    pilot: int
    seed: int
    # Crawls the recommended routes.
    command: str | None


def advise(
    context: Context,
    corpus: str | None,
    crawling: Crawling,
    judging: Judging,
    pilot: int,
    by: Literal["route", "pivot"],
    seed: int,
) -> Advice:
    whole = open_dataset(context, Subset(corpus=corpus), needs_paraphrases=False)
    sample = advice.choose_pilot(whole.utterances, pilot, seed)
    if not sample:
        raise InputError(f"The corpus {whole.corpus.name} has no training texts to try.")
    if as_choice(crawling) or not len(whole):
        utterances = [whole.utterances[position] for position in sample]
        glossary = open_glossary(judging.glossary) or Glossary(whole.glossary())
        with crawled_aside(context, utterances, whole.corpus.language, crawling, glossary) as (data, unfinished):
            if unfinished:
                raise UnfinishedCrawl(f"The pilot is unfinished. {unfinished}")
            steps = advice.advise(judge_dataset(context, data, judging), by)
    else:
        warn_if_unfinished(whole)
        if whole.sample is not None:  # Only these took every route.
            sample = [position for position, key in enumerate(whole.utterance_ids) if key in whole.sample]
        data = load_dataset(whole.store, whole.corpus, utterance_ids=[whole.utterance_ids[each] for each in sample])
        steps = advice.advise(judge_dataset(context, data, judging), by)
    rows = [{by: step.name} | _describe(context, step, whole.corpus, crawling.candidates) for step in steps]
    return Advice(rows, len(sample), seed, next((row["command"] for row in reversed(rows) if row["recommended"]), None))


def _describe(context: Context, step: advice.Step, corpus: Corpus, candidates: int | None) -> Row:
    routes, store = list(map(str, step.routes)), context.store
    command = ["parapivot", "crawl", "--corpus", corpus.name]
    command += ["--db", store.name] if store.path and store.name != DEFAULT_DB else []
    command += ["--config", str(context.config)] if context.config else []
    command += ["--route", ",".join(routes)] + (["--candidates", str(candidates)] if candidates else [])
    registry = context.registry
    try:
        plan = plan_crawl(store, registry, Choice(routes=routes, candidates=candidates).orders(registry, corpus))
    except InputError:  # Imported paraphrases may name engines that are not set up here.
        cost = None
    else:
        cost = plan.nanodollars / NANODOLLARS
        command += ["--max-cost", f"{math.ceil(100 * plan.suggested_ceiling / NANODOLLARS) / 100:.2f}"] if cost else []
    return {
        "routes": routes,
        "share": step.share,
        "cost": cost,
        "recommended": step.recommended,
        "command": shlex.join(command),
    }
