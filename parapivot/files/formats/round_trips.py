"""Round trips made elsewhere, as any table."""

from collections import Counter
from functools import cache
from pathlib import Path

from parapivot.basics.errors import InputError
from parapivot.basics.records import FOUND, OWN, Entity, RoundTrip, Route
from parapivot.files.formats.base import ReadOptions, check_text
from parapivot.files.formats.registry import open_table
from parapivot.files.formats.spans.markup import has_cx_markup, parse_markup, read_marked, without_cx_markup
from parapivot.files.formats.tables.cells import as_text, parse_labels
from parapivot.files.formats.tables.table import columns_named
from parapivot.text.languages import parse_pivot

_REQUIRED = ("utterance", "forward_engine", "pivot", "back_engine", "paraphrase")


@cache
def _route(forward: str, pivot: str, back: str) -> Route:
    if not (forward.strip() and back.strip()) or ":" in forward + back or not (forward + back).isprintable():
        raise ValueError("each engine needs a name, without a colon.")
    if parse_pivot(pivot) in (FOUND, OWN):
        raise ValueError(f'"{pivot}" is not a pivot. Name a language, or direct.')
    return Route(forward.strip(), parse_pivot(pivot), back.strip())


def read_round_trips(path: Path, options: ReadOptions) -> tuple[list[RoundTrip], Counter[str]]:
    """The round trips, and the rows skipped by reason."""
    table = open_table(path, options, ["paraphrase"])
    column = {
        name: next(iter(columns_named(table.columns, [name])), None) for name in (*_REQUIRED, "label", "pivot_text")
    }
    if table.columns and (lacking := [name for name in _REQUIRED if column[name] is None]):
        raise InputError(f"{path} has no column {', '.join(lacking)}. Its columns are: {', '.join(table.columns)}.")
    keys, label = [column[name] or "" for name in (*_REQUIRED, "pivot_text")], column["label"]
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
            route = _route(forward, pivot, back)
            trips.append(RoundTrip(utterance, labels, route, pivot_text or None, paraphrase, entities))
        except (ValueError, InputError) as error:
            raise InputError(f"{path}, {place}: {error}") from None
    if not trips:
        raise InputError(f"{path} holds no round trips.")
    return trips, skipped + table.skipped
