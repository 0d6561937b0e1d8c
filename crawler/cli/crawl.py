"""`crawl`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from crawler.cli import options as o
from crawler.cli.output import duration, plural, print_json, print_result, print_table, say
from crawler.errors import InputError

if TYPE_CHECKING:
    from crawler.crawling import Plan
    from crawler.store.progress import Progress


def crawl(
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    same_engine: o.SameEngine = False,
    with_test: o.WithTest = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the work and its cost; send and store nothing.")] = False,
    max_cost: o.MaxCost = None,
    retry_failed: Annotated[bool, Option("--retry-failed", help="Try failed hops again.")] = False,
    forget: Annotated[bool, Option("--forget", help="Stop asking for the matching routes.")] = False,
    corpus: o.CorpusName = None,
    config: o.Config = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Translate every missing hop.

    With no engine, pivot or route, it goes on with what was asked before.

    Example: parapivot crawl --engine google,microsoft --pivot de,hu,zh --max-cost 25
    """
    from dataclasses import asdict, replace

    from crawler.cli.supervise import carry_out, conclude
    from crawler.crawling import plan_crawl
    from crawler.engines.registry import Registry
    from crawler.limits import NANODOLLARS
    from crawler.routing import Choice
    from crawler.store.corpora import choose_corpus
    from crawler.store.database import Store
    from crawler.store.progress import measure_progress
    from crawler.store.requests import Order, forget_requests, list_requests

    choice = Choice(o.listed(engine), o.listed(pivot), o.listed(route), same_engine, with_test)
    with Store(db) as store:
        with store.open().reading() as connection:
            asked = list_requests(connection, choose_corpus(connection, corpus) if corpus else None)
            is_new = not forget and bool(choice or not asked)
            chosen = choose_corpus(connection, corpus) if is_new else None
        matching = [] if chosen else [request for request in asked if choice.covers(request.route)]
        if not chosen and not matching:
            raise InputError("No route that was asked for matches. `parapivot status` lists them.")
        if forget:
            if not dry_run:
                with store.writing() as connection:
                    forget_requests(connection, matching)
            print_result(as_json, [{"corpus": each.corpus.name, "route": str(each.route)} for each in matching])
            return say(f"{'Would forget' if dry_run else 'Forgot'} {plural(len(matching), 'route')}. Paraphrases stay.")
        registry = Registry(config)
        orders: Sequence[Order] = (
            choice.orders(registry, chosen)
            if chosen
            else [replace(request, with_test=request.with_test or with_test) for request in matching]
        )
        if dry_run:
            return _show_plan(plan_crawl(store, registry, orders, retry_failed), as_json)
        summary = carry_out(store, registry, orders, max_cost, retry_failed)
        crawled = {(each.request.corpus.id, each.request.route) for each in summary.progress}
        with store.reading() as connection:
            others = [each for each in list_requests(connection) if (each.corpus.id, each.route) not in crawled]
            left_elsewhere = sum(each.left for each in measure_progress(connection, others))
    unfinished = conclude(summary)
    if left_elsewhere:
        say(f"Routes asked for earlier lack {plural(left_elsewhere, 'paraphrase')}. A bare `crawl` goes on with all.")
    if as_json:
        print_json(
            map(progress_row, summary.progress),
            engines=[vars(lane) for lane in summary.lanes],
            failures=[asdict(failure) for failure in summary.failures],
            spent=summary.spent / NANODOLLARS,
        )
    if unfinished:
        say(unfinished)
        raise Exit(1)
    return None


def progress_row(progress: "Progress") -> dict[str, Any]:
    counts = {
        "done": progress.done,
        "failed": progress.failed,
        "left": progress.left,
        "total": progress.total,
    }
    return {"corpus": progress.request.corpus.name, **progress.request.route._asdict(), **counts}


def _show_plan(plan: "Plan", as_json: bool) -> None:
    from crawler.cli.supervise import describe_plan
    from crawler.limits import NANODOLLARS, dollars

    describe_plan(plan)
    rows: list[dict[str, Any]] = [
        {
            "engine": each.engine,
            "hops": each.hops,
            "estimated_hops": each.estimated_hops,
            "characters": each.characters,
            "cost": each.nanodollars / NANODOLLARS,
            "seconds": each.seconds,
        }
        for each in plan.estimates
    ]
    if as_json:
        print_json(rows, routes=len(plan.orders), cost=plan.nanodollars / NANODOLLARS, spent=plan.spent / NANODOLLARS)
    else:
        for row, each in zip(rows, plan.estimates, strict=True):
            seconds = row.pop("seconds")
            row |= {
                "cost": dollars(each.nanodollars),
                "time": "this machine's" if seconds is None else duration(seconds),
            }
        print_table(rows)
    say(f"{plural(len(plan.orders), 'route')}: about {dollars(plan.nanodollars)}. Spent so far: {dollars(plan.spent)}.")
    say(
        "Return hops are an estimate: pivot texts that do not exist yet are taken to be all different, and as "
        "long as their sources. Times follow from the rate limits. Nothing was sent or stored."
    )
