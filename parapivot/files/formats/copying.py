"""Giving a file back as it came: it is read again, and each record is followed by its paraphrases."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from parapivot.basics.records import Utterance
from parapivot.files.formats.base import Codec, Export, ExportRow, Parsed, Reading, Record
from parapivot.text.wording import letters_of

UNFIT = "paraphrases left out, since the format cannot hold them (an export as .jsonl with --flat can)"


class RowsByText:
    """An export's rows, found by their original's text. Files ask in the corpus's order, so few have to wait."""

    def __init__(self, export: Export) -> None:
        self._left = Counter[tuple[str, str]]((each.text, each.split) for each in export.originals)
        self._labelled = {(each.text, each.labels) for each in export.originals}.union(export.relabelled)
        self.labels = {labels for _, labels in self._labelled}
        self._held = {each.text for each in export.originals if each.is_held}
        self.set_aside = {each.text for each in export.set_aside if each.split == "train"}
        self._coming = (list(rows) for _, rows in groupby(export.rows, attrgetter("position")))
        self._waiting: dict[tuple[str, str], deque[list[ExportRow]]] = defaultdict(deque)

    def may_hold(self, found: Utterance, is_claimed: bool) -> bool:
        """False for a generated row, though it may have the text of one of the originals."""
        if is_claimed and found.text not in self._held:
            return False
        return not found.labels or (found.text, found.labels) in self._labelled

    def take(self, text: str, split: str) -> list[ExportRow]:
        """The original and its paraphrases; or nothing, if the export leaves it out."""
        key = (text, split)
        if not self._left.get(key):
            return []
        self._left[key] -= 1
        while not self._waiting[key]:
            rows = next(self._coming)
            self._waiting[rows[0].utterance.text, rows[0].utterance.split].append(rows)
        rows = self._waiting[key].popleft()
        if not self._waiting[key]:
            del self._waiting[key]
        return rows

    @property
    def unplaced(self) -> int:
        return self._left.total()


def _gist(utterance: Utterance) -> tuple[object, ...]:
    spans = sorted((each.entity, letters_of(utterance.text[each.start : each.end])) for each in utterance.entities)
    return letters_of(utterance.text), spans, utterance.is_held


@dataclass(kw_only=True)
class Copying(Reading):
    export: Export
    rows: RowsByText
    is_in_place: bool = False

    @property
    def keeps_all(self) -> bool:
        """The file takes the place of its owner's, on the disk or in a service, so it may lack none of their rows."""
        return self.is_in_place or bool(self.layout.get("is_project"))

    def rows_for(self, found: Utterance, split: str | None, is_claimed: bool) -> list[ExportRow]:
        """The row and its paraphrases. There is none for a generated row, or for one that the export leaves out."""
        # A Dialogflow agent names its intents in other files, which may have gone.
        is_unnamed = "_usersays_" in self.path.name and found.labels not in self.rows.labels
        known = replace(found, labels=()) if is_unnamed else found
        if split and self.rows.may_hold(known, is_claimed) and (rows := self.rows.take(found.text, split)):
            return rows
        if split != "train":
            return [ExportRow(found)] if self.keeps_all or (split is None and self.export.with_test) else []
        if self.keeps_all and not is_claimed and found.text in self.rows.set_aside:
            self.export.stayed.append(found.text)
            return [ExportRow(found)]
        return []

    def take(self, place: str, record: Record, codec: Codec[Record]) -> Sequence[tuple[Record, ExportRow]]:
        """Reading a record may mend its spans, which must not change a file that is written in place."""
        as_typed = copy(record) if self.is_in_place else record
        return [
            (as_typed if at == 0 and not row.is_relabelled else each, row)
            for at, (each, row) in enumerate(super().take(place, record, codec))
        ]

    def _take_parsed(
        self, place: str, record: Record, parsed: Parsed, codec: Codec[Record]
    ) -> Sequence[tuple[Record, ExportRow]]:
        old = parsed.utterance
        if not old.text or parsed.is_foreign:
            return [(record, ExportRow(old))]
        split = self.split_of(place, parsed.split_name)
        rows = self.rows_for(old, split, bool(parsed.origin) and split == "train")
        if rows and rows[0].is_relabelled:
            record, old = self._relabelled(record, codec, rows[0].utterance)
        written = [(record, row) for row in rows[:1]]
        if rows:
            self.export.mark_beside(rows[0], old)
        for row in rows[1:]:
            try:
                row.utterance.text.encode(self.options.encoding or "utf-8")
                reworded = codec.reword(record, old, row.utterance)
                if row.is_relabelled:
                    reworded = self._relabelled(reworded, codec, row.utterance)[0]
                again = codec.parse(reworded).utterance
                as_read = again if self.reads_entities else replace(again, entities=())
                is_sound = _gist(as_read) == _gist(row.utterance) and (row.is_relabelled or again.labels == old.labels)
            except ValueError:
                is_sound = False
            if not is_sound and row.source is None:
                raise cannot_relabel(row.utterance)
            if not is_sound:
                self.export.left_out.append(row)
                continue
            written.append((reworded, row))
            self.export.mark_beside(row, again)
        return written

    def _relabelled(self, record: Record, codec: Codec[Record], new: Utterance) -> tuple[Record, Utterance]:
        """Returns the record under the utterance's labels, and what a reader finds in it."""
        try:
            "".join(new.labels).encode(self.options.encoding or "utf-8")
            record = codec.relabel(record, new.labels)
            again = codec.parse(record).utterance
        except ValueError:
            raise cannot_relabel(new) from None
        if set(again.labels) != set(new.labels):
            raise cannot_relabel(new)
        return record, again


def cannot_relabel(utterance: Utterance) -> ValueError:
    return ValueError(
        f'it cannot hold "{utterance.text[:60]}" under the label {", ".join(utterance.labels)}, as review decided. '
        "Change that in your file, or clear the decision."
    )
