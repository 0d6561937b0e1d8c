"""A review while its page is open. The store has the decisions, and the latest plan says what the export holds."""

import logging
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from parapivot.analysis.choosing.exporting import ExportReport
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.plan import ExportPlan
from parapivot.analysis.reviewing.queue import Doubts, Queue
from parapivot.basics.about import only
from parapivot.basics.errors import InputError, ParapivotError
from parapivot.basics.records import Row
from parapivot.store.analysis.decisions import Decision, Key, Kind, save_decisions
from parapivot.store.analysis.revision import revision_of
from parapivot.workflows import exporting, reviewing
from parapivot.workflows.command_options import ExportOptions, ReviewOptions
from parapivot.workflows.context import Context
from parapivot.workflows.options import Selecting

log = logging.getLogger("parapivot")
_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass(frozen=True)
class Action:
    """One thing that a person did on the page. A page may send it again, and it is done only once."""

    id: str
    card: str = ""
    utterance: str = ""
    paraphrase: str = ""
    was: tuple[str, ...] = ()
    decision: Kind = "undo"
    edited: str | None = None
    label: str = ""
    # The id of an earlier action, which this one takes back.
    takes_back: str = ""


class Wishes(NamedTuple):
    """All that a plan follows from. The serial number rises with each change, also with one to the store or a file."""

    serial: int
    decisions: Mapping[Key, Decision]
    how: Selecting


class Planned(NamedTuple):
    serial: int
    plan: ExportPlan
    # Why no newer plan could be made, if this one is out of date.
    failure: str = ""


@dataclass
class _Step:
    before: list[Decision] = field(default_factory=list)
    after: list[Decision] = field(default_factory=list)


class Session:
    """One thread stores decisions, in the order that they came. Another plans and exports, and never holds them up."""

    def __init__(self, context: Context, options: ReviewOptions, path: Path | None) -> None:
        self._context, self._force, self.corpus = context, options.force, context.corpus(options.corpus)
        self.path = path or reviewing.usual_export_path(context, self.corpus)
        how = replace(only(Selecting, options), corpus=self.corpus.name)
        self._revision = self._read_revision()
        plan = reviewing.make_plan(context, how, self.path)
        self.wishes, self.planned = Wishes(0, plan.decisions, how), Planned(0, plan)
        self.sample = reviewing.draw_sample(plan, options) if options.sample else None
        self.queue = Queue(Doubts() if self.sample else reviewing.find_doubts(context, plan, options.embedding_model))
        self._saver, self._planner = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._outcomes: dict[str, Future[Row]] = {}
        self._steps: dict[str, _Step] = {}
        self._desk = Desk(plan.catalogue, plan.decisions)
        self._is_closed, self._looked_at = False, time.monotonic()
        self._looking = self._saver.submit(self._look)

    def close(self) -> None:
        """Every action that has arrived is stored first."""
        self._is_closed = True
        self._saver.shutdown()
        self._planner.shutdown(cancel_futures=True)

    def submit(self, action: Action) -> Future[Row]:
        if action.id not in self._outcomes:
            self._outcomes[action.id] = self._saver.submit(self._outcome_of, action)
        return self._outcomes[action.id]

    def watch(self) -> None:
        """Another command, or an editor, may have changed what the export would hold."""
        if self._looking.done() and time.monotonic() - self._looked_at > _SECONDS_BETWEEN_LOOKS:
            self._looking, self._looked_at = self._saver.submit(self._look), time.monotonic()

    def choose(self, only_accepted: bool) -> Future[None]:
        return self._saver.submit(lambda: self._changed(replace(self.wishes.how, reviewed=only_accepted)))

    def export(self) -> Future[ExportReport]:
        def write() -> ExportReport:
            self._saver.submit(self._look).result()
            options = ExportOptions(self.path, **vars(self.wishes.how), force=self._force)
            report = exporting.export(self._context, options)
            self._saver.submit(self._look, is_changed=True).result()
            return report

        return self._planner.submit(write)

    def _read_revision(self) -> list[object]:
        return revision_of(self._context.store, self.corpus, self.path)

    def _look(self, is_changed: bool = False) -> None:
        decisions, revision = reviewing.current_decisions(self._context, self.corpus), self._read_revision()
        if is_changed or decisions != self._desk.decisions or revision != self._revision:
            self._desk, self._revision = Desk(self.planned.plan.catalogue, decisions), revision
            self._changed(self.wishes.how)

    def _changed(self, how: Selecting) -> None:
        self.wishes = Wishes(self.wishes.serial + 1, dict(self._desk.decisions), how)
        if not self._is_closed:
            self._planner.submit(self._plan)

    def _plan(self) -> None:
        if (wishes := self.wishes).serial == self.planned.serial:
            return
        try:
            self.planned = Planned(wishes.serial, reviewing.make_plan(self._context, wishes.how, self.path))
        except Exception as error:  # The page must say that it is out of date, whatever the cause.
            self.planned = Planned(wishes.serial, self.planned.plan, _explained(error))

    def _outcome_of(self, action: Action) -> Row:
        try:
            made = self._take_back(action.takes_back) if action.takes_back else self._decide(action)
        except Exception as error:  # The page would otherwise send it again for ever.
            return {"id": action.id, "error": _explained(error)}
        return {"id": action.id, "paraphrase": made[0].paraphrase, "decision": made[0].decision}

    def _decide(self, action: Action) -> list[Decision]:
        if self._desk.catalogue is not self.planned.plan.catalogue:
            self._desk = Desk(self.planned.plan.catalogue, self._desk.decisions)
        edited = action.edited or "" if action.decision == "edit" else None
        labels, is_blind = (action.label,) * (action.decision == "label"), self.sample is not None
        asked = Decision(
            action.utterance, action.paraphrase, action.decision, edited, None, is_blind, labels, action.was
        )
        if action.decision in ("own", "edit") and not (action.paraphrase if edited is None else edited).strip():
            raise InputError("The paraphrase is empty.")
        if action.utterance or action.paraphrase:
            made = self._desk.settle(asked)
        else:
            topic = self.queue.topics.get(action.card)
            if not (made := self._desk.settle_topic(topic.texts, asked) if topic else []):
                raise InputError("None of this topic's messages is left to decide about.")
        before = [self._desk.decisions.get(each.key, replace(each, decision="undo")) for each in made]
        self._store(made)
        self._steps[action.id] = _Step(before, made)
        return made

    def _take_back(self, action_id: str) -> list[Decision]:
        if not (step := self._steps.pop(action_id, None)):
            raise InputError("That decision was never saved, so there is nothing to undo.")
        self._look()
        if any(self._desk.decisions.get(each.key, replace(each, decision="undo")) != each for each in step.after):
            raise InputError("It has been decided anew elsewhere, so it stays as it is.")
        self._store(step.before)
        return step.before

    def _store(self, decisions: Sequence[Decision]) -> None:
        save_decisions(self._context.store, decisions, self.corpus, self._desk.catalogue.text_ids(decisions[0]))
        for each in decisions:
            self._desk.note(each)
        self._changed(self.wishes.how)


def _explained(error: Exception) -> str:
    if isinstance(error, ParapivotError):
        return str(error)
    log.error("The review met an unexpected error.", exc_info=error)
    return f"There was an unexpected error, which the terminal shows: {type(error).__name__}."
