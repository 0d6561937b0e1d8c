"""Where each tool's JSON keeps its intents' descriptions and its lists of entity values."""

from collections.abc import Iterator
from typing import Any

from parapivot.files.formats.base import is_in_language
from parapivot.files.formats.declared import Layout, describe, list_synonyms, list_values
from parapivot.files.formats.json.dialects import INTENT_KEYS
from parapivot.files.formats.paths import get_at

# An entity type's name, and its entries.
Lists = Iterator[tuple[object, list[list[object]]]]


def items_at(value: Any, *place: str) -> list[Any]:
    found = get_at(value, place)
    return found if isinstance(found, list) else []


def objects_at(value: Any, *place: str) -> list[dict[str, Any]]:
    return [each for each in items_at(value, *place) if isinstance(each, dict)]


def entry_of(item: Any, canonical: str = "value", others: str = "synonyms") -> list[object]:
    return [get_at(item, (canonical,)), *items_at(item, others)]


def _named_objects(value: Any, key: str) -> dict[str, Any]:
    found = get_at(value, (key,))
    return found if isinstance(found, dict) else {}


def _watson(document: Any) -> Lists:
    for entity in objects_at(document, "entities"):
        # A value with patterns is only their name.
        yield (
            entity.get("entity"),
            [entry_of(each) for each in objects_at(entity, "values") if not each.get("patterns")],
        )


def _clu(document: Any, language: str) -> Lists:
    for entity in objects_at(document, "assets", "entities"):
        # A list's key is often a code, and CLU matches only the synonyms.
        yield (
            entity.get("category"),
            [
                items_at(each, "values")
                for sublist in objects_at(entity, "list", "sublists")
                for each in objects_at(sublist, "synonyms")
                if is_in_language(str(each.get("language") or language), language)
            ],
        )


def _luis(document: Any) -> Lists:
    lists = {
        str(each.get("name")): [entry_of(sublist, "canonicalForm", "list") for sublist in objects_at(each, "subLists")]
        for each in objects_at(document, "closedLists")
    }
    yield from lists.items()
    for each in (*objects_at(document, "phraselists"), *objects_at(document, "model_features")):
        if each.get("mode", True):
            lists.setdefault(str(each.get("name")), [[word] for word in str(each.get("words") or "").split(",")])
    # The entities that examples mark are learnt ones, which name their lists as features.
    waiting = objects_at(document, "entities")
    while waiting:
        entity = waiting.pop()
        waiting += objects_at(entity, "children")
        for feature in objects_at(entity, "features"):
            yield entity.get("name"), lists.get(str(feature.get("modelName") or feature.get("featureName")), [])


def _alexa(document: Any) -> Lists:
    model = get_at(document, ("interactionModel", "languageModel"))
    lists = {
        str(each.get("name")): [entry_of(value.get("name")) for value in objects_at(each, "values")]
        for each in objects_at(model, "types")
    }
    yield from lists.items()
    slots = (slot for intent in objects_at(model, "intents") for slot in objects_at(intent, "slots"))
    for name, kind in sorted({(str(slot.get("name")), str(slot.get("type"))) for slot in slots}):
        yield name, lists.get(kind, [])


def _snips(document: Any) -> Lists:
    lists = _named_objects(document, "entities")
    slots = {
        (str(piece.get("slot_name") or piece["entity"]), str(piece["entity"]))
        for intent in _named_objects(document, "intents").values()
        for example in objects_at(intent, "utterances")
        for piece in objects_at(example, "data")
        if piece.get("entity")
    }
    for name, kind in sorted(slots):
        yield name, list(map(entry_of, objects_at(lists.get(kind), "data")))


def _rasa(document: Any) -> Lists:
    for table in objects_at(document, "lookup_tables"):
        yield table.get("name"), [[each] for each in items_at(table, "elements")]


def read_declarations(layout: Layout, document: Any, language: str) -> None:
    if not isinstance(document, dict):
        return
    intents = [*objects_at(document, "intents"), *objects_at(document, "assets", "intents")]
    for intent in (*intents, *[document] * ("userSays" in document)):
        name = next((intent[key] for key in (*INTENT_KEYS, "category") if key in intent), None)
        describe(layout, name, intent.get("description"))
    rasa = document.get("rasa_nlu_data", document)
    tools = (
        _watson(document),
        _clu(document, language),
        _luis(document),
        _alexa(document),
        _snips(document),
        _rasa(rasa),
    )
    for lists in tools:
        for entity, entries in lists:
            list_values(layout, entity, entries)
    for each in objects_at(rasa, "entity_synonyms"):
        list_synonyms(layout, each.get("value"), items_at(each, "synonyms"))
