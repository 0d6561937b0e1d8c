"""Writing other labels into a table's cells, in the shape that those cells had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

from parapivot.files.formats.paths import get_at
from parapivot.files.formats.spans.offsets import choices_in
from parapivot.files.formats.tables.cells import as_text, spelt_like, structure_of
from parapivot.files.formats.tables.table import Cells

Labels = tuple[str, ...]


def label_cell(cell: Any, labels: Labels, separator: str | None) -> Any:
    value = structure_of(cell)
    if isinstance(value, dict | list) and choices_in(value):
        return with_choices(cell, labels)
    if isinstance(value, dict):
        scores = {name: name in labels for name in (*value, *labels)}
        kind = type(next(iter(value.values()), 1.0))
        return spelt_like(cell, {name: kind(score) for name, score in scores.items()})
    if isinstance(value, list):
        return spelt_like(cell, [_typed_like(value[0] if value else "", label) for label in labels])
    return separator.join(labels) if separator else _typed_like(value, labels[0])


def _typed_like(old: Any, label: str) -> Any:
    """A column of numbers cannot hold a name."""
    if isinstance(old, bool):
        return label == "true"
    return type(old)(label) if isinstance(old, int | float) else label


def with_choices(cell: Any, labels: Labels) -> Any:
    """Label Studio lists a text's labels among its spans. The first such list gets them all."""
    value = deepcopy(structure_of(cell))
    for item in filter(choices_in, value if isinstance(value, list) else [value]):
        own = get_at(item, ("value",)) or item
        own |= {"choices": list(labels)} if own.get("choices") else {"taxonomy": [each.split("/") for each in labels]}
        labels = ()
    return spelt_like(cell, value)


def flag_like(cell: Any, is_set: bool) -> Any:
    """For a column that has a 0 or a 1 for one label."""
    if isinstance(cell, bool | int | float):
        return type(cell)(is_set)
    return str(float(is_set) if "." in as_text(cell) else int(is_set))


def cells_by_label(records: Iterable[tuple[Labels, Cells]], columns: Sequence[str]) -> dict[str, dict[Labels, Any]]:
    """Of the columns that follow from the label, such as its name or its answer, each label's cell."""
    cells, sizes = defaultdict[str, dict[Labels, Any]](dict), Counter[Labels]()
    for labels, record in records:
        sizes[labels] += 1
        columns = [name for name in columns if cells[name].setdefault(labels, record.get(name)) == record.get(name)]
    if max(sizes.values(), default=0) < 2:
        return {}
    return {name: cells[name] for name in columns if len(set(map(as_text, cells[name].values()))) > 1}
