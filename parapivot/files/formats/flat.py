"""An export in parapivot's own columns, for a file in another format than the input's."""

from collections.abc import Iterator
from typing import Any

from parapivot.files.formats.base import EXPORT_COLUMNS, MARKED_TEXT, Export, ExportRow
from parapivot.files.formats.spans.markup import inline_text
from parapivot.files.formats.tables.cells import LIST_STARTS, as_text, parse_labels


def _extra_columns(export: Export, taken: tuple[str, ...]) -> dict[str, str]:
    """The input's other columns, and the names that they get beside ours."""
    names = dict.fromkeys(name for each in export.originals for name in each.extra or () if name != MARKED_TEXT)
    return {name: f"input_{name}" if name in (*taken, *EXPORT_COLUMNS) else name for name in names}


def _with_extras(export: Export) -> Iterator[tuple[ExportRow, dict[str, Any]]]:
    following, extra = {name for layout in export.layouts for name in layout.get("following", ())}, dict[str, Any]()
    for row in export.rows:
        is_original = row.source is None
        extra = dict(row.utterance.extra or {}) if is_original else {k: v for k, v in extra.items() if k in following}
        yield row, extra


def flat_grid(export: Export) -> Iterator[list[str | float]]:
    """A header, then the rows, under the input's own column names."""
    layout = next((layout for layout in export.layouts if "text" in layout), {})
    originals = export.originals
    inline = all(MARKED_TEXT in (each.extra or ()) for each in originals if each.entities)
    names = {
        "text": layout.get("text", "text"),
        "label": any(each.labels for each in originals) and (layout.get("label") or "label"),
        "group": any(each.group for each in originals) and (layout.get("group") or "group"),
        "split": any(each.split == "test" for each in originals) and "split",
        "entities": not inline and "entities",
    }
    own = {role: role if name in EXPORT_COLUMNS else name for role, name in names.items() if name}
    extras = _extra_columns(export, tuple(own.values()))
    order = {name: index for index, name in enumerate(layout.get("columns", ()))}
    header = sorted([*own.values(), *extras.values()], key=lambda name: order.get(name, len(order)))
    yield [*header, *EXPORT_COLUMNS]
    for row, extra in _with_extras(export):
        utterance = row.utterance
        values = {
            "text": inline_text(utterance) if inline else utterance.text,
            "label": _label_cell(utterance.labels, layout.get("label_separator")),
            "group": utterance.group or "",
            "split": utterance.split,
            "entities": as_text([entity.to_json() for entity in utterance.entities] or None),
        }
        cells = {name: values[role] for role, name in own.items()}
        cells |= {name: as_text(extra.get(key)) for key, name in extras.items()}
        yield [*(cells[name] for name in header), row.weight, row.source or "", str(row.route or "")]


def _label_cell(labels: tuple[str, ...], separator: str | None) -> str:
    joined = (separator or "").join(labels)
    reads_back = not joined.startswith((*LIST_STARTS, "{", "[{", "[[")) and parse_labels(joined, separator) == labels
    return joined if reads_back else as_text(list(labels))


def flat_objects(export: Export) -> Iterator[dict[str, Any]]:
    """Every object has the same keys, which is what Hugging Face datasets needs."""
    extras = _extra_columns(export, ("text", "labels", "entities", "group", "split"))
    has_groups = any(each.group for each in export.originals)
    has_test = any(each.split == "test" for each in export.originals)
    for row, extra in _with_extras(export):
        utterance = row.utterance
        yield {
            "text": utterance.text,
            "labels": list(utterance.labels),
            "entities": [entity.to_json() for entity in utterance.entities],
            "weight": float(row.weight),
            "source": row.source,
            "route": row.route and str(row.route),
            **({"group": utterance.group} if has_groups else {}),
            **({"split": utterance.split} if has_test else {}),
            **{name: extra.get(key) for key, name in extras.items()},
        }
