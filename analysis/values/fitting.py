"""Whether a value reads well in another's place. It must have stood in such a place, or be built like the old one."""

import re
from dataclasses import dataclass
from functools import cached_property

from parapivot.analysis.values.grammars import BEFORE_ANY_TIME, Grammar
from parapivot.analysis.values.shapes import (
    NUMERIC,
    STANDS_ALONE,
    Shape,
    Surroundings,
    bare_letters,
    indefinite_article,
    is_vowel,
    surroundings_of,
    tokens_of,
)
from parapivot.analysis.values.stock import EntityType, Value, key_of, role_of
from parapivot.analysis.values.word_classes import word_class
from parapivot.basics.records import Entity

_MOMENTS = {"clock", "weekday", "date", "adverb"}
_COUNTS = ("number", "year", "ordinal", "duration")


def _sounds(text: str) -> str:
    return re.sub(r"[\W_]", "", bare_letters(text)) or " "


def _describes(value: str) -> bool:
    last = value.split()[-1]
    return last.islower() and word_class(last) in ("adjective", "comparative", "superlative")


def _is_clause(value: str) -> bool:
    """A German infinitive ends its clause."""
    return bool(re.search(r"\s[a-zäöü]*zu[a-zäöüß ]+n$", value))


@dataclass(frozen=True)
class Gap:
    """An entity's place in a text."""

    text: str
    entity: Entity
    type: EntityType
    grammar: Grammar

    @cached_property
    def old(self) -> str:
        return self.text[self.entity.start : self.entity.end]

    @cached_property
    def own(self) -> Value | None:
        return self.type.values.get(key_of(self.old))

    @cached_property
    def around(self) -> Surroundings:
        return surroundings_of(self.text, self.entity.start, self.entity.end, self.grammar)

    @cached_property
    def shape(self) -> Shape:
        shape = self.own.shape if self.own else self.type.shape(self.old, self.around.site != "head")
        # Among names, "70s smash hits" is a name too, however it begins.
        is_title = shape.kind in ("amount", "action", "noun phrase") and len(self.old.split()) > 2
        return shape._replace(kind="name") if is_title and self.type.has_names and not self.type.is_temporal else shape

    def takes(self, value: Value) -> bool:
        if (value.only_opens and not self.around.opens_sentence) or value.shape.is_past != self.shape.is_past:
            return False
        if self._stutters(value) or not self._counts_alike(value) or not self._sounds_right(value):
            return False
        match self.grammar.agreement:
            case "number":
                return self._opens_well(value) and self._fits_in_english(value)
            case "articles":
                return self._opens_well(value) and self._fits_with_articles(value)
            case "none":
                return self._is_built_alike(value) or self.around.lead in value.leads
            case "unknown":
                return self._ends_alike(value)

    def _stutters(self, value: Value) -> bool:
        """As in "my savings account account", or "$$5"."""
        new, old = (set(tokens_of(text.casefold())) for text in (value.text, self.old))
        start, end = self.entity.start, self.entity.end
        edges = (self.text[max(0, start - 1) : start], value.text[0]), (self.text[end : end + 1], value.text[-1])
        neighbours = {word + ending for word in (self.around.lead, self.around.follower) for ending in ("", "s")}
        is_repeated = any(word in neighbours and not self.grammar.is_small_word(word) for word in new - old)
        return is_repeated or value.shape.first == self.around.lead or any(one == other for one, other in edges)

    def _counts_alike(self, value: Value) -> bool:
        new, old, around = value.shape, self.shape, self.around
        if new.kind != old.kind and (new.kind in _COUNTS or old.kind in _COUNTS):
            return False
        if new.kind in NUMERIC and value.roles and role_of(self.entity) not in value.roles:
            return False
        if new.kind != "number":
            return True
        is_attached = bool(self.text[max(0, self.entity.start - 1) : self.entity.start].strip())
        if value.text.isalpha() and (is_attached or self.text[self.entity.end : self.entity.end + 1].isalnum()):
            return False
        if around.follower in self.grammar.clock:
            return around.follower in value.followers or (new.size or 0) in range(2, 13)
        if self.grammar.agreement != "number" and (new.is_one or old.is_one) and not self.old.isdigit():
            return False
        if self.grammar.agreement == "articles" and new.is_one and not value.text.isdigit():
            return False
        return new.is_one == old.is_one or self.grammar.agreement == "none" or not around.has_partner

    def _sounds_right(self, value: Value) -> bool:
        """English gets the article that it needs. Elsewhere the first sound has to be of the old one's kind."""
        if self.grammar.agreement == "number":
            return self.around.lead not in ("a", "an") or indefinite_article(value.text) is not None
        is_elided = self.text[: self.entity.start].endswith(("'", "’"))
        is_short_word = self.grammar.agreement == "unknown" and self.around.lead in ("a", "az", "v", "z", "о", "об")
        if not (is_elided or is_short_word or self.around.lead in self.grammar.eliding):
            return True
        new, old = _sounds(value.text)[0], _sounds(self.old)[0]
        if self.around.lead in self.grammar.conjunctions or self.around.lead in ("a", "ad"):
            return new == old or not any(is_vowel(each) or each == "h" for each in (new, old))
        return "h" not in (new, old) and is_vowel(new) == is_vowel(old)

    def _opens_well(self, value: Value) -> bool:
        """No preposition follows a preposition, and no article an article."""
        new, around = value.shape, self.around
        # A lone preposition, such as "near", needs the object that follows it.
        is_lone = [text.casefold() in self.grammar.prepositions for text in (value.text, self.old)]
        if any(is_lone) and not all(is_lone):
            return False
        if new.kind == "phrase" and (around.lead in self.grammar.prepositions or around.site in ("head", "modifier")):
            return self.shape.kind == "phrase" and around.lead in value.leads
        if new.first in self.grammar.determiners and around.site in ("head", "modifier"):
            return self.shape.first == new.first
        is_subject = around.site == "bare" and around.has_partner and around.lead not in self.grammar.prepositions
        return not is_subject or new.is_joined == self.shape.is_joined

    def _is_built_alike(self, value: Value) -> bool:
        new, old = value.shape.kind, self.shape.kind
        if new in ("name", "plain") and self.type.is_temporal and self.grammar.agreement != "none":
            return False
        if "name" in (new, old) and self.type.is_stray(value):
            return False
        if {new, old} == {"name", "plain"}:
            return self._is_peer(value) or (self.around.site != "head" and not self.type.has_common_nouns)
        return new == old

    def _is_peer(self, value: Value) -> bool:
        """Both stand in the user's list, so the sentence has the old one in the form that the list has."""
        return value.is_listed and bool(self.own and self.own.is_listed)

    def _fits_as_adverb(self, value: Value) -> bool:
        """A phrase or an adverb is complete in itself, unless a preposition governs it."""
        if self.around.site in ("head", "modifier") or value.text.endswith("'s") != self.old.endswith("'s"):
            return False
        if (
            self.grammar.agreement == "number"
            and self.around.has_partner
            and self.around.follower not in value.followers
        ):
            return False
        if self.around.lead in self.grammar.prepositions:
            is_alike = value.shape.kind == self.shape.kind == "adverb" and self.shape.first not in ("here", "there")
            return is_alike or self.around.lead in value.leads
        if value.shape.kind == "phrase":
            return self.shape.kind in STANDS_ALONE and (value.shape.first == self.shape.first or self._ends_a_clause)
        return self.shape.kind in STANDS_ALONE

    @property
    def _ends_a_clause(self) -> bool:
        return not self.around.has_partner and not self.around.opens_sentence

    @property
    def _is_after_a_noun(self) -> bool:
        """As in "the album [Vibrations]", where the determiner is not the name's own."""
        return self.around.site == "head" and self.around.lead not in self.grammar.determiners

    def _fits_in_english(self, value: Value) -> bool:
        new, old, around = value.shape, self.shape, self.around
        moments = _MOMENTS if around.lead in BEFORE_ANY_TIME else {"weekday", "date"} if around.lead == "on" else set()
        if self.type.is_temporal and {new.kind, old.kind} <= moments and not around.has_partner:
            return True
        if new.kind in STANDS_ALONE:
            return self._fits_as_adverb(value)
        if old.kind in STANDS_ALONE and around.lead not in self.grammar.prepositions:
            return False
        if "determiner" in (new.kind, old.kind) or ("noun phrase" in (new.kind, old.kind) and around.has_partner):
            is_alike = {new.kind, old.kind} <= {"determiner", "noun phrase"}
            leads_plurals = around.follower.endswith("s") and any(each.endswith("s") for each in value.followers)
            return is_alike and (around.follower in value.followers or (new.kind == "determiner" and leads_plurals))
        if new.kind == "action" or old.kind == "action":
            return new.kind == old.kind or (around.site == "predicate" and around.governors in value.governors)
        is_counted = around.site != "bare" or around.follower in ("is", "are", "was", "were", "has", "have")
        if is_counted and "plain" in (new.kind, old.kind) and new.is_plural != old.is_plural:
            return False
        if "plain" in (new.kind, old.kind) and self.type.is_mixed:
            return self._is_same_part_of_speech(value)
        is_new_here = around.governors not in value.governors or around.site not in value.sites
        if "plain" in (new.kind, old.kind) and is_new_here and _describes(value.text) != _describes(self.old):
            return False
        if around.site == "bare" and around.lead in self.grammar.prepositions and around.lead in value.leads:
            return "bare" in value.sites
        if not value.sites or new.kind != "plain":
            # A name that has only stood after an article needs one, as "the Netherlands" does.
            needs_article = value.sites == {"head"}
            is_doubtful = new.kind == "name" and needs_article != (around.site == "head")
            is_usual = around.site in value.sites or (around.lead != "the" and not value.sites)
            return self._is_built_alike(value) and (not is_doubtful or is_usual or self._is_after_a_noun)
        return around.site in value.sites and (self._is_built_alike(value) or around.lead in value.leads)

    def _is_same_part_of_speech(self, value: Value) -> bool:
        """As "will it [rain]" takes "snow", but neither "sunny" nor "umbrella"."""
        around = self.around
        if around.governors in value.governors and (around.site != "bare" or around.lead in value.leads):
            return True
        if value.shape.kind != self.shape.kind:
            return False
        new, old = (text.casefold().split() for text in (value.text, self.old))
        kinds = word_class(new[-1]), word_class(old[-1])
        if around.site == "predicate":
            # Most nouns can be verbs, so a verb has to have been used as one.
            is_sure = kinds[0] != "noun" and (kinds[0] != "verb" or "predicate" in value.sites)
            return len(new) == len(old) == 1 and kinds[0] == kinds[1] and is_sure
        if around.site == "head" and around.governors != ("a",):
            return around.site in value.sites or (not value.sites and kinds[0] in ("noun", kinds[1]))
        # Spelling does not tell whether a noun can be counted, as it must be after "a", or can do without an article.
        return len(new) == len(old) == 1 and kinds[0] == kinds[1] == "adjective"

    def _fits_with_articles(self, value: Value) -> bool:
        new, old, around = value.shape, self.shape, self.around
        if _is_clause(value.text) != _is_clause(self.old):
            return False
        if new.kind in STANDS_ALONE:
            return self._fits_as_adverb(value)
        if new.kind == old.kind and new.kind in NUMERIC | {"weekday", "date"} and around.site == "bare":
            # "Drei Tage" becomes "drei Tagen" after some prepositions.
            return new.kind != "duration" or around.lead in value.leads or value.text[-1] == self.old[-1]
        if new.kind == old.kind == "weekday" or new.kind == old.kind == "month":
            return True
        is_before_same = around.follower in value.followers
        if new.kind in ("determiner", "noun phrase") or old.kind in ("determiner", "noun phrase"):
            is_alike = new.kind == old.kind and (new.first == old.first or around.lead in value.leads)
            return (
                is_alike and (new.first == old.first or is_before_same) and (is_before_same or not around.has_partner)
            )
        ends_alike = value.text[-1] == self.old[-1]
        if around.site == "head":
            # An adjective agrees with a noun that may stand on either side of it.
            is_noun = new.kind == "name" or not (self.grammar.capitalises_nouns or around.has_partner)
            is_alike = new.kind == old.kind and (is_noun or is_before_same or ends_alike)
            return is_alike and around.governors in value.governors
        if value.sites == {"head"}:
            return False
        if around.lead in self.grammar.prepositions:
            # A German plural takes an ending after some prepositions.
            may_decline = self.grammar.capitalises_nouns and value.text.endswith(("e", "en", "er", "ern"))
            is_free = self._is_built_alike(value) and not (may_decline and self.type.has_common_nouns)
            return (is_free and (new.kind == "name" or not around.has_partner)) or around.lead in value.leads
        if new.kind == old.kind == "name" and not self.type.has_common_nouns and not self.type.is_temporal:
            return True
        return new.kind == old.kind and around.lead in value.leads and is_before_same and ends_alike

    def _ends_alike(self, value: Value) -> bool:
        """Where the grammar is not known, the ending is the best sign of a word's case, gender and number."""
        new, old = _sounds(value.text), _sounds(self.old)
        if value.shape.kind != self.shape.kind:
            return False
        if new[-1].isdigit() and old[-1].isdigit():
            # A noun's form often follows the last digit, and differs again for the teens.
            return not self.around.follower or (new[-1] == old[-1] and (new[-2:-1] == "1") == (old[-2:-1] == "1"))
        if self._is_peer(value) and new.isascii() and old.isascii() and not self._is_joined_to_next:
            return new[-1] == old[-1] or not (is_vowel(new[-1]) or is_vowel(old[-1]))
        if self.around.lead in value.leads or self._is_peer(value):
            return new[-1] == old[-1] and not (self._is_joined_to_next and new.isascii() and new[-2:] != old[-2:])
        return bool(value.leads) and new[-3:] == old[-3:]

    @property
    def _is_joined_to_next(self) -> bool:
        following = self.text[self.entity.end : self.entity.end + 1]
        return following.isalpha() or following in ("'", "’")
