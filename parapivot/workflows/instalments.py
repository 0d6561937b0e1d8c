"""A crawl that is made a few picked utterances at a time, under one consent and one ceiling."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from parapivot.analysis.ranking.prospects import usual_reach
from parapivot.basics.errors import ParapivotError
from parapivot.basics.records import Route
from parapivot.crawler.crawling import Plan, Summary, check_engines, plan_crawl
from parapivot.crawler.estimates import estimate
from parapivot.crawler.scheduling.pool import LaneReport
from parapivot.store.briefs import update_briefs
from parapivot.store.ledger import total_spend
from parapivot.store.picks import add_picks, read_picks, restore_picks
from parapivot.store.progress import Progress, count_failures
from parapivot.store.requests import Order, preview_orders
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import agree_on_ceiling, follow, log_plan

_USUAL_LENGTH = 60


def usual_price(context: Context, order: Order) -> int:
    """Returns what one utterance of a usual length costs along the route, in nanodollars."""
    legs = zip(order.legs, (1, order.candidates)[-len(order.legs) :], strict=True)
    return sum(context.registry[name].expected_cost(1, _USUAL_LENGTH, count) for (name, _), count in legs)


class Instalments:
    def __init__(
        self, context: Context, orders: Sequence[Order], max_cost: float | None, wanting: Sequence[int], places: int
    ) -> None:
        """Beyond the sample, only the utterances with the `wanting` ids may be sent. Each has so many `places`."""
        self._context, self._max_cost, self._wanting, self._places = context, max_cost, wanting, places
        self._corpus, self._orders = orders[0].corpus, {order.route: order for order in orders}
        with context.store.reading() as connection:
            self._earlier_picks = read_picks(connection, self._corpus)
        self._ceiling: int | None = None
        self._lanes: dict[str, LaneReport] = {}
        self._progress: dict[Route, Progress] = {}

    @property
    def has_stopped(self) -> bool:
        is_unfinished = any(each.left for each in self._progress.values())
        return is_unfinished or any(lane.stop_reason for lane in self._lanes.values())

    def send_sample(self, sample: Sequence[int]) -> None:
        """The routes that are taken in full go with it, and so does whatever a stopped run had picked."""
        with self._context.store.writing() as connection:
            for order in self._picked_orders():
                add_picks(connection, order.route, sample, in_sample=True)
        self._crawl(list(self._orders.values()), with_notices=True)

    def send(self, route: Route, utterance_ids: Sequence[int]) -> None:
        with self._context.store.writing() as connection:
            add_picks(connection, route, utterance_ids, in_sample=False)
        self._crawl([self._orders[route]])

    def summary(self) -> Summary:
        progress = list(self._progress.values())
        with self._context.store.reading() as connection:
            failures = count_failures(connection, [each.request for each in progress])
            return Summary(list(self._lanes.values()), progress, failures, total_spend(connection))

    def _picked_orders(self) -> list[Order]:
        return [order for order in self._orders.values() if order.only_picked]

    def _crawl(self, orders: Sequence[Order], with_notices: bool = False) -> None:
        store, registry = self._context.store, self._context.registry
        try:
            planned = check_engines(store, registry, plan_crawl(store, registry, orders))
            if with_notices:
                log_plan(planned)
            if self._ceiling is None and any(each.hops for each in planned.estimates):
                self._ceiling = self._agree(planned)
        except (ParapivotError, KeyboardInterrupt):
            if self._ceiling is None:  # A later crawl would buy the picks that nobody agreed to.
                with store.writing() as connection:
                    restore_picks(connection, self._corpus, self._earlier_picks)
            raise
        summary = follow(self._context, planned, planned.spent if self._ceiling is None else self._ceiling)
        self._progress |= {each.request.route: each for each in summary.progress}
        for lane in summary.lanes:
            if earlier := self._lanes.get(lane.engine):
                retries = Counter(earlier.retries) + Counter(lane.retries)
                sums = earlier.translated + lane.translated, earlier.failed + lane.failed
                lane = replace(lane, translated=sums[0], failed=sums[1], retries=retries)
            self._lanes[lane.engine] = lane

    def _agree(self, first: Plan) -> int:
        """Consent is asked once, for the most that all the instalments could come to."""
        at_most = self._at_most(first)
        if sum(each.hops for each in at_most.estimates) <= sum(each.hops for each in first.estimates):
            return agree_on_ceiling(self._context, first, self._max_cost)
        priced = sorted((usual_price(self._context, each), each.candidates) for each in self._picked_orders())
        reach = usual_reach([candidates for _, candidates in priced], self._places)
        paid = [share for share, (price, _) in zip(reach, priced, strict=True) if price]
        likely = first.nanodollars + round((at_most.nanodollars - first.nanodollars) * fmean(paid or [1]))
        return agree_on_ceiling(self._context, at_most, self._max_cost, likely)

    def _at_most(self, first: Plan) -> Plan:
        """Returns the plan as it would be if every utterance that may still be sent took every route."""
        registry, orders = self._context.registry, list(self._orders.values())
        with self._context.store.writing() as connection:
            for order in self._picked_orders():
                add_picks(connection, order.route, self._wanting, in_sample=False)
            if len(self._picked_orders()) < len(orders):
                update_briefs(connection, self._corpus)
            estimates = estimate(connection, registry, preview_orders(connection, orders, registry.identity_of)[0])
            connection.rollback()
        return replace(first, estimates=estimates)
