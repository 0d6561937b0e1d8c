"""What the page and the sheet show of each utterance, topic and row."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.audit.topics import Topic
from parapivot.analysis.choosing.selection import KEPT
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.reviewing.captions import brief_reason, route_name
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.plan import ExportPlan
from parapivot.analysis.reviewing.queue import LOOSE, Filters, Queue
from parapivot.basics.records import OWN_ROUTE, Entity, Row, Utterance
from parapivot.files.formats.spans.markup import render_markup
from parapivot.store.analysis.decisions import MOVES, Decision, Key
from parapivot.store.analysis.labels import labels_given
from parapivot.text.amounts import plural
from parapivot.text.differences import mark_changes

_FIRST_OF_A_TOPIC, _FIRST_OF_THE_REJECTED = 4, 100
_NO_LABEL_FOR_IT = "Your file has no label for what is out of scope"


class Cards:
    """`decisions` may be newer than the plan. A row whose decision the plan lacks has no verdict yet."""

    def __init__(self, plan: ExportPlan, decisions: Mapping[Key, Decision], queue: Queue, filters: Filters) -> None:
        self._plan, self._decisions, self._queue, self._filters = plan, decisions, queue, filters
        self._checked, self._data, self._catalogue = plan.checked, plan.checked.data, plan.catalogue
        self._desk = Desk(plan.catalogue, decisions)

    @cached_property
    def _passes(self) -> NDArray[np.bool_]:
        return self._queue.passing(self._plan, self._filters)

    def describe(self, card: str, on_view: Collection[str] = (), is_open: bool = False) -> Row | None:
        """A row that is `on_view` stays, whatever has become of it. None stands for a card that has gone."""
        if card in self._queue.topics:
            return self._topic_card(self._queue.topics[card], on_view, is_open)
        if card == LOOSE:
            rows = [self._message(each.key) for each in self._queue.loose(self._plan, self._decisions)]
            head = _heading("Messages that were decided earlier")
            return self._with_first(head, rows, on_view, is_open) | {"kind": LOOSE} if rows else None
        position = self._catalogue.by_id.get(card)
        return None if position is None else self._utterance_card(position, on_view, is_open)

    def sampled(self, utterance: str, paraphrase: str) -> Row | None:
        """One row, with nothing that could sway the person who reads it."""
        for position in self._catalogue.positions_of(utterance):
            if rows := self._stored(position).get(paraphrase):
                unsaid = dict.fromkeys(("source", "score", "verdict", "is_exported")) | {"reason": ""}
                row = self._proposed(position, paraphrase, rows[0], {}) | unsaid
                head = self._original(position) | unsaid | {"suggested": None, "decision": None}
                return {"kind": "sampled", "head": head, "rows": [row], "more": 0}
        return None

    def _stored(self, position: int) -> dict[str, list[int]]:
        """The utterance's rows by their text, the most urgent first."""
        rows, by_text = self._catalogue.rows_of(position), defaultdict(list)
        rows = rows[self._plan.urgency[rows].argsort(kind="stable")]
        for row, text in zip(rows.tolist(), self._data.read(rows), strict=True):
            by_text[text].append(row)
        return by_text

    def _utterance_card(self, position: int, on_view: Collection[str], is_open: bool) -> Row:
        filters, source, stored = self._filters, self._data.utterances[position].text, self._stored(position)
        verdicts, shown, rejected, more = self._plan.verdicts_under(position), list[Row](), 0, 0
        for text in dict.fromkeys([*stored, *self._desk.decided_under(source)]):
            rows, decision = stored.get(text, []), self._decisions.get((source, text))
            is_wanted = any(self._passes[row] for row in rows)
            if decision and not is_wanted and not filters.source:
                is_exported = bool(decision.accepted or decision.moved)
                is_wanted = {"waiting": False, "exported": is_exported}.get(filters.only, True)
            if text not in on_view and not filters.matches(text, decision.edited if decision else None):
                if not is_wanted:
                    continue
                rejected += (is_rejected := not (decision or any(self._plan.is_shown[row] for row in rows)))
                if is_rejected and rejected > _FIRST_OF_THE_REJECTED and not is_open:
                    more += 1
                    continue
            row = min(rows, key=lambda row: self._plan.selection.verdicts[row] != verdicts[text], default=None)
            shown.append(self._proposed(position, text, row, verdicts))
        return {"kind": "utterance", "head": self._original(position), "rows": shown, "more": more}

    def _original(self, position: int) -> Row:
        source, key = self._data.utterances[position], self._catalogue.key_of(position)
        decision, suspect = self._decisions.get(key), self._queue.suspects.get(key)
        was, labels = self._catalogue.labels_in_file(position), self._desk.labels_of(position)
        verdict, reason = KEPT, ""
        if position in self._catalogue.labelling.dropped:
            verdict, reason = "rejected", _NO_LABEL_FOR_IT
        elif position not in self._plan.selection.chosen:
            verdict, reason = "equals_test", "It is a test text too"
        elif decision and decision.decision in MOVES:
            reason = f"Your file has it under {', '.join(was)}" if was else ""
        elif suspect and not decision:
            reason = f"{'Very likely' if suspect.is_clear else 'Perhaps'} belongs to {suspect.suggested}"
        return self._row(key, Utterance(source.text, labels, source.entities), None, verdict, reason) | {
            "was": was,
            "suggested": suspect and suspect.suggested,
        }

    def _proposed(self, position: int, text: str, row: int | None, verdicts: Mapping[str, str]) -> Row:
        source, checked = self._data.utterances[position], self._checked
        key, labels = (source.text, text), self._desk.labels_of(position)
        decision, is_paraphrase = self._decisions.get(key), row is None or bool(checked.keeps_meaning[row])
        wording, entities = decision.wording if decision else text, decision and decision.entities
        if decision and decision.moved:
            labels = labels_given(decision, self._catalogue.out_of_scope)
        elif entities is None and is_paraphrase:
            entities = find_entities(source, wording.strip(), trusted=True)
        elif entities is None and row is not None and wording == text:
            entities = checked.marked.get(row)
        example = Utterance(wording.strip(), labels, entities or ())
        verdict, reason = self._verdict(key, verdicts.get(wording, "rejected"), row)
        if position in self._catalogue.labelling.dropped and not (decision and decision.moved):
            reason = "Its utterance is out of scope"
        # A source that has no doubts to weigh gives each of its rows 1.
        score = math.nan if row is None or (decision.edited if decision else None) else self._plan.scores[row]
        return self._row(key, example, source.text if is_paraphrase else None, verdict, reason) | {
            "source": route_name(OWN_ROUTE if row is None else self._data.routes[self._data.route[row]]),
            "score": None if math.isnan(score) or score == 1 else round(float(score), 2),
            "is_personal": row is not None and checked.is_personal(row),
            "is_stored": row is not None,
        }

    def _verdict(self, key: Key, under_utterance: str, row: int | None) -> tuple[str, str]:
        """Returns the verdict and its reason. A person's own decision needs no reason."""
        planned = self._plan.decisions.get(key)
        verdict = self._plan.verdict_on_moved(planned) if planned and planned.moved else under_utterance
        if planned and verdict in ("rejected", "edited") and not planned.accepted:
            is_unlabelled = planned.decision == "out_of_scope"
            return verdict, _NO_LABEL_FOR_IT if is_unlabelled else ""
        return verdict, brief_reason(verdict, None if row is None else self._checked.source(row))

    def _warning(self, decision: Decision | None) -> str:
        if decision and decision.accepted and (labels := self._plan.resembles.get(decision.key)):
            return f"It reads more like {', '.join(labels)}."
        return self._desk.warning_about(decision) if decision else ""

    def _message(self, key: Key) -> Row:
        decision = self._decisions.get(key)
        wording = decision.wording if decision else key[1]
        labels = labels_given(decision, self._catalogue.out_of_scope) if decision else ()
        verdict, reason = self._verdict(key, "rejected", None) if decision else ("unreviewed", "")
        if not decision and (found_as := self._plan.labels_if_exported(wording)) is not None:
            verdict, reason, labels = KEPT, f"It was found for {', '.join(found_as)}", found_as
        example = Utterance(wording.strip(), labels, (decision and decision.entities) or ())
        return self._row(key, example, None, verdict, reason)

    def _topic_card(self, topic: Topic, on_view: Collection[str], is_open: bool) -> Row:
        rows = [self._message(("", text)) for text in self._desk.open_messages(topic.texts)]
        decision = self._desk.decision_on_topic(topic.texts)
        head = _heading(f"Topic: {', '.join(topic.words)}") | {
            "reason": _what_is_covered(topic, len(rows)),
            "decision": decision and decision.decision,
            "labels": decision.labels if decision else (),
            "suggested": topic.nearest_label,
            "new_label": "_".join("_".join(topic.words[:2]).split()),
            "is_match": self._filters.matches(*topic.words),
        }
        return self._with_first(head, rows, on_view, is_open) | {"kind": "topic"}

    def _with_first(self, head: Row, rows: list[Row], on_view: Collection[str], is_open: bool) -> Row:
        shown = [
            each
            for place, each in enumerate(rows)
            if is_open or place < _FIRST_OF_A_TOPIC or each["is_match"] or each["paraphrase"] in on_view
        ]
        return {"head": head, "rows": shown, "more": len(rows) - len(shown)}

    def _row(self, key: Key, example: Utterance, compared: str | None, verdict: str, reason: str) -> Row:
        decision = self._decisions.get(key)
        is_planned = decision == self._plan.decisions.get(key)
        is_marked = decision and decision.entities
        return {
            "utterance": key[0],
            "paraphrase": key[1],
            "text": example.text,
            "labels": example.labels,
            "parts": _parts(example.text, example.entities, compared, self._filters.search.strip()),
            "to_edit": render_markup(example.text, example.entities) if is_marked else example.text,
            "decision": decision and decision.decision,
            "edited": decision and decision.edited,
            "verdict": verdict if is_planned else None,
            "is_exported": verdict == KEPT if is_planned else None,
            "reason": reason if is_planned else "",
            "warning": self._warning(decision),
            "is_match": self._filters.matches(example.text, key[1]),
        }


def _what_is_covered(topic: Topic, listed: int) -> str:
    """A decision is for the messages that a person can read. The rest are less typical, or may hold personal data."""
    about = "about " * topic.is_estimate
    size = f"{about}{plural(topic.size, 'message')} that no label covers".capitalize()
    if listed >= topic.size:
        return size
    return f"{size}. A decision here is for the {listed:,} listed, and not for the other {about}{topic.size - listed:,}"


def _heading(text: str) -> Row:
    return {"utterance": "", "paraphrase": "", "text": text, "labels": (), "parts": [{"text": text}], "reason": ""}


def _parts(text: str, entities: tuple[Entity, ...], compared: str | None, search: str) -> list[Row]:
    """The text in parts, each with whether its words are new, its entity's type, and whether it was searched for."""
    changed, matched, types = [False] * len(text), [False] * len(text), list[str | None]([None] * len(text))
    if compared is not None:
        changed = [is_new for words, is_new in mark_changes(compared, text) for _ in words]
    for match in re.finditer(re.escape(search), text, re.IGNORECASE) if search else ():
        matched[match.start() : match.end()] = [True] * len(match[0])
    for each in entities:
        for at in range(each.start, min(each.end, len(text))):
            types[at], changed[at] = each.entity, False
    parts = groupby(zip(text, changed, types, matched, strict=True), key=lambda each: each[1:])
    return [
        {"text": "".join(each[0] for each in part), "changed": is_new, "entity": name, "matched": is_match}
        for (is_new, name, is_match), part in parts
    ]
