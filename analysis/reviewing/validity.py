"""Checking a decision as it is made."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from parapivot.analysis.finding.marking import entity_types
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.basics.errors import InputError
from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.base import check_text
from parapivot.files.formats.spans.markup import read_marked
from parapivot.store.analysis.decisions import Decision
from parapivot.text.masking import HIDDEN, is_masked
from parapivot.text.protection import PLACEHOLDER
from parapivot.text.wording import cuts_a_word


def settle(decision: Decision, source: Utterance, mark: Callable[[str], Utterance] | None = None) -> Decision:
    """The decision as it is to be stored. `mark` finds the entities of a text that is no paraphrase."""
    if decision.accepted is None:
        return decision
    if source.is_held:
        raise InputError("Its utterance has broken markup. Mend that in your file, and import it again.")
    is_typed = decision.decision != "keep"
    written = read_marked(decision.accepted.strip()) if is_typed else Utterance(decision.accepted.strip())
    text, entities = written.text, written.entities or decision.entities
    check_text(Path("The decision"), "its paraphrase", text)
    if not text or written.is_held:
        raise InputError(
            "Its markup is broken. Write an entity as [Oslo](city)." if text else "The paraphrase is empty."
        )
    if is_masked(text):
        raise InputError(f"It still says {HIDDEN}. Put a made-up value there, or leave that part out.")
    if text == source.text.strip():
        raise InputError("That is the utterance itself.")
    if mark:
        source = mark(decision.paraphrase.strip())
        entities = mark(text).entities if entities is None else entities
    # A decision that has entities already was checked when it was first made.
    if is_typed and decision.entities is None:
        before, after = (Counter(PLACEHOLDER.findall(each)) for each in (source.text, text))
        if before != after:
            verb, odd = ("drops", before - after) if before - after else ("adds", after - before)
            raise InputError(f"It {verb} the placeholder {next(iter(odd))}.")
    _check_entities(source, text, entities, has_own=decision.entities is not None)
    if decision.decision == "edit" and (text != decision.paraphrase.strip() or written.entities or decision.entities):
        return replace(decision, edited=text, entities=entities)
    if decision.decision == "own":
        return replace(decision, paraphrase=text, entities=entities)
    return replace(decision, decision="keep", edited=None, entities=entities)


def _check_entities(source: Utterance, text: str, marked: tuple[Entity, ...] | None, has_own: bool) -> None:
    if marked is None:
        if find_entities(source, text, trusted=True) is None:
            for entity in source.entities:
                if (
                    find_entities(replace(source, entities=(entity,)), text, trusted=True) is None
                    or entity == source.entities[-1]
                ):
                    value = source.text[entity.start : entity.end]
                    raise InputError(
                        f'It drops or repeats the entity "{value}" ({entity.entity}). Edit it to have that once, '
                        f"or mark every entity yourself, as in [{value}]({entity.entity})."
                    )
    elif any(not 0 <= each.start < each.end <= len(text) or cuts_a_word(text, each.start, each.end) for each in marked):
        raise InputError("An entity must be whole words of the text.")
    elif not has_own and (lost := Counter(entity_types(source.entities)) - Counter(entity_types(marked))):
        raise InputError(f"It drops the entity {next(iter(lost))}. Where one is marked, all must be.")
