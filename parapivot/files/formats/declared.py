"""What a file declares beside its examples: its labels' descriptions, and lists of entity values.

They go into the file's layout. `descriptions` has a text by label, `values` has entries by entity type, and `synonyms`
has Rasa's entries, which name no type. An entry is a canonical value followed by its other spellings.
"""

import heapq
import re
import unicodedata
import zlib
from collections.abc import Iterable
from typing import Any

Entries = list[list[str]]
Layout = dict[str, Any]
# Each of an agent's files keeps the lists that it uses, and no export needs more values than this.
MOST_ENTRIES = 2000
_LONGEST_VALUE, _LONGEST_DESCRIPTION = 200, 1000
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1b\x7f\ud800-\udfff]")


def tidied(value: object) -> str:
    """Returns the text on one line, or nothing if it is not plain text."""
    text = str(value) if type(value) is int or isinstance(value, str) else ""
    return "" if _NOT_TEXT.search(text) else " ".join(text.split())


def type_key(name: str) -> str:
    """A list's name is matched to its type whatever its letter case, punctuation and plural ending."""
    return re.sub(r"ie$", "y", re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()).rstrip("s"))


def describe(layout: Layout, label: object, description: object) -> None:
    if (name := tidied(label)) and (text := tidied(description)):
        layout.setdefault("descriptions", {})[name] = text[:_LONGEST_DESCRIPTION]


def sound_entries(entries: Iterable[Iterable[object]]) -> Entries:
    """Of a very long list it keeps a sample, which hardly changes when the list does."""
    composed = ([unicodedata.normalize("NFC", tidied(text)) for text in each] for each in entries)
    spelt = (dict.fromkeys(text for text in each if 0 < len(text) <= _LONGEST_VALUE) for each in composed)
    distinct = set(map(tuple, filter(None, spelt)))
    sample = heapq.nsmallest(MOST_ENTRIES, distinct, key=lambda entry: (zlib.crc32(entry[0].encode()), entry))
    return sorted(map(list, sample))


def list_values(layout: Layout, entity: object, entries: Iterable[Iterable[object]]) -> None:
    if (name := tidied(entity)) and (kept := sound_entries([*layout.get("values", {}).get(name, ()), *entries])):
        layout.setdefault("values", {})[name] = kept


def list_synonyms(layout: Layout, canonical: object, spellings: Iterable[object]) -> None:
    if tidied(canonical):
        layout.setdefault("synonyms", []).extend(sound_entries([[canonical, *spellings]]))
