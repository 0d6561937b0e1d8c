"""Keeping a corpus's decisions in a file that people commit, and merging that file with the store."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from parapivot.analysis.finding.personal import personal_spans
from parapivot.analysis.reviewing.desk import checked_label, settle_moved
from parapivot.analysis.reviewing.validity import settle
from parapivot.basics.errors import InputError
from parapivot.basics.records import Entity
from parapivot.files.formats.base import check_characters
from parapivot.files.formats.decoding import read_lines
from parapivot.files.formats.replacing import replacing
from parapivot.files.targets import Outputs, check_target
from parapivot.store.analysis.decisions import (
    MOVES,
    Decision,
    Key,
    Kind,
    read_decisions,
    read_shared,
    save_shared,
    texts_from_logs,
)
from parapivot.store.corpora import Corpus
from parapivot.store.utterances import read_utterances
from parapivot.text.amounts import plural
from parapivot.text.masking import mask, numbered
from parapivot.workflows.context import Context, log
from parapivot.workflows.reviewing import Reviewed, current_decisions, store_decisions

_MOST_NAMED = 10
# By whether a line has an utterance, a paraphrase and a message.
_KINDS_BY_TEXTS: dict[tuple[bool, ...], tuple[str, ...]] = {
    (True, True, False): get_args(Kind),
    (True, False, False): ("keep", "undo", *MOVES),
    (False, False, True): ("reject", "undo", *MOVES),
}


class _Merge:
    """The store's decisions as a file would have them, and the lines that the two last agreed on."""

    def __init__(self, context: Context, corpus: Corpus, path: Path) -> None:
        everywhere = {each.key: each for each in read_decisions(context.store)}
        stored = list((everywhere | current_decisions(context, corpus)).values())
        self.as_written = dict(zip((each.key for each in stored), _masked(context, corpus, stored), strict=True))
        # A file from an older version has the pair itself where a newer one has it masked.
        self._stored = {pair: each for each in stored for pair in (self.as_written[each.key].key, each.key)}
        self._shared = read_shared(context.store, corpus)
        self._is_file_known = not self._shared and path.exists() and Outputs(context.store).allows(path)

    def stored(self, filed: Decision) -> Decision | None:
        return self._stored.get(filed.key)

    def agrees(self, filed: Decision) -> bool:
        stored = self.stored(filed)
        if stored is None:
            return filed.decision == "undo"
        return filed == self.as_written[stored.key] or replace(filed, paraphrase=stored.paraphrase) == stored

    def unmasked(self, filed: Decision) -> Decision:
        if not (stored := self.stored(filed)):
            return filed
        return stored if self.agrees(filed) else replace(filed, paraphrase=stored.paraphrase)

    def was_shared(self, decision: Decision) -> bool:
        pair_digest, line_digest = _digests(decision)
        return self._shared.get(pair_digest) == line_digest

    def is_outdated(self, filed: Decision) -> bool:
        """Tells whether the store has had this decision, and has changed it since."""
        return not self.agrees(filed) and (self._is_file_known or self.was_shared(filed))

    def conflicts(self, filed: Decision) -> bool:
        stored = self.stored(filed)
        if stored is None or self.agrees(filed) or self.is_outdated(filed):
            return False
        return not self.was_shared(self.as_written[stored.key])


def _is_unaccepted(decision: Decision) -> bool:
    return decision.paraphrase not in ("", decision.accepted, decision.moved)


def _masked(context: Context, corpus: Corpus, decisions: Sequence[Decision]) -> list[Decision]:
    """A real message that nobody accepted may hold personal values, which must not reach a repository."""
    unaccepted = {each.ids[1]: each.paraphrase for each in decisions if _is_unaccepted(each)}
    from_logs = {unaccepted[key] for key in texts_from_logs(context.store, list(unaccepted))}
    given_up = {each.wording for each in decisions if each.decision == "reject" and each.paraphrase in from_logs}
    texts = sorted(from_logs | given_up)
    spans = dict(zip(texts, personal_spans(texts, corpus.language), strict=True)) if texts else {}
    taken, written = {each.key for each in decisions}, []
    for each in decisions:
        if each.decision == "reject" and spans.get(each.wording):
            each = replace(each, edited=None, entities=None)
        if _is_unaccepted(each) and spans.get(each.paraphrase):
            text = plain = mask(each.paraphrase, spans[each.paraphrase])
            number = 1
            while (each.utterance, text) in taken:
                text = numbered(plain, number := number + 1)
            each = replace(each, paraphrase=text)
            taken.add(each.key)
        written.append(each)
    return written


def save_file(context: Context, corpus_name: str | None, path: Path, force: bool) -> Reviewed:
    """Writes JSON Lines in the order of the texts and with no dates, so that a changed decision changes one line."""
    corpus = context.corpus(corpus_name)
    check_target(context.store, path)
    merge, own = _Merge(context, corpus, path), current_decisions(context, corpus)
    if path.exists() and not force:
        for number, filed in _read_file(path):
            if (stored := merge.stored(filed)) and stored.key not in own:
                raise InputError(f"{path}, line {number}, is a decision about another corpus. Name another file.")
            if not (merge.agrees(filed) or merge.is_outdated(filed)):
                raise InputError(
                    f"{path}, line {number}, is a decision that this store lacks. Load it first, which keeps your "
                    "newer decisions, or overwrite it with --force."
                )
    decisions = sorted((merge.as_written[pair] for pair in own), key=lambda each: each.key)
    with replacing(path, Outputs(context.store, force=True).approval(corpus)) as file:
        file.writelines(f"{_line(each)}\n".encode() for each in decisions)
    save_shared(context.store, corpus, dict(map(_digests, decisions)))
    return Reviewed.of(context, corpus, Counter(saved=len(decisions)))


def load_file(context: Context, corpus_name: str | None, path: Path, force: bool) -> Reviewed:
    """Takes what has changed in the file since the store last saved or loaded it. With `force`, it takes every line."""
    corpus = context.corpus(corpus_name)
    lines, merge = _settled(context, corpus, path), _Merge(context, corpus, path)
    if not force and (clashes := [str(number) for number, filed in lines if merge.conflicts(filed)]):
        raise InputError(
            f"{path} and this store decide differently about {plural(len(clashes), 'text')}, and neither is "
            f"known to be newer: line {', '.join(clashes[:_MOST_NAMED])}. Nothing was changed. Delete such a line to "
            "keep the store's decision, or take the file's with --force."
        )
    wanted = [filed for _, filed in lines if force or not merge.is_outdated(filed)]
    if outdated := len(lines) - len(wanted):
        log.info(f"Kept {plural(outdated, 'newer decision')} in place of the file's. --force takes the file's.")
    reviewed = store_decisions(context, corpus, list(map(merge.unmasked, wanted)))
    save_shared(context.store, corpus, dict(_digests(filed) for _, filed in lines))
    return reviewed


def _settled(context: Context, corpus: Corpus, path: Path) -> list[tuple[int, Decision]]:
    """Returns the file's decisions with their line numbers, each checked and each once."""
    with context.store.reading() as connection:
        sources = {each.text: each for each in read_utterances(connection, corpus).values()}
    lines: dict[Key, tuple[int, Decision]] = {}
    for number, each in _read_file(path):
        try:
            if each.decision in ("edit", "own") and each.utterance in sources:
                each = settle(each, sources[each.utterance])
            elif each.moved:
                each = settle_moved(replace(each, labels=tuple(map(checked_label, each.labels))))
            if lines.setdefault(each.key, (number, each))[1] != each:
                raise InputError("An earlier line decides otherwise about the same text.")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error} Nothing was changed.") from None
    return list(lines.values())


def _digests(decision: Decision) -> tuple[str, str]:
    pair, line = (hashlib.sha256(text.encode()).hexdigest()[:32] for text in (repr(decision.key), _line(decision)))
    return pair, line


def _line(decision: Decision) -> str:
    facts: dict[str, Any] = {
        "message" if name == "paraphrase" and not decision.utterance else name: value
        for name in ("utterance", "paraphrase", "was", "decision", "labels", "edited", "blind")
        if (value := getattr(decision, name)) or (name == "was" and decision.is_about_original)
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
    *,
    decision: Kind,
    utterance: str = "",
    paraphrase: str = "",
    message: str = "",
    edited: str | None = None,
    entities: Any = None,
    blind: bool = False,
    labels: Any = None,
    was: Any = None,
) -> Decision:
    spans = None if entities is None else tuple(map(Entity.from_json, entities))
    has = tuple(bool(text.strip()) for text in (utterance, paraphrase, message))
    is_original = has == (True, False, False)
    is_sound = (
        decision in _KINDS_BY_TEXTS.get(has, ())
        and (bool(edited) if decision == "edit" else not edited or (decision in ("reject", *MOVES) and not is_original))
        and (decision == "label") == bool(labels)
        and (was is not None) == is_original
        and all(type(each.start) is type(each.end) is int for each in spans or ())
    )
    if not (is_sound and isinstance(edited or "", str)):
        raise ValueError
    text = "" if is_original else paraphrase or message
    return Decision(utterance, text, decision, edited, spans, bool(blind), _labels(labels), _labels(was))


def _labels(value: Any) -> tuple[str, ...]:
    labels = [value] if isinstance(value, str) else value or []
    if not (isinstance(labels, list) and all(isinstance(label, str) and label.strip() for label in labels)):
        raise ValueError
    return tuple(labels)
