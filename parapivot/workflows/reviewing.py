"""Opening a corpus for review, and keeping its decisions in a file."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np

from parapivot.analysis.acceptance import accepted_share
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.exporting import choose_for_export
from parapivot.analysis.judging import Judged
from parapivot.analysis.reviewing.desk import Desk
from parapivot.analysis.reviewing.validity import settle
from parapivot.analysis.store.decisions import Decision, Kind, read_decisions, save_decisions
from parapivot.analysis.targets import Outputs, check_target
from parapivot.crawler.errors import InputError
from parapivot.crawler.formats.base import check_characters
from parapivot.crawler.formats.decoding import read_lines
from parapivot.crawler.formats.replacing import replacing
from parapivot.crawler.records import FOUND_ROUTE, Entity, Row
from parapivot.crawler.store.corpora import Corpus
from parapivot.crawler.store.utterances import read_utterances
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset
from parapivot.workflows.options import Choosing, Judging, Subset


@dataclass(frozen=True)
class Reviewed:
    # How many decisions of each kind were stored, or how many rows or lines were written.
    counts: Counter[str]
    # What people accepted in blind samples of this corpus, with its interval.
    blind: Row

    @classmethod
    def of(cls, context: Context, corpus: Corpus, counts: Counter[str]) -> "Reviewed":
        return cls(counts, accepted_share(each for each in read_decisions(context.store, corpus) if each.blind))


def open_desk(context: Context, subset: Subset, judging: Judging, choosing: Choosing) -> Desk:
    judged = judge_dataset(context, open_dataset(context, subset, needs_paraphrases=False, how=judging), judging)
    return Desk(judged, choose_for_export(judged, choosing), choosing.per_utterance)


def open_bare_desk(context: Context, corpus: str | None) -> Desk:
    """For storing decisions, which takes no model and no check."""
    data = open_dataset(context, Subset(corpus=corpus), needs_paraphrases=False)
    unknown, verdicts = np.full(len(data), np.nan), np.full(len(data), "unreviewed", object)
    judged = Judged(data, None, unknown, unknown, verdicts, [], np.where(data.on_route(FOUND_ROUTE), 0, np.nan))
    train: dict[int, list[int]] = {at: [] for at, each in enumerate(data.utterances) if each.split == "train"}
    return Desk(judged, Selection(train, verdicts, "faithful"), 0)


def store_decisions(context: Context, corpus: Corpus, decisions: Sequence[Decision]) -> Reviewed:
    before = {(each.utterance, each.paraphrase): each for each in read_decisions(context.store)}
    new = [each for each in decisions if before.get((each.utterance, each.paraphrase)) != each]
    save_decisions(context.store, new)
    counts = Counter[str](each.decision for each in new)
    counts.update(unchanged=len(decisions) - len(new))
    return Reviewed.of(context, corpus, +counts)


def save_file(context: Context, corpus_name: str | None, path: Path, force: bool) -> Reviewed:
    """JSON Lines, in the order of the texts and with no dates, so that a change to one decision changes one line."""
    corpus = context.corpus(corpus_name)
    check_target(context.store, path)
    decisions = read_decisions(context.store, corpus)
    if not Outputs(context.store, force).allows(path) and {_line(each) for _, each in _read_file(path)} - set(
        map(_line, decisions)
    ):
        raise InputError(f"{path} has decisions that this store lacks. Load it first, or overwrite it with --force.")
    with replacing(path, Outputs(context.store, force=True).approval(corpus)) as file:
        file.writelines(f"{_line(each)}\n".encode() for each in decisions)
    return Reviewed.of(context, corpus, Counter(saved=len(decisions)))


def _line(decision: Decision) -> str:
    facts: dict[str, Any] = {
        name: value
        for name in ("utterance", "paraphrase", "decision", "edited", "blind")
        if (value := getattr(decision, name))
    }
    if decision.entities is not None:
        facts["entities"] = [each.to_json() for each in decision.entities]
    return json.dumps(facts, ensure_ascii=False)


def _read_file(path: Path) -> list[tuple[int, Decision]]:
    decisions = []
    for number, line in enumerate(read_lines(path), start=1):
        try:
            if line.strip():
                check_characters(path, f"line {number}", facts := json.loads(line))
                decisions.append((number, _decision(**facts)))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise InputError(
                f"{path}, line {number}: not a decision as `review --save` writes one. Nothing was changed."
            ) from None
    return decisions


def _decision(
    utterance: str,
    paraphrase: str,
    decision: Kind,
    edited: str | None = None,
    entities: Any = None,
    blind: bool = False,
) -> Decision:
    spans = None if entities is None else tuple(map(Entity.from_json, entities))
    is_sound = (
        decision in get_args(Kind)
        and (decision == "edit") == bool(edited)
        and all(type(each.start) is type(each.end) is int for each in spans or ())
    )
    if not (is_sound and utterance.strip() and paraphrase.strip() and isinstance(edited or "", str)):
        raise ValueError
    return Decision(utterance, paraphrase, decision, edited, spans, bool(blind))


def load_file(context: Context, corpus_name: str | None, path: Path) -> Reviewed:
    """Its decisions take the place of the store's about the same pairs. Any others stay."""
    corpus, decisions = context.corpus(corpus_name), dict[tuple[str, str], Decision]()
    with context.store.reading() as connection:
        sources = {each.text: each for each in read_utterances(connection, corpus).values()}
    for number, each in _read_file(path):
        try:
            if each.decision in ("edit", "own") and each.utterance in sources:
                each = settle(each, sources[each.utterance])
            if decisions.setdefault((each.utterance, each.paraphrase), each) != each:
                raise InputError("An earlier line decides otherwise about the same paraphrase.")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error} Nothing was changed.") from None
    reviewed = store_decisions(context, corpus, list(decisions.values()))
    Outputs(context.store).adopt(corpus, path)
    return reviewed
