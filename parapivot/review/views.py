"""What the review page is told: which cards there are, what is on them, and how the review stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from parapivot.analysis.ranking.acceptance import accepted_share, describe_share
from parapivot.analysis.reviewing.captions import route_name
from parapivot.analysis.reviewing.cards import Cards
from parapivot.analysis.reviewing.cuts import describe_cuts, weigh_cuts
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.queue import ONLY, Filters
from parapivot.basics.records import Row
from parapivot.review.session import Session
from parapivot.store.analysis.decisions import Decision, Key


@dataclass(frozen=True)
class CardOnView:
    id: str
    # The version at which the page last got it.
    version: str = ""
    paraphrases: tuple[str, ...] = ()
    is_open: bool = False


class View:
    """The session as it stood at one moment."""

    def __init__(self, session: Session) -> None:
        self._session, self._planned, self._wishes = session, session.planned, session.wishes
        self._plan, self._decisions = self._planned.plan, self._wishes.decisions
        self.version = f"{self._wishes.serial}.{self._planned.serial}"

    def card_ids(self, filters: Filters) -> list[str]:
        if sample := self._session.sample:
            # A sample that is resumed goes on with what is left.
            return list(map(str, sorted(range(len(sample)), key=lambda place: sample[place] in self._decisions)))
        return self._session.queue.select(self._plan, self._decisions, filters)

    def cards(self, wanted: Sequence[CardOnView], filters: Filters) -> dict[str, Row | None]:
        """Leaves out those that the page has already."""
        if not (wanted := [each for each in wanted if each.version != self.version]):
            return {}
        cards = Cards(self._plan, self._decisions, self._session.queue, filters)
        if sample := {str(place): pair for place, pair in enumerate(self._session.sample or ())}:
            return {each.id: cards.sampled(*sample[each.id]) if each.id in sample else None for each in wanted}
        return {each.id: cards.describe(each.id, set(each.paraphrases), each.is_open) for each in wanted}

    def standing(self) -> Row:
        plan, session = self._plan, self._session
        return {
            "corpus": session.corpus.name,
            "is_blind": session.sample is not None,
            "path": str(session.path),
            "only_accepted": self._wishes.how.reviewed,
            "is_settled": self._planned.serial == self._wishes.serial,
            "failure": self._planned.failure,
            "problem": plan.problem,
            "is_on_disk": plan.is_on_disk,
            # The page lists the cards again when this changes.
            "contents": f"{len(plan.catalogue.train)} {max(plan.checked.data.utterance_ids, default=0)}",
            "labels": Desk(plan.catalogue, self._decisions).labels(),
            "sources": sorted(set(map(route_name, plan.checked.data.routes))),
            "kinds": ONLY,
            **plan.counts,
            **self._progress(),
        }

    def _progress(self) -> Row:
        if sample := self._session.sample:
            share = accepted_share(filter(None, map(self._decisions.get, sample)))
            is_done = share["reviewed"] == len(sample)
            result = "\n".join([f"You accepted {describe_share(share)}.", *self._advice()]) if is_done else ""
            return {"done": share["reviewed"], "total": len(sample), "result": result}
        plan, queue, done = self._plan, self._session.queue, self._count_done(self._decisions)
        left = int(np.count_nonzero((plan.is_shown & ~plan.is_decided)[: plan.catalogue.stored]))
        left += sum(key not in plan.decisions for key in queue.suspects) + self._open_topics(plan.decisions)
        return {"done": done, "total": max(done, self._count_done(plan.decisions) + left)}

    def _advice(self) -> list[str]:
        data = self._plan.checked.data
        return describe_cuts(weigh_cuts(data.store, data.corpus, self._wishes.how.per_utterance))

    def _count_done(self, decisions: Mapping[Key, Decision]) -> int:
        """A topic counts once."""
        topics = len(self._session.queue.topics) - self._open_topics(decisions)
        return topics + sum(bool(each.utterance) for each in decisions.values())

    def _open_topics(self, decisions: Mapping[Key, Decision]) -> int:
        desk = Desk(self._plan.catalogue, decisions)
        return sum(not desk.decision_on_topic(each.texts) for each in self._session.queue.topics.values())
