"""Reading back what a person typed into a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from parapivot.analysis.reviewing.desk import Desk
from parapivot.basics.errors import InputError
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import open_table
from parapivot.files.formats.tables import delimited
from parapivot.files.formats.tables.cells import as_text
from parapivot.files.formats.tables.table import columns_named
from parapivot.review.sheet_writing import BLIND, COLUMNS
from parapivot.store.analysis.decisions import MOVES, Decision, Key, Kind
from parapivot.store.texts import find_texts
from parapivot.text.masking import could_hide, is_masked
from parapivot.text.scope import is_out_of_scope
from parapivot.text.wording import plain_form
from parapivot.workflows.command_options import ReviewOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.reviewing import Reviewed, open_bare_desk, store_decisions

# By their plain forms.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("keep", "k", "yes", "y", "accept", "confirm"), "keep"),
    **dict.fromkeys(("reject", "r", "no", "n"), "reject"),
    **dict.fromkeys(("label", "l", "relabel", "anotherlabel", "newlabel"), "label"),
    **dict.fromkeys(("outofscope", "o", "oos"), "out_of_scope"),
    "edit": "edit",
    "own": "own",
    "undo": "undo",
}
_TOPIC = re.compile(r"Topic \d+: ")
_MOST_NAMED = 10
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Answer:
    """One row's cells."""

    utterance: str
    paraphrase: str
    decision: str = ""
    edited: str = ""
    label: str = ""
    new_label: str = ""
    sample: str = ""

    @property
    def is_filled_in(self) -> bool:
        return bool((self.decision + self.edited + self.new_label).strip())

    @property
    def is_about_its_heading(self) -> bool:
        """Such a row is about the original or the topic in its first cell."""
        return not (self.paraphrase + self.edited).strip()

    def kind(self) -> Kind:
        word, has_label, has_text = self.decision.strip(), self.new_label.strip(), self.edited.strip()
        if (kind := _KINDS.get(plain_form(word) if word else "edit")) is None:
            raise InputError(f'The decision "{word[:40]}" is not keep, reject, edit, own, label, out of scope or undo.')
        if (has_text and kind in ("reject", "undo")) or (has_label and kind in ("reject", "undo", "out_of_scope")):
            other = "a new label" if has_label else "an edited text"
            raise InputError(f"It says {word}, but also has {other}. Clear one of the two.")
        if kind == "label" and not has_label:
            raise InputError("It says label, but has nothing under `new label`.")
        if kind == "edit" and not (has_text or has_label):
            raise InputError("It says edit, but has no edited text.")
        return "label" if has_label else "edit" if has_text and kind == "keep" else kind


def _as_typed(text: str) -> str:
    """A spreadsheet may trim a cell, escape it or change its quotes."""
    return " ".join(delimited.unescape(text).translate(_STRAIGHT_QUOTES).split())


def _as_label(text: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return plain_form(text).lstrip("0")


def _find(cell: str, known: Collection[str], same: Callable[[str], str] = _as_typed) -> str | None:
    """Returns the text that a cell stands for."""
    if exact := next((text for text in (cell, delimited.unescape(cell), cell.strip()) if text in known), None):
        return exact
    found = [text for text in known if same(text) == same(delimited.unescape(cell))]
    return found[0] if len(found) == 1 else None


class Reader:
    """Turns what a person typed into decisions. Each is checked against those that came before it."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._catalogue, self._labels = desk, desk.catalogue, set(desk.labels())
        self._by_form = defaultdict[str, set[str]](set)
        for position in desk.catalogue.train:
            text = desk.catalogue.data.utterances[position].text
            self._by_form[plain_form(text)].add(text)
        self._former = defaultdict[str, list[tuple[str, ...]]](list)
        for each in desk.decisions.values():
            if each.is_about_original:
                self._former[each.utterance] += [each.was, each.labels]

    def source_of(self, answer: Answer) -> str | None:
        alike = self._by_form.get(plain_form(delimited.unescape(answer.utterance)), set())
        return _find(answer.utterance, alike) or _find(answer.utterance, alike, plain_form)

    def is_about_a_topic(self, answer: Answer) -> bool:
        return bool(_TOPIC.match(answer.utterance.strip())) and not self.source_of(answer)

    def labels_shown(self, answer: Answer) -> tuple[str, ...] | None:
        """The labels that its `label` cell stands for, which its utterance has or once had."""
        if not (answer.label.strip() and (source := self.source_of(answer))):
            return None
        positions = self._catalogue.positions_of(source)
        now = [*map(self._catalogue.labels_in_file, positions), *map(self._desk.labels_of, positions)]
        known = {", ".join(labels): labels for labels in (*now, *self._former[source])}
        if (found := _find(answer.label, known, _as_label)) is None:
            raise InputError(
                f'Its label is "{answer.label[:40]}", but its utterance has "{", ".join(now[0])}". '
                "Put the label back, and write the one that you want under `new label`."
            )
        return known[found]

    def _asked(self, answer: Answer, source: str, text: str) -> Decision:
        kind, edited = answer.kind(), answer.edited.strip() or None
        asked = Decision(source, text, kind, edited, blind=answer.sample.strip().casefold() == BLIND)
        if kind != "label":
            return asked
        name = delimited.unescape(answer.new_label).strip()
        if label := _find(name, self._labels, _as_label):
            return replace(asked, labels=(label,))
        if is_out_of_scope(name):
            return replace(asked, decision="out_of_scope")
        # A slip of the finger must not make a label.
        if source and plain_form(answer.decision) != "newlabel":
            raise InputError(f'There is no label "{name[:40]}". To make it, write "new label" under `decision`.')
        self._labels.add(name)
        return replace(asked, labels=(name,))

    def _settled(self, asked: Decision) -> list[Decision]:
        made = self._desk.settle(asked)
        for each in made:
            self._desk.note(each)
        return made

    def on_message(self, answer: Answer, text: str) -> list[Decision]:
        return self._settled(self._asked(answer, "", text)) if self._desk.open_messages([text]) else []

    def decisions(self, answer: Answer) -> list[Decision]:
        """There is one, unless a masked paraphrase stands for several texts, or others follow from it."""
        answer.kind()
        if (source := self.source_of(answer)) is None:
            corpus = self._catalogue.data.corpus.name
            raise InputError(f'"{answer.utterance[:60]}" is not a training utterance of {corpus}.')
        if answer.is_about_its_heading:
            return self._settled(replace(self._asked(answer, source, ""), was=self._labels_in_file(answer, source)))
        if plain_form(answer.decision) == "own" or not answer.paraphrase.strip():
            [own] = self._settled(Decision(source, answer.edited.strip() or answer.paraphrase, "own"))
            asked = self._asked(
                replace(answer, edited="") if answer.kind() in MOVES else answer, source, own.paraphrase
            )
            return self._settled(asked) if asked.decision in MOVES else [own]
        texts = self._texts_meant(source, answer.paraphrase)
        if not texts and (corrected := _find(answer.paraphrase, self._known(source), plain_form)):
            # The person has mended its case or punctuation, and means to keep it so.
            texts, is_kept = [corrected], answer.kind() in ("keep", "label") and not answer.edited.strip()
            answer = replace(answer, edited=delimited.unescape(answer.paraphrase)) if is_kept else answer
        if not texts:
            raise _unknown_paraphrase(answer.paraphrase)
        if len(texts) > 1 and answer.kind() in ("keep", "label") and not answer.edited.strip():
            raise InputError("Several messages look like this when masked. Keep the right one on the review page.")
        return [each for text in texts for each in self._settled(self._as_shown(answer, source, text))]

    def _as_shown(self, answer: Answer, source: str, text: str) -> Decision:
        """A text that is no paraphrase is kept for the label beside it, though its utterance may have left that."""
        asked, position = self._asked(answer, source, text), self._catalogue.position_of(source)
        rows, shown = self._catalogue.proposals(position).get(text), self.labels_shown(answer)
        earlier = self._desk.decisions.get(asked.key)
        is_free = not self._catalogue.checked.keeps_meaning[rows[0]] if rows else earlier and earlier.labels == shown
        is_left = shown and all(self._desk.labels_of(at) != shown for at in self._catalogue.positions_of(source))
        if asked.decision in ("keep", "edit") and is_free and shown and is_left:
            return replace(asked, decision="label", labels=shown)
        return asked

    def _labels_in_file(self, answer: Answer, source: str) -> tuple[str, ...]:
        filed = set(map(self._catalogue.labels_in_file, self._catalogue.positions_of(source)))
        if (shown := self.labels_shown(answer)) is not None and shown in filed:
            return shown
        if len(filed) > 1:
            raise InputError("Your file has that text under several labels. Say which you mean, under `label`.")
        return filed.pop()

    def _known(self, source: str) -> dict[str, bool]:
        """The utterance's paraphrases, each with whether a sheet may have masked it."""
        proposals = self._catalogue.proposals(self._catalogue.position_of(source))
        decided = dict.fromkeys(self._desk.decided_under(source), True)
        return decided | {text: any(map(self._catalogue.checked.is_personal, rows)) for text, rows in proposals.items()}

    def _texts_meant(self, source: str, cell: str) -> list[str]:
        known = self._known(source)
        if text := _find(cell, known):
            return [text]
        masked = _as_typed(cell)
        if not is_masked(masked):
            return []
        return [text for text, is_personal in known.items() if is_personal and could_hide(masked, _as_typed(text))]

    def is_untouched(self, answer: Answer) -> bool:
        """Tells whether the cell is one of the utterance's paraphrases, or it is too late to tell."""
        source = self.source_of(answer)
        return not (source and answer.paraphrase.strip()) or bool(self._texts_meant(source, answer.paraphrase))


def _unknown_paraphrase(cell: str) -> InputError:
    return InputError(
        f'"{cell[:60]}" is not one of that utterance\'s paraphrases. Put a change under `edited`, '
        "or decide `own` for one that you wrote."
    )


def _read_answers(path: Path, encoding: str | None) -> list[tuple[str, Answer]]:
    table = open_table(path, ReadOptions(encoding), ["decision"])
    names = [next(iter(columns_named(table.columns, [name])), "") for name in (*COLUMNS, "sample")]
    if lacking := [wanted for wanted, name in zip(COLUMNS[:3], names, strict=False) if not name]:
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are: {', '.join(table.columns)}.")
    return [
        (place, Answer(*(as_text(record.get(name)) if name else "" for name in names)))
        for place, record in table.records()
    ]


def _in_order(reader: Reader, answers: Sequence[tuple[str, Answer]]) -> Iterator[tuple[str, Answer]]:
    """Topics come first, since other rows may use their labels. Originals come last, and take their rows with them."""
    of_topics = [(place, each) for place, each in answers if reader.is_about_a_topic(each)]
    whole = {each.utterance: each for _, each in of_topics if each.is_about_its_heading and each.is_filled_in}
    with_messages = {each.utterance for _, each in of_topics if not each.is_about_its_heading}
    for place, each in of_topics:
        if not each.is_about_its_heading:
            heading = whole.get(each.utterance, each)
            is_own = (each.decision + each.new_label).strip()
            yield place, each if is_own else replace(each, decision=heading.decision, new_label=heading.new_label)
        elif each.is_filled_in and each.utterance not in with_messages:
            yield place, each
    others = (each for each in answers if not reader.is_about_a_topic(each[1]))
    yield from sorted(
        others, key=lambda each: (each[1].is_about_its_heading, plain_form(each[1].decision) != "newlabel")
    )


def apply_sheet(context: Context, options: ReviewOptions, path: Path) -> Reviewed:
    """A row that nobody has touched changes nothing. One bad row stops them all."""
    desk = open_bare_desk(context, options.corpus)
    reader, answers = Reader(desk), _read_answers(path, options.encoding)
    cells = [text for _, each in answers for text in (each.paraphrase, delimited.unescape(each.paraphrase))]
    with context.store.writing() as connection:
        stored = set(find_texts(connection, cells))
    decisions, answered, problems = dict[Key, Decision](), dict[Key, tuple[str, Decision]](), dict[str, InputError]()
    for place, answer in _in_order(reader, answers):
        try:
            made = _decisions_in(reader, answer, stored)
            for each in made[:1] if answer.is_about_its_heading else made:
                first, earlier = answered.setdefault(each.key, (place, each))
                if earlier != each:
                    raise InputError(f"It disagrees with {first} about the same text.")
            decisions |= {each.key: each for each in made}
        except InputError as error:
            problems[place] = error
    if named := [f"{place}: {problems[place]}" for place, _ in answers if place in problems]:
        more = f" And {len(named) - _MOST_NAMED:,} more." if len(named) > _MOST_NAMED else ""
        raise InputError(f"Nothing was applied. {path}, {' '.join(named[:_MOST_NAMED])}{more}")
    warnings = [(place, warning) for place, each in answered.values() if (warning := desk.warning_about(each))]
    for place, warning in warnings[:_MOST_NAMED]:
        log.warning(f"{path}, {place}: {warning}")
    if len(warnings) > _MOST_NAMED:
        log.warning(f"There are {len(warnings) - _MOST_NAMED:,} more such rows.")
    return store_decisions(context, desk.catalogue.data.corpus, list(decisions.values()), options)


def _decisions_in(reader: Reader, answer: Answer, stored: Collection[str]) -> list[Decision]:
    # A paraphrase may have left its utterance since the sheet was written, and nobody has then changed the cell.
    text = next((each for each in (answer.paraphrase, delimited.unescape(answer.paraphrase)) if each in stored), None)
    if reader.is_about_a_topic(answer):
        if answer.is_about_its_heading:
            raise InputError("A decision about a topic is for its messages in the sheet, and none is left there.")
        if not text:
            raise InputError(f'"{answer.paraphrase[:60]}" is not in the logs. Put a change under `edited`.')
        return reader.on_message(answer, text) if answer.is_filled_in else []
    reader.labels_shown(answer)
    if answer.is_filled_in:
        return reader.decisions(answer)
    if not (text or is_masked(answer.paraphrase) or reader.is_untouched(answer)):
        raise _unknown_paraphrase(answer.paraphrase)
    return []
