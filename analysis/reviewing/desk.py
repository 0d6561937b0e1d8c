"""One person's review of a corpus: what to show of each paraphrase, and their decisions as they are made."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.decided import verdict_of_people
from parapivot.analysis.choosing.policy import ask_judge
from parapivot.analysis.choosing.rejections import Rejections
from parapivot.analysis.choosing.selection import KEPT, Selection
from parapivot.analysis.finding.marking import Marker
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.reviewing.queue import Queue
from parapivot.analysis.reviewing.validity import settle
from parapivot.basics.arrays import Indices
from parapivot.basics.errors import InputError
from parapivot.basics.records import OWN_ROUTE, Row, Utterance
from parapivot.files.formats.spans.markup import render_markup
from parapivot.store.analysis.dataset import form_key
from parapivot.store.analysis.decisions import Decision, read_decisions, save_decisions
from parapivot.text.differences import mark_changes


class Desk:
    def __init__(self, checked: Checked, selection: Selection, per_utterance: int) -> None:
        self.checked, self.data, self._selection, self._per_utterance = checked, checked.data, selection, per_utterance
        self._usable = checked.usable.copy()
        self._before: dict[tuple[int, str], list[Decision]] = defaultdict(list)
        self.decisions: dict[str, dict[str, Decision]] = defaultdict(dict)
        for each in read_decisions(self.data.store, self.data.corpus):
            self.decisions[each.utterance][each.paraphrase] = each

    @cached_property
    def queue(self) -> Queue:
        data, pairs = self.data, {each.ids[:2] for each in self.all_decisions()}
        rows = np.flatnonzero(np.isin(data.paraphrase_id, [key for _, key in pairs]))
        decided = np.zeros(len(data), bool)
        decided[[row for row in rows.tolist() if (data.source_id[row], data.paraphrase_id[row]) in pairs]] = True
        return Queue(self.checked, self._selection, decided)

    @cached_property
    def _marker(self) -> Marker:
        return Marker(self.data.utterances[position] for position in self._selection.chosen)

    @cached_property
    def _rejections(self) -> Rejections:
        return Rejections(self.data, self.all_decisions())

    def all_decisions(self) -> list[Decision]:
        return [each for own in list(self.decisions.values()) for each in list(own.values())]

    def draw_sample(self, count: int, seed: int) -> Indices:
        """Rows of the export that nobody has decided about, in random order."""
        kept = np.flatnonzero(self._selection.verdicts == KEPT)
        rows = np.setdiff1d(kept, np.array(list(self.checked.accepted), np.int64))
        if not len(rows):
            raise InputError("The export has no paraphrase left that nobody has reviewed.")
        return np.random.default_rng(seed).permutation(rows)[:count]

    def describe(self, groups: Sequence[tuple[int, Indices]], with_own: bool = True) -> list[Row]:
        """Each utterance with these of its rows, each wording once."""
        texts = self.data.fetch(
            self.data.paraphrase_id[np.concatenate([np.zeros(0, np.int64), *(r for _, r in groups)])]
        )
        described = []
        for position, rows in groups:
            source = self.data.utterances[position]
            candidates: dict[str, Row] = {}
            for row in sorted(rows.tolist(), key=lambda row: self._selection.verdicts[row] == "duplicate"):
                if self.data.ids[row] and (text := texts[self.data.paraphrase_id[row]]) not in candidates:
                    candidates[text] = self._candidate(source, text, row)
            if with_own:
                for text in list(self.decisions.get(source.text, ())):
                    if text not in candidates:
                        candidates[text] = self._candidate(source, text, None)
            marked = _stretches(source.text, source)
            described.append(
                {
                    "position": position,
                    "text": source.text,
                    "labels": source.labels,
                    "parts": marked,
                    "candidates": list(candidates.values()),
                }
            )
        return described

    def describe_one(self, position: int, text: str) -> Row:
        rows = sorted(self.rows_with(position, text), key=lambda row: self._selection.verdicts[row] == "duplicate")
        return self._candidate(self.data.utterances[position], text, rows[0] if rows else None)

    def _candidate(self, source: Utterance, text: str, row: int | None) -> Row:
        decision = self.decisions.get(source.text, {}).get(text)
        shown = (decision and decision.edited) or text.strip()
        if decision and decision.entities is not None:
            entities = decision.entities
        elif row is not None and not self.checked.keeps_meaning[row]:
            entities = self.checked.marked.get(row, ())
        else:
            entities = find_entities(source, shown, trusted=True) or ()
        score = math.nan if row is None else self._usable[row]
        verdict = "own" if row is None else self._selection.verdicts[row]
        if decision and decision.decision != "own":
            verdict = {"keep": KEPT, "reject": "rejected", "edit": "edited"}[decision.decision]
        elif row is not None and (covered := verdict_of_people(self.checked, self._rejections, row, text)):
            verdict = covered
        elif row is not None and verdict in ("rejected", "edited"):  # The decision has been taken back.
            verdict = self.checked.reasons[row] or "not_needed"
        return {
            "text": text,
            "parts": _stretches(source.text, Utterance(shown, entities=entities)),
            "route": str(OWN_ROUTE if row is None else self.data.routes[self.data.route[row]]),
            "score": None if math.isnan(score) else round(float(score), 2),
            "meaning": None
            if row is None or math.isnan(self.checked.meaning[row])
            else round(float(self.checked.meaning[row]), 2),
            "verdict": verdict,
            "is_personal": row is not None and self.checked.is_personal(row),
            "decision": decision and decision.decision,
            "edited": decision and decision.edited,
            "to_edit": render_markup(shown, entities) if decision and decision.entities else shown,
        }

    def rows_with(self, position: int, text: str) -> list[int]:
        rows = self.queue.rows_of(position)
        return [
            row
            for row, own in zip(rows.tolist(), self.data.read(rows), strict=True)
            if own == text and self.data.ids[row]
        ]

    def settle(self, position: int, decision: Decision) -> Decision:
        rows = self.rows_with(position, decision.paraphrase)
        earlier = self.decisions.get(decision.utterance, {}).get(decision.paraphrase)
        if not (rows or earlier or decision.decision == "own"):
            raise InputError("That utterance has no such paraphrase. To add one, give it as your own.")
        # To keep an edited paraphrase is to keep the edit, which may have taken a name out.
        if earlier and earlier.accepted and decision.decision == "keep":
            return earlier
        source, marker = self.data.utterances[position], None
        # A text that is no paraphrase has entities of its own, and an edit must keep those.
        if (row := next((row for row in rows if not self.checked.keeps_meaning[row]), None)) is not None:
            marker = partial(self._mark, row, decision.paraphrase.strip())
        settled = settle(decision, source, marker)
        if settled.decision == "own" and self.rows_with(position, settled.paraphrase):
            settled = replace(settled, decision="keep")
        return replace(settled, blind=decision.blind or bool(earlier and earlier.blind))

    def _mark(self, row: int, proposed: str, text: str) -> Utterance:
        labels = self.data.utterances[self.data.utterance[row]].labels
        own = Utterance(proposed, labels, self.checked.marked.get(row) or self._marker.mark(proposed, labels)[0])
        moved = own.entities if text == proposed else find_entities(own, text, trusted=True)
        return Utterance(text, labels, moved or self._marker.mark(text, labels)[0])

    def decide(self, position: int, decision: Decision) -> Decision:
        """It is in the store when this returns."""
        settled = self.settle(position, decision)
        before = self.decisions.get(settled.utterance, {}).get(settled.paraphrase)
        self._store(position, settled)
        self._before[position, settled.paraphrase].append(before or replace(settled, decision="undo"))
        return settled

    def take_back(self, position: int, text: str) -> None:
        """Puts a paraphrase's decision back as it was before the last one at this desk."""
        if earlier := self._before[position, text]:
            self._store(position, earlier[-1])
            earlier.pop()

    def _store(self, position: int, settled: Decision) -> None:
        data = self.data
        rows = self.rows_with(position, settled.paraphrase)
        known = (
            {settled.utterance: int(data.source_id[rows[0]]), settled.paraphrase: int(data.paraphrase_id[rows[0]])}
            if rows
            else {}
        )
        save_decisions(data.store, [settled], data.corpus, known)
        if settled.decision == "undo":
            self.decisions[settled.utterance].pop(settled.paraphrase, None)
        else:
            self.decisions[settled.utterance][settled.paraphrase] = settled
        vars(self).pop("_rejections", None)

    def refill(self, position: int) -> None:
        """Brings up the next best for each place that a rejection has freed. It may have to ask the judge."""
        rows, verdicts, forms = self.queue.rows_of(position), self._selection.verdicts, self.data.forms
        own = self.decisions.get(self.data.utterances[position].text, {})
        decided = {form_key(text) for text in own}
        undecided = [
            row
            for row, text in zip(rows.tolist(), self.data.read(rows), strict=True)
            if forms[row] not in decided and not verdict_of_people(self.checked, self._rejections, row, text)
        ]
        places = self._per_utterance - sum(each.accepted is not None for each in own.values())
        places -= sum(verdicts[row] == KEPT for row in undecided)
        for row in undecided:
            if places > 0 and verdicts[row] == "not_needed":
                verdicts[row] = ask_judge(self.checked, np.array([row]), self._selection.how)[0] or KEPT
                self._usable[row] = self.checked.usable[row]
                self.queue.is_shown[row] = verdicts[row] == KEPT
                places -= verdicts[row] == KEPT


def _stretches(source: str, example: Utterance) -> list[Row]:
    """The text in parts, each with whether its words are new and with its entity's type."""
    changed, text = [], example.text
    for words, is_new in mark_changes(source, text):
        changed += [is_new] * len(words)
    types = [
        next((each.entity for each in example.entities if each.start <= at < each.end), None) for at in range(len(text))
    ]
    parts = groupby(zip(text, changed, types, strict=True), key=lambda each: (each[1] and not each[2], each[2]))
    return [{"text": "".join(each[0] for each in part), "changed": new, "entity": name} for (new, name), part in parts]
