"""Working out what each of a table's columns is for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import (
    EXPORT_COLUMNS,
    SPLIT_NAMES,
    NoUtterances,
    Reading,
    ReadOptions,
    check_characters,
)
from parapivot.files.formats.spans.markup import read_marked
from parapivot.files.formats.spans.offsets import holds_offsets
from parapivot.files.formats.spans.pieces import are_pieces
from parapivot.files.formats.spans.tokens import are_tags
from parapivot.files.formats.tables.cells import TRUTH, as_text, items_of, structure_of
from parapivot.files.formats.tables.table import USUAL_NAMES, Cells, Table, column_key, columns_named
from parapivot.text.wording import letters_of, text_key

_SAMPLE_SIZE, _FEW_VALUES = 2000, 6
# For a file with none of the usual names.
_RARER_NAMES = {"text": ("annot_utt", "tokens"), "label": ("cats", "accept")}
# Beside one of these, a `category` or a `tag` is a second level.
_SUREST_LABELS = ("label", "intent", "intent_name")
_BINARY = {"0", "1", "0.0", "1.0", ""}
_FLAGS = {
    **dict.fromkeys(("train", "training", "is_train", "is_training"), ("test", "train")),
    **dict.fromkeys(("test", "testing", "is_test"), ("train", "test")),
    **dict.fromkeys(("is_val", "is_valid", "is_validation", "is_dev"), ("train", "validation")),
}
_ROW_ID = re.compile(
    r"_?(id|idx|index|uid|uuid|guid|key|no|nr|row|#|(input|task)_hash)|unnamed: \d+|column 1|__index_level_\d+__", re.I
)
_SOME_ID = re.compile(r"(?!label|intent|class|categ|dialog|conv|group|lang).+([_ ]id|(?-i:Id|ID))", re.I)


@dataclass
class Roles:
    text: str
    label: str | None = None
    # A column of 0 and 1 for each label.
    one_hot: list[str] = field(default_factory=list)
    group: str | None = None
    split: str | None = None
    # What false and true stand for, where the split is a flag.
    flag: tuple[str, str] | None = None
    # Those that may say where the entities are: by offsets, by tags, or as the text again with markup.
    spans: list[str] = field(default_factory=list)
    tokens: str | None = None
    extras: list[str] = field(default_factory=list)
    # Row ids and what restates the text, which a paraphrase does not inherit.
    not_following: list[str] = field(default_factory=list)
    # Of an earlier export: the column of sources, and keys of the texts that have none.
    source: str | None = None
    originals: set[int] = field(default_factory=set)


def text_column_names(options: ReadOptions) -> tuple[str, ...]:
    return (options.text_column,) if options.text_column else (*USUAL_NAMES["text"], *_RARER_NAMES["text"])


def _choose(reading: Reading, columns: list[str], role: str, named: str | None) -> str | None:
    listing = f"Its columns are: {', '.join(name[:40] for name in columns[:30])}."
    if named == "":
        return None
    found = [named] if named in columns else columns_named(columns, [named] if named else USUAL_NAMES[role])
    if not named:
        found = found or columns_named(columns, _RARER_NAMES.get(role, ()))[:1]
        found = columns_named(found, _SUREST_LABELS) or found
    if len(found) > 1:
        raise InputError(
            f"{reading.path}: {' and '.join(found)} could each be the {role} column. {listing} "
            + (f"Choose with --{role}-column." if role != "split" else "Rename one.")
        )
    if not found and role == "text":
        raise NoUtterances(
            f"{reading.path} has no {f'column {named}' if named else 'text column'}. {listing} "
            "Name one with --text-column; if the first row is data, add --no-header."
        )
    if not found and named:
        raise InputError(f"{reading.path} has no column {named}. {listing}")
    return found[0] if found else None


def find_roles(reading: Reading, table: Table) -> Roles:
    options, columns = reading.options, table.columns
    roles = Roles(_choose(reading, columns, "text", options.text_column or (None if options.header else "1")) or "")
    others = [column for column in columns if column != roles.text]
    if options.header and not options.text_column and len(others) == 1 and len(others[0].split()) > 3:
        raise InputError(f"The first row of {reading.path} looks like data. Add --no-header, or --text-column.")
    check_characters(reading.path, "the names of its columns", columns)
    sample = [record for _, record in islice(table.records(), _SAMPLE_SIZE)]
    first = next((each[roles.text] for each in sample if each.get(roles.text)), "")
    if isinstance(first, list | dict) and not (are_pieces(first) or holds_tokens(roles.text)):
        raise NoUtterances(
            f"{reading.path} has no text column, since {roles.text} holds no strings. Name one with --text-column."
        )
    _find_sources(reading, table, roles)
    if reading.is_unlabelled:
        return roles
    others = [name for name in others if not (roles.source and name in EXPORT_COLUMNS and "route" in columns)]
    roles.spans = _find_spans(table, others, roles.text, sample)
    roles.tokens = next(iter(columns_named(others, ["tokens"])), None)
    rest = [name for name in others if name not in roles.spans]
    second = "2" if not options.header and rest == ["2"] else None
    given = second if options.label_column is None else options.label_column
    roles.label = _choose(reading, others if given else rest, "label", given)
    rest = [name for name in rest if name != roles.label]
    roles.group = _choose(reading, rest, "group", options.group_column)
    roles.split = _choose(reading, rest, "split", None)
    values = _few_values(table, [name for name in rest if name not in (roles.group, roles.split)])
    _find_split(reading, roles, values)
    binary = [name for name, seen in values.items() if name != roles.split and seen <= _BINARY and seen != {""}]
    if (
        given is None
        and not roles.label
        and len(binary := [name for name in binary if not _ROW_ID.fullmatch(name)]) > 1
    ):
        roles.one_hot = binary
    roles.extras = [name for name in rest if name not in (roles.group, roles.split, *roles.one_hot)]
    roles.not_following = [name for name in roles.extras if _is_id(name, sample) or _restates(name, roles.text, sample)]
    might_label = [name for name in roles.extras if name not in roles.not_following]
    if might_label and given is None and not (roles.label or roles.one_hot):
        reading.notes.append(f"No label column among {', '.join(might_label)}. Name one with --label-column.")
    elif given is None and (more := columns_named(might_label, USUAL_NAMES["label"])):
        reading.notes.append(
            f"The labels are from {roles.label}, and not {more[0]}. To change that, use --label-column."
        )
    return roles


def holds_tokens(column: str) -> bool:
    return column_key(column) in ("token", "word")


def _find_spans(table: Table, columns: Sequence[str], text_column: str, sample: Sequence[Cells]) -> list[str]:
    """Entities may be rare, so a column that says nothing in the sample is followed until it does."""

    def is_blank(cell: Any) -> bool:
        return set(map(as_text, items_of(cell or ""))) <= {"O", "{}"}

    found = {name for name in columns if any(_has_spans(each, name, text_column) for each in sample)}
    silent = {name for name in columns if all(is_blank(each.get(name)) for each in sample)}
    if silent and len(sample) == _SAMPLE_SIZE:
        for _, record in table.records():
            telling = {name for name in silent if not is_blank(record.get(name))}
            found |= {name for name in telling if _has_spans(record, name, text_column)}
            if not (silent := silent - telling):
                break
    found |= {*columns_named(silent, USUAL_NAMES["entities"]), *columns_named(columns, ["entities"])}
    return [name for name in columns if name in found]


def _has_spans(record: Cells, column: str, text_column: str) -> bool:
    cell, text = structure_of(record.get(column)), record.get(text_column)
    if not cell or holds_tokens(column):
        return False
    if isinstance(cell, str) and "]" in cell and (marked := read_marked(cell)).entities:
        return letters_of(marked.text) == letters_of(as_text(text))
    items = items_of(cell)
    if holds_offsets(cell) or (are_tags(items) and len(items) > 1 and set(items) != {"O"}):
        return True
    # The rest is not understood. Timings and sentence bounds have no name beside their numbers, or are not whole.
    is_numbered = len(items) > 2 and len(items) == len(items_of(text)) and all(type(each) is int for each in items)
    if columns_named([column], USUAL_NAMES["entities"]) or (is_numbered and re.search("tag|label|ner|bio", column)):
        return isinstance(cell, list | dict) or bool(re.search(r"\w\s*[:=]\s*\w|\b[BI]-\w", as_text(cell)))
    return isinstance(cell, list) and any(_has_bounds(each) and str in map(type, each.values()) for each in cell)


def _has_bounds(item: Any) -> bool:
    return isinstance(item, dict) and any(
        type(item[key]) is int and re.search("(?i)start|begin|offset", key) for key in item
    )


def _few_values(table: Table, columns: Collection[str]) -> dict[str, set[str]]:
    """All the values of each column that has only a few."""
    seen: dict[str, set[str]] = {name: set() for name in columns}
    if seen:
        for _, record in table.records():
            for name, values in list(seen.items()):
                values.add(as_text(record.get(name)).strip().casefold())
                if len(values) > _FEW_VALUES:
                    del seen[name]
            if not seen:
                break
    return seen


def _find_split(reading: Reading, roles: Roles, values: dict[str, set[str]]) -> None:
    """Whatever it is called, a column that says only train and test must keep test rows out of training."""
    if roles.split is None:
        for name, seen in values.items():
            splits = {SPLIT_NAMES.get(each) for each in seen - {""}}
            key = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
            is_named_so = key in ("set", "subset", "dataset", "fold")
            if key in _FLAGS and seen <= TRUTH.keys():
                is_among_labels = (
                    not roles.label
                    and not key.startswith("is_")
                    and sum(each <= _BINARY for each in values.values()) > 1
                )
                if is_among_labels and seen <= _BINARY:
                    if reading.options.split:
                        continue
                    raise InputError(
                        f"{reading.path}: the column {name} could be a label like those beside it, or the split. "
                        f"If it is a label, give --split train. If it is the split, rename it is_{key}."
                    )
                roles.split, roles.flag = name, _FLAGS[key]
                return
            if splits and None not in splits and (len(splits) > 1 or is_named_so):
                roles.split = name
                return
            is_doubtful = (key.startswith("is_") and key in _FLAGS) or (
                "train" in splits and (is_named_so or "test" in splits)
            )
            if is_doubtful and not reading.options.split:
                raise InputError(
                    f"{reading.path}: the column {name} looks like a split, but holds {', '.join(sorted(seen))}. "
                    "Make it say train, test or validation, or put every row in one split with --split."
                )


def _is_id(column: str, sample: Sequence[Cells]) -> bool:
    if _ROW_ID.fullmatch(column):
        return True
    return bool(_SOME_ID.fullmatch(column)) and len({as_text(each.get(column)) for each in sample}) == len(sample)


def _restates(column: str, text_column: str, sample: Sequence[Cells]) -> bool:
    """In most rows it holds the text again, or has an item for each of its words."""

    def restates(cell: Any, text: Any) -> bool:
        words, own = items_of(text), letters_of(as_text(text))
        is_per_word = isinstance(structure_of(cell), list) and len(items_of(cell)) == len(words) > 2
        # A label may well be spelt like a short text.
        repeats = cell == text or (len(words) > 2 and bool(own) and own in letters_of(as_text(cell)))
        return is_per_word or repeats or any(map(_has_bounds, items_of(cell)))

    filled = [each for each in sample[:200] if each.get(column) not in (None, "")]
    count = sum(restates(each[column], each.get(text_column)) for each in filled)
    return column_key(column) == "token" or count > len(filled) / 2


def _find_sources(reading: Reading, table: Table, roles: Roles) -> None:
    sources = [name for name in columns_named(table.columns, ["source"]) if name != roles.text]
    if sources and columns_named(table.columns, ["weight", "route"]) and reading.options.skip_generated:
        # An export keeps the input's `Source` or `sources`, and puts its own after them.
        roles.source = "source" if "source" in sources else sources[-1]
        unmarked = (record for _, record in table.records() if not record.get(roles.source))
        roles.originals = {
            text_key(as_text(record.get(roles.text)).encode(errors="replace").decode()) for record in unmarked
        }
