"""The one reader and writer of JSON examples: from any dialect to a table's records, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from parapivot.basics.errors import InputError
from parapivot.files.formats.base import SPLIT_NAMES, NoUtterances
from parapivot.files.formats.json.dialects import DOCUMENTS, EXAMPLES, INTENT_KEYS, NOT_READ, Document, ExampleShape
from parapivot.files.formats.paths import delete_at, get_at, set_at
from parapivot.files.formats.tables.table import USUAL_NAMES, Cells, Copied, Records, Table, columns_named


class Shelf(NamedTuple):
    """A list of examples in a document, and the columns that they all get from their surroundings."""

    name: str
    items: list[Any]
    given: Cells


def _walk(value: Any, path: Sequence[str], key: str = "") -> Iterator[tuple[str, Any, list[Any]]]:
    """Each list at the path, with the last key that a * stood for and the object around it."""
    step, *rest = path
    children: Iterable[tuple[str, Any]]
    if step == "*":
        children = (
            value.items()
            if isinstance(value, dict)
            else (("", each) for each in value)
            if isinstance(value, list)
            else ()
        )
    else:
        children = [(key, get_at(value, (step,)))]
    for name, child in children:
        if rest:
            yield from _walk(child, rest, name)
        elif isinstance(child, list):
            yield name, value, child


def _is_example(item: Any) -> bool:
    return isinstance(item, dict) or EXAMPLES["spaCy"].fits(item) or EXAMPLES["CLINC150"].fits(item)


def _describe(document: dict[str, Any]) -> Document | None:
    """None for an object that is one example."""
    has_text = any(isinstance(document[key], str) for key in columns_named(document, USUAL_NAMES["text"]))
    for each in DOCUMENTS.values():
        if any(items for *_, items in _walk(document, each.path)):
            return each
    lists = {
        key: value[0] for key, value in document.items() if isinstance(value, list) and value and _is_example(value[0])
    }
    if has_text or "tokens" in document or EXAMPLES["Label Studio"].fits(document):
        own = (*USUAL_NAMES["entities"], "tokens", "label", "annotations", "relations", "options", "predictions")
        lists = {key: first for key, first in lists.items() if not columns_named([key], own)}
    if lists and all(key and key.removeprefix("oos_") in SPLIT_NAMES for key in lists):
        return Document(("*",), "split")
    if lists and len(lists) == len(document) and all(map(EXAMPLES["Dialogflow and Snips"].fits, lists.values())):
        return Document(("*",), "label")
    if len(lists) > 1 or has_text:
        lists = {
            key: first
            for key, first in lists.items()
            if isinstance(first, dict) and columns_named(first, USUAL_NAMES["text"])
        }
    return Document(tuple(lists)) if len(lists) == 1 else None


def find_shelves(path: Path, document: Any) -> tuple[list[Shelf], Document] | None:
    """With the document's dialect. None if the document is one example."""
    for place, what in NOT_READ.items():
        if get_at(document, place) is not None:
            raise InputError(f"{path} is {what}; parapivot does not read that format.")
    if isinstance(document, list):
        if document and not (_is_example(document[0]) or isinstance(document[0], str)):
            raise NoUtterances(f'{path}, item 1: expected an object such as {{"text": "…", "label": "…"}}.')
        return None if EXAMPLES["spaCy"].fits(document) else ([Shelf("", document, {})], Document(()))
    if not (isinstance(document, dict) and (described := _describe(document))):
        return None
    shelves = []
    for key, around, items in _walk(document, described.path):
        if described.gives == "label":
            name = key or next((str(around[each]) for each in INTENT_KEYS if each in around), "")
            shelves.append(Shelf(f"{name} ", items, {"intent": name}))
        elif not described.gives:
            shelves.append(Shelf("", items, {}))
        elif key.removeprefix("oos_") in SPLIT_NAMES:
            shelves.append(Shelf(f"{key} ", items, {"split": key.removeprefix("oos_")}))
    return shelves, described._replace(is_project=described.is_project or "luis_schema_version" in document)


def _form_of(item: Any) -> ExampleShape | None:
    if isinstance(item, dict) and "data" not in item:
        return None
    return next((form for form in EXAMPLES.values() if form.fits(item)), None)


def as_record(path: Path, place: str, item: Any, given: Cells) -> Cells:
    if form := _form_of(item):
        cells = {name: get_at(item, where) for name, where in form.columns(item).items()}
        return {name: cell for name, cell in cells.items() if cell is not None} | given
    if not isinstance(item, dict):
        raise InputError(f'{path}, {place}: expected an object such as {{"text": "…", "label": "…"}}.')
    return item | given


def as_item(source: Any, given: Cells, record: Cells, is_paraphrase: bool) -> Any:
    """The record in the shape of its source."""
    if not (form := _form_of(source)):
        return {
            name: source[name] if name in given else cell
            for name, cell in record.items()
            if name not in given or name in source
        }
    item = deepcopy(source)
    for name, where in form.columns(source).items():
        if get_at(source, where) is not None:
            item = set_at(item, where, record.get(name))
    if is_paraphrase:
        for where in form.own(source):
            delete_at(item, where)
    return item


def table_of(records: Callable[[], Records]) -> Table:
    return Table(list(dict.fromkeys(key for _, record in records() for key in record)), records)


def table_of_shelves(path: Path, shelves: list[Shelf]) -> Table:
    return table_of(
        lambda: ((place, as_record(path, place, item, each.given)) for place, each, item in _placed(shelves))
    )


def _placed(shelves: list[Shelf]) -> Iterator[tuple[str, Shelf, Any]]:
    counts: dict[str, int] = {}
    for shelf in shelves:
        for item in shelf.items:
            counts[shelf.name] = counts.get(shelf.name, 0) + 1
            yield f"{shelf.name}item {counts[shelf.name]}", shelf, item


def restock(document: Any, described: Document, shelves: list[Shelf], records: Copied) -> None:
    """Puts an export's records in the place of the examples. A relabelled one goes to the end of its intent's list."""
    sources = {place: (shelf, item) for place, shelf, item in _placed(shelves)}
    new: dict[int, list[Any]] = {id(shelf): [] for shelf in shelves}
    moved, named = defaultdict[str, list[Any]](list), dict[str, None]()
    for place, record, is_paraphrase in records:
        shelf, source = sources[place]
        item = as_item(source, shelf.given, record, is_paraphrase)
        is_moved = "intent" in shelf.given and record["intent"] != shelf.given["intent"]
        (moved[record["intent"]] if is_moved else new[id(shelf)]).append(item)
        if get_at(item, ("intent",)) != get_at(source, ("intent",)):
            named[item["intent"]] = None
    for shelf in shelves:
        shelf.items[:] = new[id(shelf)] + moved.pop(shelf.given.get("intent", ""), [])
    for intent, items in moved.items():
        _add_shelf(document, described.path, intent, items)
    if described.declares and isinstance(declared := get_at(document, described.declares[:-1]), list):
        key = described.declares[-1]
        declared += [{key: intent} for intent in named if all(get_at(each, (key,)) != intent for each in declared)]


def _add_shelf(document: Any, path: tuple[str, ...], intent: str, items: list[Any]) -> None:
    """A new intent has the lists that the first one has, all empty but that of its examples."""
    intents, inner = get_at(document, path[: path.index("*")]), path[path.index("*") + 1 :]
    if not inner:
        intents[intent] = items
        return
    _, model, _ = next(_walk(document, path))
    empty: dict[str, list[Any]] = {key: [] for key, value in model.items() if isinstance(value, list)} | {
        inner[0]: items
    }
    if isinstance(intents, dict):
        intents[intent] = empty
    else:
        intents.append({next(key for key in INTENT_KEYS if key in model): intent} | empty)
