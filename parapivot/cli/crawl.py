"""`crawl`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from parapivot.basics.limits import NANODOLLARS, dollars
from parapivot.cli import options as o
from parapivot.cli.output import print_json, print_result, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import duration, plural
from parapivot.workflows.command_options import CrawlOptions
from parapivot.workflows.options import DEFAULT_DB

if TYPE_CHECKING:
    from parapivot.crawler.crawling import Plan


def crawl(
    options: CrawlOptions,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the work and its cost without sending or storing anything.")
    ] = False,
    forget: Annotated[
        bool, Option("--forget", help="Drop the matching routes from later crawls. What they made is kept.")
    ] = False,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase the corpus along the given routes, translating only what is not stored yet.

    With no engine, pivot or route, it goes on with what was asked before.

    Example: parapivot crawl --engine google,microsoft --pivot de,hu,zh --max-cost 25
    """
    from parapivot.crawler.crawling import Interrupted
    from parapivot.workflows import crawling
    from parapivot.workflows.inspecting import progress_row

    with opened(db, config) as context:
        if forget:
            forgotten = crawling.forget(context, options, dry_run)
            return print_result(as_json, [{"corpus": each.corpus.name, "route": str(each.route)} for each in forgotten])
        if dry_run:
            return _print_plan(crawling.plan(context, options), as_json)
        try:
            summary = crawling.crawl(context, options)
        except Interrupted as interruption:
            summary = interruption.summary
    if as_json:
        print_json(
            map(progress_row, summary.progress),
            engines=[vars(lane) for lane in summary.lanes],
            failures=[asdict(failure) for failure in summary.failures],
            spent=summary.spent / NANODOLLARS,
        )
    end_if_unfinished(summary.unfinished)


def end_if_unfinished(what_is_left: str | None) -> None:
    if what_is_left:
        say(what_is_left)
        raise Exit(1)


def _print_plan(plan: "Plan", as_json: bool) -> None:
    rows = []
    for each in plan.estimates:
        counts = {name: getattr(each, name) for name in ("engine", "hops", "estimated_hops", "characters")}
        time = "depends on this machine" if each.seconds is None else duration(each.seconds)
        as_numbers = {"cost": each.nanodollars / NANODOLLARS, "seconds": each.seconds}
        rows.append(counts | (as_numbers if as_json else {"cost": dollars(each.nanodollars), "time": time}))
    print_result(as_json, rows, routes=len(plan.orders), cost=plan.cost, spent=plan.spent / NANODOLLARS)
    say(f"{plural(len(plan.orders), 'route')}: about {dollars(plan.nanodollars)}. Spent so far: {dollars(plan.spent)}.")
    say(
        "Return hops are an estimate: pivot texts that do not exist yet are taken to be all different, and as "
        "long as their sources. Times follow from the rate limits. Nothing was sent or stored."
    )
