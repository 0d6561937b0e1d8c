"""Which cards to put before a person, and in which order. A card is an utterance or a topic, with its rows."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.audit.suspects import Suspect
from parapivot.analysis.audit.topics import Topic
from parapivot.analysis.choosing.selection import KEPT
from parapivot.analysis.reviewing.captions import route_name
from parapivot.analysis.reviewing.plan import ExportPlan
from parapivot.basics.arrays import Indices, in_parts
from parapivot.store.analysis.decisions import Decision, Key

_MOST_MATCHES = 2000
# The card of the messages that people decided about, and that have neither an utterance nor a topic to stand under.
LOOSE = "loose"
# What `Filters.only` may ask for.
ONLY = {
    "suspects": "Originals whose label is in doubt",
    "topics": "Topics that no label covers",
    "waiting": "Rows that wait for a person",
    "exported": "Rows in the export",
    "decided": "What has been decided",
}


@dataclass(frozen=True)
class Filters:
    label: str = ""
    # A route, by its plain name.
    source: str = ""
    only: str = ""
    search: str = ""
    # The rows that the checks rejected are shown too.
    everything: bool = False

    def matches(self, *texts: str | None) -> bool:
        wanted = self.search.strip().casefold()
        return bool(wanted) and any(wanted in text.casefold() for text in texts if text)


@dataclass(frozen=True)
class Doubts:
    """What the audit found when the review began."""

    # By the key of a decision about the original, the likeliest first.
    suspects: Mapping[Key, Suspect] = field(default_factory=dict)
    topics: Sequence[Topic] = ()


class Queue:
    """A card keeps its place for as long as the queue lasts, so that nothing moves under a person who is deciding."""

    def __init__(self, doubts: Doubts) -> None:
        self.suspects = doubts.suspects
        self.topics = {f"topic-{_digest(each.texts)}": each for each in doubts.topics}
        self._in_topics = {text for each in doubts.topics for text in each.texts}
        self._places: dict[int, int] = {}
        self._searched: tuple[Indices, bytes, Indices] | None = None

    def loose(self, plan: ExportPlan, decisions: Mapping[Key, Decision]) -> list[Decision]:
        return [
            each
            for each in decisions.values()
            if (each.moved and not plan.catalogue.has(each.utterance) if each.utterance else each.paraphrase)
            and (each.utterance or each.paraphrase not in self._in_topics)
        ]

    def passing(self, plan: ExportPlan, filters: Filters) -> NDArray[np.bool_]:
        """By row, whether it passes the filters, the search aside."""
        data, verdicts = plan.checked.data, plan.selection.verdicts
        by_kind = {"waiting": plan.is_waiting, "decided": plan.is_decided}
        passes = verdicts == KEPT if filters.only == "exported" else by_kind.get(filters.only)
        if passes is None:
            passes = np.ones(len(data), bool) if filters.everything else plan.is_shown
        if filters.source:
            passes = passes & np.array([route_name(each) == filters.source for each in data.routes], bool)[data.route]
        return np.asarray(passes)

    def select(self, plan: ExportPlan, decisions: Mapping[Key, Decision], filters: Filters) -> list[str]:
        """The ids of the cards. That of an utterance is its id in the store."""
        catalogue, data = plan.catalogue, plan.checked.data
        decided = defaultdict(list)
        for each in decisions.values():
            for position in catalogue.positions_of(each.utterance):
                decided[position].append(each)
        suspects = {
            position: place
            for place, key in enumerate(self.suspects)
            for position in catalogue.positions_of(key[0])
            if catalogue.key_of(position) == key
        }
        positions = self._in_order(plan)
        if filters.only in ("suspects", "topics"):
            positions = [at for at in positions if at in suspects and filters.only == "suspects"]
        elif filters.only == "decided":
            positions = [at for at in positions if at in decided]
        if filters.source or filters.only in ("waiting", "exported"):
            has_rows = set(data.utterance[self.passing(plan, filters)].tolist())
            positions = [at for at in positions if at in has_rows]
        if filters.label:
            positions = [
                at
                for at in positions
                if filters.label in (*data.utterances[at].labels, *catalogue.labels_in_file(at))
                or any(filters.label in each.labels for each in decided.get(at, ()))
            ]
        first = sorted((at for at in positions if at in suspects), key=suspects.__getitem__)
        cards = [
            *(str(data.utterance_ids[at]) for at in first),
            *self._other_cards(plan, decisions, filters),
            *(str(data.utterance_ids[at]) for at in positions if at not in suspects),
        ]
        if not filters.search.strip():
            return cards
        found = self._search(plan, decisions, decided, filters)
        return sorted((card for card in cards if card in found), key=found.__getitem__)

    def _in_order(self, plan: ExportPlan) -> list[int]:
        data, train = plan.checked.data, plan.catalogue.train
        if new := [at for at in train if data.utterance_ids[at] not in self._places]:
            most_urgent = np.full(len(data.utterances), 9.0)
            np.minimum.at(most_urgent, data.utterance, plan.urgency)
            for position in sorted(new, key=most_urgent.tolist().__getitem__):
                self._places[data.utterance_ids[position]] = len(self._places)
        return sorted(train, key=lambda at: self._places[data.utterance_ids[at]])

    def _other_cards(self, plan: ExportPlan, decisions: Mapping[Key, Decision], filters: Filters) -> list[str]:
        if filters.source or filters.only in ("suspects", "waiting"):
            return []
        made = {
            card: [each for text in topic.texts if (each := decisions.get(("", text)))]
            for card, topic in self.topics.items()
        }
        if loose := self.loose(plan, decisions):
            made[LOOSE] = loose
        return [
            card
            for card, own in made.items()
            if (not filters.label or any(filters.label in each.labels for each in own))
            and (filters.only != "decided" or own)
            and (filters.only != "exported" or any(each.moved for each in own))
        ]

    def _search(
        self,
        plan: ExportPlan,
        decisions: Mapping[Key, Decision],
        decided: Mapping[int, list[Decision]],
        filters: Filters,
    ) -> dict[str, bool]:
        """The cards with a match. For each, it gives False if a whole text matches, so that those sort first."""
        data, wanted = plan.checked.data, filters.search.strip().casefold()
        typed = {str(data.utterance_ids[at]): [each.wording for each in own] for at, own in decided.items()}
        typed[LOOSE] = [each.wording for each in self.loose(plan, decisions)]
        for card, topic in self.topics.items():
            edits = (each.wording for text in topic.texts if (each := decisions.get(("", text))))
            typed[card] = [*topic.texts, *edits, *topic.words]
        for position in plan.catalogue.train:
            if wanted in (text := data.utterances[position].text).casefold():
                typed.setdefault(str(data.utterance_ids[position]), []).append(text)
        found = {
            card: all(text.strip().casefold() != wanted for text in texts)
            for card, texts in typed.items()
            if filters.matches(*texts)
        }
        stored, ends = self._stored_texts(plan)
        needle = re.escape(_searchable(wanted)[1:])
        for is_partial, pattern in ((True, needle + b"[^\0]*"), (False, b"\0" + needle + b"(?=\0|\\Z)")):
            starts = [each.start() for each in islice(re.finditer(pattern, stored), _MOST_MATCHES)]
            for position in data.utterance[ends.searchsorted(starts, "right")].tolist():
                card = str(data.utterance_ids[position])
                found[card] = found.get(card, True) and is_partial
        return found

    def _stored_texts(self, plan: ExportPlan) -> tuple[bytes, Indices]:
        """Every stored row's text in one string, and where each ends. That answers from memory at any size."""
        data, stored = plan.checked.data, plan.catalogue.stored
        if self._searched is None or not np.array_equal(self._searched[0], data.paraphrase_id[:stored]):
            lines = [_searchable(text) for rows in in_parts(np.arange(stored)) for text in data.read(rows)]
            ends = np.cumsum(np.fromiter(map(len, lines), np.int64))
            self._searched = data.paraphrase_id[:stored], b"".join(lines), ends
        return self._searched[1:]


def _searchable(text: str) -> bytes:
    return b"\0" + text.strip().casefold().encode(errors="replace")


def _digest(texts: Sequence[str]) -> str:
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:12]
