"""The lists of entity values that the user has given, in the corpus's files or with --values."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from parapivot.files.formats.declared import Entries, Layout, type_key


@dataclass(frozen=True)
class Lists:
    """An entry is a canonical value followed by its other spellings."""

    # By the `type_key` of their entity type.
    by_type: dict[str, Entries] = field(default_factory=dict)
    # Rasa's synonyms name no type, so each entry joins the types that have one of its spellings.
    synonyms: Entries = field(default_factory=list)
    # Whether the corpus's format can say a canonical value, even if none of its rows does.
    has_canonical_values: bool = False


def _merged(entries: Entries) -> Entries:
    return sorted(map(list, set(map(tuple, entries))))


def lists_of(layouts: Sequence[Layout], given: Layout | None = None) -> Lists:
    by_type, synonyms = defaultdict[str, Entries](list), Entries()
    for each in (*layouts, given or {}):
        synonyms += each.get("synonyms", ())
        for name, entries in each.get("values", {}).items():
            by_type[type_key(name)] += entries
    return Lists(
        {name: _merged(by_type[name]) for name in sorted(by_type)},
        _merged(synonyms),
        any("rasa" in each or "synonyms" in each for each in layouts),
    )
