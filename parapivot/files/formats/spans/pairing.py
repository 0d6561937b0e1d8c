"""Which entity of a paraphrase is which of its source's."""

from parapivot.basics.records import Entity, Utterance
from parapivot.text.wording import letters_of


def counterparts(old: Utterance, new: Utterance) -> list[Entity]:
    """For each of the old entities, in their order. Those of one type go by their values, and then by their order."""

    def in_order(utterance: Utterance) -> list[int]:
        keys = [
            (each.entity, letters_of(utterance.text[each.start : each.end]), each.start) for each in utterance.entities
        ]
        return sorted(range(len(keys)), key=keys.__getitem__)

    if sorted(each.entity for each in old.entities) != sorted(each.entity for each in new.entities):
        raise ValueError("it does not have its source's entities.")
    return [new.entities[at] for _, at in sorted(zip(in_order(old), in_order(new), strict=True))]
