"""Which entity of a paraphrase is which of its source's."""

from collections import Counter

from parapivot.basics.records import Entity, Utterance
from parapivot.text.wording import letters_of


def counterparts(old: Utterance, new: Utterance) -> list[Entity]:
    """For each of the old entities, in their order. Those of one type go by role, by value, and then by their order."""

    def values(utterance: Utterance) -> list[tuple[str, str]]:
        return [(each.entity, letters_of(utterance.text[each.start : each.end])) for each in utterance.entities]

    before, after = Counter(values(old)), Counter(values(new))
    # Where a type has other values now, the same words may stand in another of its places.
    changed = {name for name, _ in (before - after) + (after - before)}

    def in_order(utterance: Utterance) -> list[int]:
        keys = [
            (name, str(each.attributes.get("role") or ""), "" if name in changed else value, each.start)
            for each, (name, value) in zip(utterance.entities, values(utterance), strict=True)
        ]
        return sorted(range(len(keys)), key=keys.__getitem__)

    if sorted(each.entity for each in old.entities) != sorted(each.entity for each in new.entities):
        raise ValueError("it does not have its source's entities.")
    return [new.entities[at] for _, at in sorted(zip(in_order(old), in_order(new), strict=True))]
