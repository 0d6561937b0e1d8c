"""A table's column that describes each label."""

from collections import Counter

from parapivot.files.formats.declared import Layout, describe, tidied
from parapivot.files.formats.tables.table import Cells, columns_named

_NAMES = ("intent_description", "label_description", "description")


class DescriptionColumn:
    """A description may stand in each of a label's rows or in one of them. One that varies describes the rows."""

    def __init__(self, columns: list[str]) -> None:
        self._column = next((found for name in _NAMES for found in columns_named(columns, [name])), None)
        self._texts: dict[str, str] = {}
        self._rows = Counter[str]()

    def note(self, label: object, record: Cells) -> None:
        if self._column and (name := tidied(label)):
            self._rows[name] += 1
            if (text := tidied(record.get(self._column))) and self._texts.setdefault(name, text) != text:
                self._column, self._texts = None, {}

    def declare(self, layout: Layout) -> None:
        if any(self._rows[label] > 1 for label in self._texts):
            for label, text in self._texts.items():
                describe(layout, label, text)
