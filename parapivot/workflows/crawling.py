"""Seeing a crawl through: which routes, consent to spend, and how it went."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from parapivot.analysis.sources import source_of
from parapivot.basics.errors import InputError
from parapivot.basics.limits import NANODOLLARS, dollars
from parapivot.basics.records import FREE, ONE_HOP, WRITTEN, Route
from parapivot.crawler.background import run_async
from parapivot.crawler.crawling import Crawl, Interrupted, Plan, Summary, check_engines, plan_crawl
from parapivot.crawler.routing import Choice, connect_engines, possible_orders
from parapivot.store.briefs import has_thin_labels
from parapivot.store.corpora import Corpus
from parapivot.store.progress import measure_progress
from parapivot.store.requests import Order, Request, forget_requests, list_requests
from parapivot.store.settings import idle_sources, save_doubted, save_setting
from parapivot.text.amounts import duration, plural
from parapivot.text.briefs import FULL_LABEL
from parapivot.text.languages import parse_pivot
from parapivot.workflows.command_options import CrawlOptions, ForgetOptions, PlanOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Choosing, Crawling, Ordering, Pairing, Routes, listed

# Most of what a small translator returns is a copy, or junk.
_CANDIDATES_PER_KEPT, _MOST_FREE_CANDIDATES = 6, 8


def as_choice(routes: Routes, with_test: bool = False) -> Choice:
    same_engine = isinstance(routes, Pairing) and routes.same_engine
    candidates = routes.candidates if isinstance(routes, Ordering) else None
    named = listed(routes.engine), listed(routes.pivot), listed(routes.route)
    return Choice(*named, same_engine, with_test, candidates, without=set(map(parse_pivot, listed(routes.without))))


def free_sources(how: Routes) -> list[str]:
    """Those that `run` uses: all of them, unless some are named."""
    choice = as_choice(how)
    return sorted((choice.named_pivots.intersection(FREE) or set(FREE)).difference(choice.without))


def use_free_sources(context: Context, corpus: Corpus, sources: Iterable[str]) -> None:
    with context.store.writing() as connection:
        save_setting(connection, corpus, "free_sources", sorted(sources))


def _switch_free_sources(context: Context, how: ForgetOptions, on: bool) -> None:
    if named := as_choice(how).named_pivots.intersection(FREE):
        corpus = context.corpus(how.corpus)
        with context.store.reading() as connection:
            in_use = set(FREE) - idle_sources(connection, corpus)
        use_free_sources(context, corpus, in_use | named if on else in_use - named)
        log.info(f"Exports {'now' if on else 'no longer'} hold the rows of: {', '.join(sorted(named))}.")


def _asked(context: Context, corpus: str | None) -> list[Request]:
    chosen = context.corpus(corpus) if corpus else None
    with context.store.open().reading() as connection:
        return list_requests(connection, chosen)


def _matching(asked: Sequence[Request], choice: Choice) -> list[Request]:
    if matching := [request for request in asked if choice.covers(request.route)]:
        return matching
    raise InputError("No route that was asked for matches. `parapivot status` lists them.")


def _worth_ordering(choice: Choice, orders: list[Order], is_thin: bool) -> list[Order]:
    """No model is fetched to write examples that no label needs."""
    if is_thin:
        return orders
    if WRITTEN in choice.named_pivots:
        log.warning(f"No examples are written: only a label with fewer than {FULL_LABEL} gets them, and there is none.")
    return [order for order in orders if order.route.pivot != WRITTEN]


def _orders(context: Context, how: PlanOptions) -> Sequence[Order]:
    """With no engine, pivot or route, those that were asked for before."""
    corpus, with_test, retrying = how.corpus, how.with_test, how.retry_failed
    choice, asked = as_choice(how, with_test), _asked(context, corpus)
    if choice or not asked:
        if choice.is_free and not choice.named_pivots:
            raise InputError("--engine none crawls nothing. Use it with `run`, or name --pivot values,name.")
        chosen = context.corpus(corpus)
        orders = choice.orders(context.registry, chosen)
        if all(order.route.pivot != WRITTEN for order in orders):
            return orders  # Counting the labels would read the whole corpus.
        with context.store.reading() as connection:
            return _worth_ordering(choice, orders, has_thin_labels(connection, chosen))
    if not retrying and any(each.only_picked for each in asked):
        log.info("`crawl` sends every utterance along every route. Repeat `run` to send only those that need more.")
    return [
        Order(
            each.corpus,
            each.route,
            each.with_test or with_test,
            choice.candidates_for(context.registry, each.route) if how.candidates else each.candidates,
            each.only_picked and retrying,
        )
        for each in _matching(asked, choice)
    ]


def plan(context: Context, options: PlanOptions) -> Plan:
    """Sends and stores nothing."""
    planned = plan_crawl(context.store, context.registry, _orders(context, options), options.retry_failed)
    log_plan(planned)
    return planned


def crawl(context: Context, options: CrawlOptions) -> Summary:
    orders = _orders(context, options)
    _switch_free_sources(context, options, on=True)
    with context.store.writing() as connection:
        for corpus in {order.corpus for order in orders if not (order.only_picked or options.retry_failed)}:
            save_doubted(connection, corpus, {})
    summary = carry_out(context, orders, options.max_cost, options.retry_failed)
    crawled = {(each.request.corpus.id, each.request.route) for each in summary.progress}
    with context.store.reading() as connection:
        others = [each for each in list_requests(connection) if (each.corpus.id, each.route) not in crawled]
        if left := sum(each.left for each in measure_progress(connection, others)):
            log.info(f"Routes asked for earlier lack {plural(left, 'paraphrase')}. `parapivot crawl` makes them.")
    return summary


def forget(context: Context, options: ForgetOptions, dry_run: bool = False) -> list[Request]:
    choice, asked = as_choice(options), _asked(context, options.corpus)
    is_free = choice.is_free and choice.named_pivots
    matching = [] if is_free else _matching(asked, choice)
    if not dry_run:
        with context.store.writing() as connection:
            forget_requests(connection, matching)
        _switch_free_sources(context, options, on=False)
    log.info(f"{'Would forget' if dry_run else 'Forgot'} {plural(len(matching), 'route')}. Paraphrases stay.")
    mixed = {
        str(each.route)
        for each in asked
        if replace(choice, engines=()).covers(each.route)
        and len({name for name, _ in each.legs} - set(choice.engines)) == 1
        and each.route.forward_engine != each.route.back_engine
    }
    if mixed:
        log.warning(f"Routes that also use another engine stay. To forget them: --route {','.join(sorted(mixed))}")
    return matching


def check_routes(
    context: Context, how: Crawling, corpus: Corpus, choosing: Choosing | None = None, is_thin: bool = False
) -> list[Order]:
    """The orders that can be carried out, found before anything is stored, with candidates enough for `choosing`.

    Examples are written only if some label `is_thin`.
    """
    registry, choice = context.registry, as_choice(how)
    wanted = choice.orders(registry, corpus)
    names_no_writer = not (choice.engines or choice.routes or choice.named_pivots.intersection(ONE_HOP))
    # Outside English, too many written examples have faults to add them unasked.
    if wanted and names_no_writer and is_thin and corpus.language == "en" and WRITTEN not in choice.without:
        wanted += Choice(pivots=[WRITTEN]).orders(registry, corpus)
        log.info(
            "The local chat model smollm also writes new examples for thin labels. Its first use downloads 3.4 GB. "
            "To do without it, give --without written."
        )
    orders, skipped = possible_orders(registry, _worth_ordering(choice, wanted, is_thin))
    run_async(connect_engines(registry, orders))
    orders, more_skipped = possible_orders(registry, orders)
    _log_skipped(skipped | more_skipped)
    paraphrasing = {order.route for order in orders if source_of(order.route).keeps_meaning}
    if not (choosing and paraphrasing):
        return orders
    enough = math.ceil(_CANDIDATES_PER_KEPT * choosing.per_utterance / len(paraphrasing))
    choice = replace(choice, free_candidates=min(max(enough, 1), _MOST_FREE_CANDIDATES))
    orders = [replace(order, candidates=choice.candidates_for(registry, order.route)) for order in orders]
    if (most := sum(order.candidates for order in orders if order.route in paraphrasing)) < choosing.per_utterance:
        log.warning(
            f"These routes give each utterance at most {plural(most, 'paraphrase')}, and not the "
            f"{choosing.per_utterance} of --per-utterance. More pivots or --candidates would give more."
        )
    return orders


def carry_out(context: Context, orders: Sequence[Order], max_cost: float | None, retry_failed: bool = False) -> Summary:
    store, registry = context.store, context.registry
    planned = check_engines(store, registry, plan_crawl(store, registry, orders, retry_failed))
    log_plan(planned)
    summary = follow(context, planned, agree_on_ceiling(context, planned, max_cost))
    log_summary(summary)
    return summary


def follow(context: Context, planned: Plan, ceiling: int) -> Summary:
    try:
        return Crawl(context.store, context.registry, planned, ceiling).run(context.progress)
    except Interrupted as interruption:
        log_summary(interruption.summary)
        raise


def agree_on_ceiling(context: Context, planned: Plan, max_cost: float | None, likely: int | None = None) -> int:
    """With a `likely` cost in nanodollars, the plan is the most that may be sent."""
    for each in planned.estimates:
        if each.hops:
            cost = f", about {dollars(each.nanodollars)}" if each.nanodollars else ""
            time = f", in about {duration(each.seconds)}" if each.seconds and each.seconds >= 10 else ""
            amount = "about" if likely is None else "up to"
            log.info(f"{each.engine}: {amount} {plural(each.hops, 'hop')} to make{cost}{time}.")
    if likely is not None and likely < planned.nanodollars:
        log.info(
            f"The likely cost is {dollars(likely)}, and {dollars(planned.nanodollars)} if every utterance needs every "
            "route. The first is a guess from how soon `run` stopped on another corpus, and not from your texts."
        )
    if max_cost is not None:
        return round(max_cost * NANODOLLARS)
    if not planned.nanodollars:
        return planned.spent
    cost, spent = dollars(planned.nanodollars if likely is None else likely), dollars(planned.spent)
    most = "" if likely in (None, planned.nanodollars) else f", and up to {dollars(planned.nanodollars)}"
    context.require_consent(
        f"Spend about {cost}, and at most {dollars(planned.suggested_ceiling - planned.spent)}?",
        f"This would cost about {cost}{most}. Allow it with --max-cost, a ceiling in US dollars on the store's total "
        f"spend ({spent} so far).",
    )
    return planned.suggested_ceiling


def log_plan(planned: Plan) -> None:
    for notice in planned.notices:
        log.info(notice)
    _log_skipped(planned.skipped)


def _log_skipped(skipped: dict[Route, str]) -> None:
    for route, reason in skipped.items():
        log.info(f"Skipping {route}: {reason}.")


def log_summary(summary: Summary) -> None:
    for lane in summary.lanes:
        retries = ", ".join(f"{count:,} {cause}" for cause, count in lane.retries.items())
        log.info(
            f"{lane.engine}: {plural(lane.translated, 'hop')} translated.{f' Retried: {retries}.' if retries else ''}"
        )
    hops = Counter[tuple[str, str]]()
    for failure in summary.failures:
        hops[failure.engine, failure.cause] += failure.hops
    examples = {(failure.engine, failure.cause): failure.example for failure in summary.failures}
    for (engine, cause), count in hops.items():
        log.info(f"{engine}: {plural(count, 'hop')} failed: {cause} ({examples[engine, cause]}).")
    are_paraphrases = all(source_of(each.request.route).keeps_meaning for each in summary.progress)
    total = plural(summary.done + summary.failed + summary.left, "paraphrase" if are_paraphrases else "new text")
    log.info(
        f"{summary.done:,} of {total} are stored." + f" Spent so far: {dollars(summary.spent)}." * bool(summary.spent)
    )
