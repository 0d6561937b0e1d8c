"""What one cell can hold: a text, labels, or a list or an object that a spreadsheet has as text."""

import ast
import json
from typing import Any

from parapivot.files.formats.spans.offsets import choices_in
from parapivot.files.formats.spans.tokens import are_tags

LIST_STARTS = ('["', "['", "[]")
_STRUCTURE_STARTS = (*LIST_STARTS, "[{", "[[", "[(", '{"', "{'", "[ ", "[\n", "{}")
TRUTH = {**dict.fromkeys(("1", "1.0", "true", "yes"), True), **dict.fromkeys(("0", "0.0", "false", "no", ""), False)}


def as_text(value: Any) -> str:
    return (
        value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False, default=str)
    )


def structure_of(cell: Any) -> Any:
    """A text that spells a list or an object, in JSON or as pandas does, as that. Anything else as it is."""
    if not (isinstance(cell, str) and cell.startswith(_STRUCTURE_STARTS)):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        try:
            return json.loads(json.dumps(ast.literal_eval(cell.replace("' '", "', '"))))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return cell


def spelt_like(cell: Any, value: Any) -> Any:
    """The value as text, if the cell had its own as text."""
    if not isinstance(cell, str):
        return value
    return repr(value) if "'" in cell[:3] else as_text(value)


def parse_labels(cell: Any, separator: str | None = None) -> tuple[str, ...]:
    value = structure_of(cell)
    if isinstance(value, str) and value.startswith(LIST_STARTS):
        raise ValueError('a list of labels must look like ["a", "b"].')
    if isinstance(value, dict):  # Label Studio's choices, or spaCy's score for each category.
        is_scored = all(isinstance(score, int | float) for score in value.values())
        value = [name for name, score in value.items() if score >= 0.5] if is_scored else choices_in(value) or [value]
    if not isinstance(value, list):
        value = as_text(value).split(separator) if separator else [value]
    if any(isinstance(label, dict | list) for label in value):
        raise ValueError(
            'a label must be a string or a number. Name another column with --label-column, or "" for none.'
        )
    return tuple(dict.fromkeys(label for each in value if (label := as_text(each).strip())))


def items_of(cell: Any) -> list[Any]:
    """Of a list, or of a text with spaces between them. Tags may have commas."""
    value = structure_of(cell)
    if isinstance(value, list):
        return value
    return tags if are_tags(tags := as_text(value).replace(",", " ").split()) else as_text(value).split()
