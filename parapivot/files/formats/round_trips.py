"""Round trips made elsewhere, as any table."""

from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.basics.records import DIRECT, UNCRAWLED, WRITTEN, Entity, RoundTrip, Route
from parapivot.files.formats.base import ReadOptions, check_text
from parapivot.files.formats.registry import open_table
from parapivot.files.formats.spans.markup import has_cx_markup, parse_markup, read_marked, without_cx_markup
from parapivot.files.formats.tables.cells import as_text, parse_labels
from parapivot.files.formats.tables.table import USUAL_NAMES, Cells, Table, columns_named
from parapivot.text.languages import parse_pivot

_ROUTE = ("forward_engine", "pivot", "back_engine")
# The route of pairs that name none. Nothing is known of a pivot, so they are checked as a chat model's rewordings are.
_PLAIN_ROUTE = Route("imported", DIRECT, "imported")
_NAMES = {
    "paraphrase": ("paraphrase", "rewording", "rewrite", "variant", "target", "sentence2", "question2", "text2"),
    "utterance": ("utterance", "original", *USUAL_NAMES["text"], "source", "sentence1", "question1", "text1"),
    "label": ("label", "intent", "category", "class"),
    **{name: (name,) for name in (*_ROUTE, "pivot_text")},
}
_SAMPLE_SIZE = 200
# The table's column for each role that has one.
Columns = dict[str, str]


@cache
def _route(forward: str, pivot: str, back: str) -> Route:
    if not (forward.strip() and back.strip()) or ":" in forward + back or not (forward + back).isprintable():
        raise ValueError("each engine needs a name, without a colon.")
    if parse_pivot(pivot) in (*UNCRAWLED, WRITTEN):
        raise ValueError(f'"{pivot}" is not a pivot. Name a language, or direct.')
    return Route(forward.strip(), parse_pivot(pivot), back.strip())


def _open(path: Path, options: ReadOptions) -> tuple[Table, Columns]:
    table = open_table(path, options, _NAMES["paraphrase"])
    found = {
        role: [each for name in own for each in columns_named(table.columns, [name])] for role, own in _NAMES.items()
    }
    columns = {role: own[0] for role, own in found.items() if own}
    required = ("utterance", *(_ROUTE if columns.keys() & set(_ROUTE) else ()), "paraphrase")
    if not table.columns or not (lacking := [role for role in required if role not in columns]):
        return table, columns
    if not columns and (plain := _open_without_header(path, options)):
        return plain
    raise InputError(
        f"{path} has no column {', '.join(lacking)}. Its columns are: {', '.join(table.columns)}. "
        "Name them in its first row."
    )


def _open_without_header(path: Path, options: ReadOptions) -> tuple[Table, Columns] | None:
    """The utterance comes before its paraphrase. A third column is the label if it alone holds single words."""
    table = open_table(path, replace(options, header=False), ())
    if table.columns not in (["1", "2"], ["1", "2", "3"]):
        return None
    rows = [record for _, record in islice(table.records(), _SAMPLE_SIZE)]
    # A title, or a spreadsheet's "sep=" line, fills one cell.
    rows = [row for row in rows if sum(bool(as_text(cell).strip()) for cell in row.values()) > 1] or rows
    short = [name for name in table.columns if all(len(as_text(row.get(name)).split()) < 2 for row in rows)]
    texts = [name for name in table.columns if name not in short or len(short) == len(table.columns) == 2]
    if len(texts) != 2 or any(as_text(rows[0].get(name)).isdigit() and _are_distinct(rows, name) for name in short):
        return None
    lengths = [max(len(as_text(row.get(name)).split()) for name in texts) for row in rows]
    if lengths[0] == 1 and sum(length > 1 for length in lengths) > 0.9 * (len(rows) - 1) > 0:
        raise InputError(
            f"The first row of {path} looks like a header. Call its columns utterance and paraphrase. "
            "If it is a pair, put such a header above it."
        )
    return table, dict(zip(("utterance", "paraphrase", "label"), [*texts, *short][: len(table.columns)], strict=False))


def _are_distinct(rows: list[Cells], column: str) -> bool:
    """Tells ids from numbered labels."""
    return len({as_text(row.get(column)) for row in rows}) == len(rows)


def read_round_trips(path: Path, options: ReadOptions) -> tuple[list[RoundTrip], Counter[str]]:
    """Returns the round trips, and the rows skipped by reason."""
    table, columns = _open(path, options)
    keys = [columns.get(role, "") for role in ("utterance", *_ROUTE, "paraphrase", "pivot_text")]
    label = columns.get("label")
    trips, skipped = [], Counter[str]()
    for place, record in table.records():
        utterance, forward, pivot, back, paraphrase, pivot_text = (as_text(record.get(key)) for key in keys)
        for text in (utterance, paraphrase, pivot_text):
            check_text(path, place, text)
        if not utterance.strip() or not paraphrase.strip():
            skipped["no paraphrase" if utterance.strip() else "no utterance"] += 1
            continue
        try:
            labels = (parse_labels(record.get(label)) or None) if label else None
            check_text(path, place, "".join(labels or ()))
            entities: tuple[Entity, ...] = ()
            if has_cx_markup(utterance):
                marked = read_marked(utterance)
                utterance, entities = marked.text, marked.entities
            elif "]" in utterance:
                utterance, entities = parse_markup(utterance, strict=False)
                paraphrase = parse_markup(paraphrase, strict=False)[0] if entities else paraphrase
            paraphrase = without_cx_markup(paraphrase)
            route = _route(forward, pivot, back) if "pivot" in columns else _PLAIN_ROUTE
            trips.append(RoundTrip(utterance, labels, route, pivot_text or None, paraphrase, entities))
        except (ValueError, InputError) as error:
            raise InputError(f"{path}, {place}: {error}") from None
    if not trips:
        raise InputError(f"{path} holds no round trips.")
    return trips, skipped + table.skipped
