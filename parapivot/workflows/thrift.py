"""Crawling only what is likely to add a row to the export."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.file_decisions import decide_changes, open_changes
from parapivot.analysis.ranking.buying import Buyer, Wave
from parapivot.analysis.ranking.places import shares_places
from parapivot.analysis.ranking.prospects import sample_size
from parapivot.analysis.reviewing.captions import route_name
from parapivot.basics.records import Route
from parapivot.crawler.crawling import Summary
from parapivot.store.analysis.dataset import Dataset, load_dataset
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.picks import drop_unbought_picks, read_picks, read_standing, save_standing, sendable
from parapivot.store.requests import Order, list_requests
from parapivot.store.utterances import each_utterance
from parapivot.text.amounts import plural
from parapivot.workflows.context import Context, log
from parapivot.workflows.crawling import log_summary
from parapivot.workflows.datasets import current_dataset, prepare_choice
from parapivot.workflows.instalments import Instalments, usual_price
from parapivot.workflows.options import Choosing, Judging

_MOST_NAMED = 3


def by_lot(texts: Mapping[int, str]) -> list[int]:
    """Returns the keys in a random order that follows from the texts, so that a fresh store draws the same sample."""
    seen, lots = Counter[str](), {}
    for key, text in texts.items():
        seen[text] += 1
        lots[key] = hashlib.sha256(f"{seen[text]} {text}".encode()).digest()
    return sorted(lots, key=lots.__getitem__)


def check_wave(context: Context, whole: Dataset, stored: Checked, wave: Wave, judging: Judging) -> Checked:
    """Reads and checks one wave's rows alone, among the utterances of `whole`, which `stored` was made from."""
    positions = {whole.utterance_ids[position]: position for position in wave.positions.tolist()}
    part = load_dataset(context.store, whole.corpus, wave.route.__eq__, positions.keys())
    owners = np.array([positions[key] for key in part.utterance_ids], np.int64)[part.utterance]
    part = replace(part, utterances=whole.utterances, utterance_ids=whole.utterance_ids, utterance=owners)
    checked = prepare_choice(context, part, judging)
    # What was worked out for the utterances still holds, unless a review has added some meanwhile.
    if len(checked.data.utterances) == len(stored.data.utterances):
        vars(checked.data).update(utterance_forms=stored.data.utterance_forms, doubted=stored.data.doubted)
        if "utterance_vectors" in vars(stored):
            vars(checked)["utterance_vectors"] = stored.utterance_vectors
    return checked


class ThriftyCrawl:
    """A sample takes every route. The rest take routes best first, while those are likely to give them a row."""

    def __init__(
        self, context: Context, orders: Sequence[Order], max_cost: float | None, judging: Judging, choosing: Choosing
    ) -> None:
        self._context, self._max_cost, self._judging = context, max_cost, judging
        # More routes cannot make up for what balancing or a lack of review holds back.
        self._choosing = replace(choosing, balance=False, reviewed=False)
        self._corpus = corpus = orders[0].corpus
        with context.store.reading() as connection:
            # What was asked for in full stays so.
            whole = {each.route for each in list_requests(connection, corpus) if not each.only_picked}
            self._sent_ids = sendable(connection, corpus)
            self._texts = {key: each.text for key, each in each_utterance(connection, corpus) if key in self._sent_ids}
        # Written examples go by what a label lacks, and not by what an utterance does.
        whole |= {each.route for each in orders if not shares_places(each.route)}
        self._orders = {each.route: replace(each, only_picked=each.route not in whole) for each in orders}
        self._rationed = [route for route, order in self._orders.items() if order.only_picked]
        asked = sorted((each.route, each.candidates) for each in orders), asdict(self._choosing), judging.judge
        self._digest = hashlib.sha256(repr(asked).encode()).hexdigest()

    def run(self) -> Summary:
        store, corpus = self._context.store, self._corpus
        if open_changes(store, corpus):
            decide_changes(load_dataset(store, corpus))
        with store.writing() as connection:
            standing = read_standing(connection, corpus)
            if standing.begun != self._digest:
                drop_unbought_picks(connection, corpus, self._rationed)
                save_standing(connection, corpus, standing := replace(standing, begun=self._digest))
        settled = set(map(tuple, standing.settled if standing.finished == self._digest else ()))
        wanting = by_lot({state[0]: self._texts[state[0]] for state in self._states() if tuple(state) not in settled})
        orders, sample = list(self._orders.values()), self._sample(wanting)
        crawl = Instalments(self._context, orders, self._max_cost, wanting, self._choosing.per_utterance)
        crawl.send_sample(sample)
        given_up = self._send_the_rest(crawl, wanting, sample)
        summary = crawl.summary()
        log_summary(summary)
        if not crawl.has_stopped:
            finished = replace(standing, finished=self._digest, settled=self._states())
            with store.writing() as connection:
                save_standing(connection, corpus, finished)
            self._say_what_was_left_out(given_up)
        return summary

    def _states(self) -> list[list[int]]:
        """An utterance is looked at again once its state differs, as when a person has turned down a paraphrase."""
        decisions = read_decisions(self._context.store, self._corpus)
        refused = Counter(each.utterance for each in decisions if each.accepted is None)
        return [[key, self._sent_ids[key], refused[text]] for key, text in self._texts.items()]

    def _picks(self) -> dict[Route, dict[int, bool]]:
        with self._context.store.reading() as connection:
            return read_picks(connection, self._corpus)

    def _sample(self, wanting: Sequence[int]) -> list[int]:
        """An earlier sample stays while it is half as large as is due, and only utterances that want more join it."""
        earlier = {key for own in self._picks().values() for key, in_sample in own.items() if in_sample}
        sample, due = sorted(earlier & self._texts.keys()), sample_size(len(self._texts))
        if 2 * len(sample) >= due:
            return sample
        others = wanting if wanting or sample else by_lot(self._texts)
        return [*sample, *(key for key in others if key not in earlier)][:due]

    def _send_the_rest(self, crawl: Instalments, wanting: Sequence[int], sample: Sequence[int]) -> list[Route]:
        """Returns the routes that were given up."""
        context, picks = self._context, self._picks()
        if crawl.has_stopped or all(key in picks[route] for route in self._rationed for key in wanting):
            return []
        whole = current_dataset(context, self._corpus, self._judging, self._counts)
        stored = prepare_choice(context, whole, self._judging)
        position = {key: at for at, key in enumerate(whole.utterance_ids)}
        buyer = Buyer(
            stored,
            self._choosing,
            {route: usual_price(context, self._orders[route]) for route in self._rationed},
            [position[key] for key in sample],
            {route: [position[key] for key in picks[route] if key in position] for route in self._rationed},
        )
        for wave in buyer.waves(
            [position[key] for key in wanting], lambda wave: check_wave(context, whole, stored, wave, self._judging)
        ):
            count = plural(len(wave.positions), "utterance")
            log.info(f"{route_name(wave.route)}: for {count} with too few paraphrases.")
            crawl.send(wave.route, [whole.utterance_ids[at] for at in wave.positions.tolist()])
            if crawl.has_stopped:
                break
        return buyer.given_up

    def _counts(self, route: Route) -> bool:
        return shares_places(route) and (route in self._orders or not route.is_crawled)

    def _say_what_was_left_out(self, given_up: Sequence[Route]) -> None:
        picks = self._picks()
        if not (left_out := sum(len(self._texts.keys() - picks[route].keys()) for route in self._rationed)):
            return
        names = ", ".join(map(str, given_up[:_MOST_NAMED]))
        names += f" and {plural(len(given_up) - _MOST_NAMED, 'other route')}" * (len(given_up) > _MOST_NAMED)
        log.info(
            f"Left out {left_out:,} of {len(self._texts) * len(self._rationed):,} trips along a route, since the "
            "utterance had enough paraphrases or was unlikely to get another."
            + f" Almost none came from {names}." * bool(given_up)
            + " To make them all, give --all-routes."
        )
