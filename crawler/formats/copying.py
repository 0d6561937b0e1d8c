"""Giving a file back as it came: it is read again, and each record is followed by its paraphrases."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter

from parapivot.crawler.formats.base import Codec, Export, ExportRow, Parsed, Reading, Record
from parapivot.crawler.records import Utterance
from parapivot.crawler.text.wording import letters_of

UNFIT = "paraphrases left out, since the format cannot hold them (an export as .jsonl with --flat can)"


class Rows:
    """An export's rows, found by their original's text. Files ask in the corpus's order, so few have to wait."""

    def __init__(self, export: Export) -> None:
        self._left = Counter[tuple[str, str]]((each.text, each.split) for each in export.originals)
        self._coming = (list(rows) for _, rows in groupby(export.rows, attrgetter("position")))
        self._waiting: dict[tuple[str, str], deque[list[ExportRow]]] = defaultdict(deque)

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
    rows: Rows

    def rows_for(self, text: str, split: str) -> list[ExportRow]:
        return self.rows.take(text, split)

    def _take_parsed(
        self, place: str, record: Record, parsed: Parsed, codec: Codec[Record]
    ) -> Sequence[tuple[Record, ExportRow]]:
        old, split = parsed.utterance, self.split_of(place, parsed.split_name)
        if not old.text or (split is None and self.export.with_test):
            return [(record, ExportRow(old))]
        rows = self.rows_for(old.text, split or "")
        written = [(record, row) for row in rows[:1]]
        for row in rows[1:]:
            try:
                row.utterance.text.encode(self.options.encoding or "utf-8")
                reworded = codec.reword(record, old, row.utterance)
                again = codec.parse(reworded).utterance
                as_read = again if self.reads_entities else replace(again, entities=())
                is_sound = _gist(as_read) == _gist(row.utterance) and again.labels == old.labels
            except ValueError:
                is_sound = False
            if not is_sound:
                self.export.left_out.append(row)
                self.export.altered[UNFIT] += 1
                continue
            written.append((reworded, row))
            if not self.layout.get("has_marks"):
                self.export.mark_beside(row, again.text)
        return written
