"""Seeing a crawl through at a terminal: consent to spend, signals, progress and the closing words."""

import os
import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from crawler.cli.output import duration, plural, say
from crawler.crawling import Crawl, Plan, Summary, check_engines, plan_crawl, run_async
from crawler.engines.registry import Registry
from crawler.errors import InputError, ParapivotError
from crawler.limits import NANODOLLARS, dollars
from crawler.pool import LaneReport
from crawler.records import Route, Utterance
from crawler.routing import Choice, connect_engines, possible_orders
from crawler.store.corpora import Corpus
from crawler.store.database import Store
from crawler.store.progress import FailureCount, count_failures
from crawler.store.requests import Order, list_requests


def describe_plan(plan: Plan) -> None:
    for notice in plan.notices:
        say(notice)
    _say_skipped(plan.skipped)


def _say_skipped(skipped: dict[Route, str]) -> None:
    for route, reason in skipped.items():
        say(f"Skipping {route}: {reason}.")


def check_routes(registry: Registry, choice: Choice, corpus: Corpus) -> list[Route]:
    """The routes that can be taken, found out before anything is stored."""
    orders, skipped = possible_orders(registry, choice.orders(registry, corpus))
    run_async(connect_engines(registry, orders))
    orders, more_skipped = possible_orders(registry, orders)
    _say_skipped(skipped | more_skipped)
    return [order.route for order in orders]


def carry_out(
    store: Store,
    registry: Registry,
    orders: Sequence[Order],
    max_cost: float | None,
    retry_failed: bool = False,
) -> Summary:
    plan = check_engines(store, registry, plan_crawl(store, registry, orders, retry_failed))
    describe_plan(plan)
    crawl = Crawl(store, registry, plan, _ceiling(plan, max_cost))
    with _stopping_gently(crawl.stop):
        if not any(each.hops for each in plan.estimates):
            return crawl.run()
        from crawler.cli.progress import Meter

        with Meter("hops") as meter:

            def watch(lanes: list[LaneReport], totals: dict[str, int]) -> None:
                for lane in lanes:
                    meter.update(lane.engine, lane.translated + lane.failed, totals[lane.engine])

            return crawl.run(watch)


def crawl_aside(
    store: Store,
    registry: Registry,
    choice: Choice,
    utterances: Sequence[Utterance],
    language: str,
    max_cost: float | None,
) -> tuple[Corpus, list[Route], str | None]:
    """Crawls a few utterances outside any listed corpus. Returns their corpus, their routes, and what is left."""
    from crawler.importing import store_unlisted

    routes = check_routes(registry, choice, Corpus(0, "", language))
    corpus = store_unlisted(store, utterances, language)
    # `crawl --retry-failed` cannot reach an unlisted corpus, so asking again retries what was not the texts' fault.
    with store.reading() as connection:
        retry = any(failure.temporary for failure in count_failures(connection, list_requests(connection, corpus)))
    summary = carry_out(store, registry, [Order(corpus, route) for route in routes], max_cost, retry)
    conclude(summary)
    is_unfinished = summary.left or any(failure.temporary for failure in summary.failures)
    return corpus, routes, "Some hops are missing. Run the same command again to go on." if is_unfinished else None


def _ceiling(plan: Plan, max_cost: float | None) -> int:
    for each in plan.estimates:
        if each.hops:
            cost = f", about {dollars(each.nanodollars)}" if each.nanodollars else ""
            time = f", in about {duration(each.seconds)}" if each.seconds and each.seconds >= 10 else ""
            say(f"{each.engine}: about {plural(each.hops, 'hop')} to make{cost}{time}.")
    if max_cost is not None:
        return round(max_cost * NANODOLLARS)
    if not plan.nanodollars:
        return plan.spent
    allowed = plan.suggested_ceiling - plan.spent
    if not sys.stdin or not sys.stdin.isatty():
        raise InputError(
            f"This would cost about {dollars(plan.nanodollars)}, and there is no terminal to ask on. Allow it with "
            f"--max-cost USD, a ceiling on the store's total spend ({dollars(plan.spent)} so far)."
        )
    say(f"Spend about {dollars(plan.nanodollars)}, and at most {dollars(allowed)}? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise ParapivotError("Nothing was sent.")
    return plan.suggested_ceiling


@contextmanager
def _stopping_gently(stop: Callable[[], None]) -> Iterator[None]:
    def tell(message: bytes) -> None:
        # Not `say`, which the signal may have interrupted.
        with suppress(OSError):
            os.write(2, message)

    def at_once(*_: object) -> None:
        tell(b"Stopped. Requests in flight are lost; run the same command to go on.\n")
        os._exit(1)

    def gently(*_: object) -> None:
        stop()
        signal.signal(signal.SIGINT, at_once)
        tell(b"\nStopping: storing what is in flight. Ctrl-C again stops at once.\n")

    numbers = [signal.SIGINT, signal.SIGTERM]
    # A closed terminal ends the crawl too, unless nohup has said otherwise.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, gently) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def describe_failures(failures: Sequence[FailureCount]) -> None:
    hops = Counter[tuple[str, str]]()
    for failure in failures:
        hops[failure.engine, failure.cause] += failure.hops
    examples = {(failure.engine, failure.cause): failure.example for failure in failures}
    for (engine, cause), count in hops.items():
        say(f"{engine}: {plural(count, 'hop')} failed: {cause} ({examples[engine, cause]}).")


def conclude(summary: Summary) -> str | None:
    """Says how it went. Returns what is left to do, if a rerun could do anything."""
    for lane in summary.lanes:
        retries = ", ".join(f"{count:,} {cause}" for cause, count in lane.retries.items())
        say(f"{lane.engine}: {plural(lane.translated, 'hop')} translated.{f' Retried: {retries}.' if retries else ''}")
    describe_failures(summary.failures)
    done, failed = sum(each.done for each in summary.progress), sum(each.failed for each in summary.progress)
    spent = f" Spent so far: {dollars(summary.spent)}." if summary.spent else ""
    say(f"{done:,} of {plural(done + failed + summary.left, 'paraphrase')} are stored.{spent}")
    if summary.left:
        return f"{summary.left:,} are left. Run the same command again to go on."
    stopped = any(lane.stop_reason for lane in summary.lanes)
    if any(failure.temporary for failure in summary.failures) or failed > max(done, 9) or (failed and stopped):
        return f"{failed:,} failed. Try them again with: parapivot crawl --retry-failed"
    return None
