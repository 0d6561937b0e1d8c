"""Crawling only until each utterance has enough paraphrases."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.ranking.advice import best_first
from parapivot.analysis.sources import source_of
from parapivot.basics.errors import ParapivotError
from parapivot.basics.records import Route, Utterance
from parapivot.crawler.crawling import Summary, check_engines, plan_crawl
from parapivot.crawler.scheduling.pool import LaneReport
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.requests import (
    Order,
    add_picks,
    drop_unbought_picks,
    list_requests,
    picked_for,
    read_picks,
    restore_picks,
)
from parapivot.store.utterances import read_utterances
from parapivot.text.amounts import plural
from parapivot.text.protection import protect
from parapivot.workflows.context import Context, log
from parapivot.workflows.crawling import agree_on_ceiling, follow, log_plan, log_summary
from parapivot.workflows.datasets import current_dataset, prepare_choice
from parapivot.workflows.options import Choosing, Judging

SAMPLE_SIZE = 100


def draw_sample(utterances: dict[int, Utterance]) -> list[int]:
    """Ids, drawn by a hash of their texts, so that a corpus that has grown keeps most of its sample."""
    hashes = {
        key: hashlib.sha256(each.text.encode()).digest()
        for key, each in utterances.items()
        if each.split == "train" and protect(each)
    }
    return heapq.nsmallest(SAMPLE_SIZE, hashes, key=hashes.__getitem__)


class ThriftyCrawl:
    """A sample takes every route. The rest take routes best first, while they lack paraphrases."""

    def __init__(
        self, context: Context, orders: Sequence[Order], max_cost: float | None, judging: Judging, choosing: Choosing
    ) -> None:
        self._context, self._max_cost, self._judging = context, max_cost, judging
        # More routes cannot make up for what balancing or a lack of review holds back.
        self._choosing = replace(choosing, balance=False, reviewed=False)
        self._corpus, self._in_full = orders[0].corpus, orders
        with context.store.reading() as connection:
            # What was asked for in full stays so.
            whole = {each.route for each in list_requests(connection, self._corpus) if not each.only_picked}
            self._earlier_picks = read_picks(connection, self._corpus)
            self._sample = draw_sample(read_utterances(connection, self._corpus))
        # Written examples go by what a label lacks, and not by what an utterance does.
        whole |= {each.route for each in orders if source_of(each.route).places}
        self._orders = {each.route: replace(each, only_picked=each.route not in whole) for each in orders}
        self._ceiling: int | None = None
        self._lanes: dict[str, LaneReport] = {}

    def run(self) -> Summary:
        context, everything = self._context, list(self._orders.values())
        log_plan(plan_crawl(context.store, context.registry, everything))
        waiting = [each.route for each in everything if each.only_picked]
        with context.store.writing() as connection:
            for route in waiting:
                drop_unbought_picks(connection, self._corpus, route)
        self._pick(waiting, self._sample, in_sample=True)
        summary, in_order = self._crawl(everything), list[Route]()
        is_all_sampled = len(self._sample) < SAMPLE_SIZE
        while waiting and not is_all_sampled and not _has_stopped(summary) and (lacking := self._lacking()):
            in_order = in_order or self._best_first(waiting)
            with context.store.reading() as connection:
                untried = ((route, lacking - picked_for(connection, self._corpus, route)) for route in in_order)
                step = next((each for each in untried if each[1]), None)
            if step is None:
                break
            log.info(f"{step[0]}: for {plural(len(step[1]), 'utterance')} with too few paraphrases.")
            self._pick([step[0]], sorted(step[1]), in_sample=False)
            summary = self._crawl(everything)
        summary = replace(summary, lanes=list(self._lanes.values()))
        log_summary(summary)
        return summary

    def _pick(self, routes: Sequence[Route], utterance_ids: Sequence[int], in_sample: bool) -> None:
        with self._context.store.writing() as connection:
            for route in routes:
                add_picks(connection, route, utterance_ids, in_sample)

    def _crawl(self, orders: Sequence[Order]) -> Summary:
        store, registry = self._context.store, self._context.registry
        try:
            planned = check_engines(store, registry, plan_crawl(store, registry, orders))
            if self._ceiling is None and any(each.hops for each in planned.estimates):
                # Consent is asked once, for the most that it could come to.
                at_most = plan_crawl(store, registry, self._in_full)
                log.info("The estimate is for every route. Each utterance stops once it has enough paraphrases.")
                self._ceiling = agree_on_ceiling(self._context, at_most, self._max_cost)
        except (ParapivotError, KeyboardInterrupt):
            if self._ceiling is None:  # A later crawl would buy the picks that nobody agreed to.
                with store.writing() as connection:
                    restore_picks(connection, self._corpus, self._earlier_picks)
            raise
        summary = follow(self._context, planned, planned.spent if self._ceiling is None else self._ceiling)
        for lane in summary.lanes:
            if earlier := self._lanes.get(lane.engine):
                retries = Counter(earlier.retries) + Counter(lane.retries)
                sums = earlier.translated + lane.translated, earlier.failed + lane.failed
                lane = replace(lane, translated=sums[0], failed=sums[1], retries=retries)
            self._lanes[lane.engine] = lane
        return summary

    def _best_first(self, routes: Sequence[Route]) -> list[Route]:
        context, prices = self._context, {}
        for route in routes:
            order = self._orders[route]
            counts = (1, order.candidates)[-len(order.legs) :]
            legs = zip(order.legs, counts, strict=True)
            prices[route] = float(sum(context.registry[name].expected_cost(1, 60, count) for (name, _), count in legs))
        sample = load_dataset(context.store, self._corpus, routes.__contains__, self._sample)
        return best_first(prepare_choice(context, sample, self._judging), prices, self._choosing)

    def _lacking(self) -> set[int]:
        data = current_dataset(
            self._context, self._corpus, self._judging, lambda route: route in self._orders or not route.is_crawled
        )
        checked = prepare_choice(self._context, data, self._judging)
        selection, wanted = choose_for_export(checked, self._choosing), self._choosing.per_utterance
        return {data.utterance_ids[at] for at in selection.chosen if selection.paraphrases_of(checked, at) < wanted}


def _has_stopped(summary: Summary) -> bool:
    return bool(summary.left or any(lane.stop_reason for lane in summary.lanes))
