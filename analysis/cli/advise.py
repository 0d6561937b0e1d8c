"""`advise`."""

import math
import shlex
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from analysis.cli import shared
from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_table, say, visible
from crawler.errors import InputError, ParapivotError

if TYPE_CHECKING:
    from analysis.advice import Step
    from analysis.dataset import Dataset
    from crawler.engines.registry import Registry


def advise(
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    same_engine: o.SameEngine = False,
    pilot: Annotated[int, Option(min=5, max=5000, metavar="N", help="How many utterances to try.")] = 100,
    by: Annotated[Literal["route", "pivot"], Option(help="Choose single routes, or whole pivots.")] = "route",
    max_cost: o.MaxCost = None,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    corpus: o.CorpusName = None,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Crawl a small pilot, and recommend the few routes worth paying for.

    With no engine, pivot or route, it judges by the paraphrases that the corpus already has.

    Example: parapivot advise --engine google --pivot pt,fr,de,he,ru,ar,fi,zh,hu --max-cost 3
    """
    from analysis import advice
    from analysis.dataset import load_dataset
    from crawler.cli.supervise import crawl_aside
    from crawler.engines.registry import Registry
    from crawler.limits import NANODOLLARS, dollars
    from crawler.routing import Choice

    registry, choice = Registry(config), Choice(o.listed(engine), o.listed(pivot), o.listed(route), same_engine)
    with shared.opened_dataset(db, corpus, needs_paraphrases=False) as whole:
        sample = advice.choose_pilot(whole.utterances, pilot, seed)
        if not sample:
            raise InputError(f"The corpus {whole.corpus.name} has no training texts to try.")
        if choice or not len(whole):
            utterances = [whole.utterances[position] for position in sample]
            aside, routes, unfinished = crawl_aside(
                whole.store, registry, choice, utterances, whole.corpus.language, max_cost
            )
            if unfinished:
                raise ParapivotError(f"The pilot is unfinished. {unfinished}")
            data = load_dataset(whole.store, aside, routes.__contains__)
        else:
            shared.warn_if_unfinished(whole, None)
            data = load_dataset(whole.store, whole.corpus, utterance_ids=[whole.utterance_ids[each] for each in sample])
        steps = advice.advise(shared.judge_with_progress(data, embedding_model), by)
        places = [
            *(["--db", db] if db != o.DEFAULT_DB and whole.store.path else []),
            *(["--config", str(config)] if config else []),
        ]
        rows: list[dict[str, Any]] = [{by: step.name} | _describe(step, whole, registry, places) for step in steps]
    best = next((row for row in reversed(rows) if row["recommended"]), None)
    if as_json:
        return print_json(rows, pilot=len(sample), seed=seed, command=best and best["command"])
    print_table(
        [
            {
                f"adding {by}": row[by],
                "share of new wording": row["share"],
                "cost so far": "unknown" if row["cost"] is None else dollars(row["cost"] * NANODOLLARS),
                "recommended": row["recommended"],
            }
            for row in rows
        ]
    )
    say(f"From {plural(len(sample), 'utterance')}, seed {seed}. Costs are for the whole corpus, net of what is stored.")
    say("New wording is a stand-in for usefulness: test what you buy with `parapivot experiment`.")
    print(visible(best["command"]) if best else "No route gave a paraphrase that passes the checks.")


def _describe(step: "Step", whole: "Dataset", registry: "Registry", places: list[str]) -> dict[str, Any]:
    from crawler.crawling import plan_crawl
    from crawler.limits import NANODOLLARS
    from crawler.store.requests import Order

    routes = list(map(str, step.routes))
    command = ["parapivot", "crawl", "--corpus", whole.corpus.name, *places, "--route", ",".join(routes)]
    try:
        plan = plan_crawl(whole.store, registry, [Order(whole.corpus, route) for route in step.routes])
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
