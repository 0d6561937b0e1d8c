"""Whether a value would move a sentence to another label, as "[movie times]" would move "find the [album]"."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.values.grammars import grammar_of
from parapivot.analysis.values.shapes import NUMERIC
from parapivot.analysis.values.stock import EntityType, Labels, Value
from parapivot.basics.records import Utterance
from parapivot.text.wording import as_words

# A word speaks for a label if this many of the label's utterances have it outside their entities, and this share.
_FEWEST_USES, _LEAST_SHARE = 2, 0.1
# A word that speaks for more labels than this speaks for none.
_MOST_LABELS = 3
# A value or a type that more labels than this have does not tell them apart.
_MOST_RIVALS = 30


def frame_of(utterance: Utterance) -> str:
    """Returns the text with spaces in the place of its entities."""
    characters = list(utterance.text)
    for each in utterance.entities:
        characters[each.start : each.end] = " " * (each.end - each.start)
    return "".join(characters)


class LabelGuard:
    def __init__(self, train: Sequence[Utterance], language: str) -> None:
        grammar = grammar_of(language)

        @cache
        def stems(text: str) -> frozenset[str]:
            return frozenset(
                word.removesuffix("s") for word in units(text, language) if not grammar.is_small_word(word)
            )

        self._stems = stems
        self._sizes = Counter(frozenset(each.labels) for each in train)
        self._in_frames: dict[Labels, Counter[str]] = defaultdict(Counter)
        self._in_texts: dict[Labels, set[str]] = defaultdict(set)
        for each in train:
            self._in_frames[frozenset(each.labels)].update(self.signs(each))
            self._in_texts[frozenset(each.labels)] |= stems(each.text)
        self._speaks_for: dict[str, set[Labels]] = defaultdict(set)
        for labels, counts in self._in_frames.items():
            name = as_words(" ".join(labels))
            usual = {word for word, count in counts.items() if count >= self._least(labels)}
            for word in usual | stems(name):
                self._speaks_for[word].add(labels)

    def signs(self, utterance: Utterance) -> frozenset[str]:
        """Returns what stays when its values change: the other words, and the entities' types."""
        return self._stems(frame_of(utterance)) | {f"[{each.entity}]" for each in utterance.entities}

    def _least(self, labels: Labels) -> float:
        return max(_FEWEST_USES, _LEAST_SHARE * self._sizes[labels])

    def allows(self, value: Value, entity_type: EntityType, labels: Labels, signs: frozenset[str]) -> bool:
        """A value that the label has never had must speak for no other, and the sentence must speak for its own."""
        if labels in value.labels or not labels:
            return True
        if value.shape.kind not in NUMERIC:
            for word in self._stems(value.text) - self._in_texts[labels]:
                others = self._speaks_for.get(word, set())
                # A long title may hold any word without being about it.
                is_title = value.shape.kind == "name" and len(self._stems(value.text)) > 1
                if 0 < len(others) <= _MOST_LABELS and labels not in others and not is_title:
                    return False
        rivals = value.labels or entity_type.labels - {labels}
        if len(rivals) > _MOST_RIVALS:
            return True
        # A common noun often says what is wanted, so it takes more to show that this one does not.
        is_noun = entity_type.has_common_nouns and value.shape.kind in ("plain", "name")
        signs = frozenset(each for each in signs if not (is_noun and each.startswith("[")))
        return all(
            entity_type.values_shared(labels, rival) > is_noun
            or (self._rules_out(signs, labels, rival, is_noun) and not self._is_typical(value, rival))
            for rival in rivals
        )

    def _rules_out(self, signs: frozenset[str], labels: Labels, rival: Labels, is_strict: bool) -> bool:
        """The sentence has a sign of its own label that the rival lacks, or is unlike the rival's altogether."""
        strange = [each for each in signs if not self._in_frames[rival][each] and rival not in self._speaks_for[each]]
        is_unlike = not is_strict and 2 * len(strange) >= len(signs)
        return is_unlike or any(labels in self._speaks_for[each] for each in strange)

    def _is_typical(self, value: Value, rival: Labels) -> bool:
        """A common noun that one label keeps using is part of what that label means."""
        return value.shape.kind in ("plain", "name") and value.labels[rival] >= self._least(rival)
