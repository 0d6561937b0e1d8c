"""What kind of phrase a value is, and what stands around its place, as far as spelling can tell."""

import re
import unicodedata
from typing import Literal, NamedTuple

from parapivot.analysis.values import grammars
from parapivot.analysis.values.grammars import Grammar

Kind = Literal[
    "number",
    "year",
    "ordinal",
    "clock",
    "duration",
    "amount",
    "weekday",
    "month",
    "date",
    "adverb",
    # It begins with a preposition; it is made of determiners; it begins with one; it begins with a verb.
    "phrase",
    "determiner",
    "noun phrase",
    "action",
    "name",
    "plain",
]
# The value needs no determiner; it is the noun that one belongs to; it stands between the two; it follows "is it".
Site = Literal["bare", "head", "modifier", "predicate"]
TEMPORAL = frozenset[Kind]({"clock", "duration", "weekday", "month", "date"})
STANDS_ALONE = frozenset[Kind]({"adverb", "phrase"})
NUMERIC = frozenset[Kind]({"number", "year", "ordinal", "clock", "duration", "amount"})

_WORD = r"[^\s.,;:!?()\"“”«»]+"
_TOKEN = re.compile(rf"{_WORD}(?:[.,:]{_WORD})*|\S")
_ELIDED = re.compile(r"^\w{1,5}'(?=\w)")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
# Only the nearest words matter, so a long text costs no more than a short one.
_REACH = 60
_SILENT_H, _SOUNDED_U = ("hour", "honest", "honor", "honour", "heir"), ("uni", "use", "usu", "eu", "one", "once")


class Shape(NamedTuple):
    kind: Kind
    first: str
    is_plural: bool
    is_joined: bool
    is_past: bool
    # Its first number, if it begins with one whose size is known.
    size: float | None
    is_one: bool


class Surroundings(NamedTuple):
    site: Site
    # The words before and after it, in lower case. At a sentence's edge or at punctuation they are empty.
    lead: str
    follower: str
    # The words before it that decide its form.
    governors: tuple[str, ...]
    opens_sentence: bool
    # A noun or an adjective may follow, which would have to agree with it.
    has_partner: bool


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text.replace("’", "'"))


def _is_number_word(word: str, grammar: Grammar) -> bool:
    return word in grammar.numbers or word.partition("-")[0] in grammars.LARGER_NUMBERS


def _size(word: str, grammar: Grammar) -> float | None:
    if digits := _DIGITS.search(word):
        plain = re.sub(r"[.,](?=\d{3}(?!\d))", "", digits[0]).replace(",", ".")
        return float(plain) if plain.count(".") < 2 else None
    return grammar.numbers.index(word) + 2 if word in grammar.numbers else 1 if word in grammar.ones else None


def _numeric_kind(words: list[str], grammar: Grammar) -> Kind:
    first, units = words[0], {_DIGITS.sub("", word) for word in words}
    if units & grammar.months or re.search(r"\d[/.-]\d+[/.-]\d|\d/\d", first):
        return "date"
    if re.search(r"\d:\d\d", first) or units & grammar.clock:
        return "clock"
    if units & grammar.durations and words[-1] not in grammar.adverbs | grammar.past:
        return "duration"
    if units & grammar.durations:
        return "adverb"
    if len(words) > 1:
        return "ordinal" if words[1] == "." else "amount"
    if re.fullmatch(r"(19|20)\d\d", first):
        return "year"
    if re.fullmatch(r"\d+(st|nd|rd|th|er|e|º|ª)", first):
        return "ordinal"
    return "number" if _DIGITS.fullmatch(first) or not _DIGITS.search(first) else "amount"


def _kind(tokens: list[str], grammar: Grammar) -> Kind:
    words = [each.casefold() for each in tokens]
    first, second, is_english = words[0], "".join(words[1:2]), grammar.agreement == "number"
    is_title = len(tokens) > 1 and not tokens[0][0].islower() and tokens[-1][0].isupper()
    if re.match(r"[$€£¥]?\d", first) or _is_number_word(first, grammar) or (first in grammar.ones and not second):
        kind = _numeric_kind(words, grammar)
        return "name" if kind == "amount" and is_title and len(words) > 2 else kind
    if first in grammar.weekdays:
        return "weekday"
    if first in grammar.months and (not second or second[0].isdigit() or second in grammar.determiners):
        return "date" if second else "month"
    if (first in grammar.adverbs and not is_title) or (first in grammar.clock and not second):
        return "adverb" if first in grammar.adverbs else "clock"
    if is_english and first in grammars.BEFORE_A_TIME and second in grammars.TIMES:
        return "adverb"
    if all(word in grammar.determiners for word in words):
        return "determiner"
    if not tokens[0].islower():
        is_clause = not is_english and tokens[-1].islower()
        return "name" if tokens[0].lower() != tokens[0] and not is_clause else "plain"
    if is_english and first in grammar.ones:
        return _numeric_kind(words, grammar)
    if first in grammar.prepositions:
        return "phrase"
    if first in grammar.determiners or _ELIDED.match(first):
        return "noun phrase"
    return (
        "action" if is_english and second and (first in grammars.COMMON_VERBS or second in ("my", "the")) else "plain"
    )


def shape_of(value: str, grammar: Grammar) -> Shape:
    """The value is spelt as it would be in the middle of a sentence."""
    tokens = tokens_of(value)
    words, kind = [each.casefold() for each in tokens], _kind(tokens, grammar)
    size = _size(words[0], grammar) if kind in NUMERIC else None
    # In "inches of rain", the first noun is the one that is counted.
    noun = next((words[at] for at, word in enumerate(words[1:]) if word in grammar.prepositions), words[-1])
    return Shape(
        kind,
        words[0],
        grammar.agreement == "number" and bool(re.search(r"[^sui']s$|^(people|children|men|women)$", noun)),
        not grammar.conjunctions.isdisjoint(words[1:]),
        kind != "name" and not grammar.past.isdisjoint(words),
        size,
        size == 1 or words[0] in grammar.ones,
    )


def _words_before(text: str, start: int) -> list[str]:
    """Returns them nearest first, back to the last punctuation. An elided article is a word of its own."""
    found = []
    for token in reversed(tokens_of(text[max(0, start - _REACH) : start])):
        if not any(map(str.isalnum, token)):
            if token in ".,;:!?(":
                break
            continue
        found.append(token.rstrip("'"))
    return found


def _governors(before: list[str], grammar: Grammar) -> tuple[str, ...]:
    """Returns the determiner or number that the value belongs to, after any preposition that sets its case."""
    for at, token in enumerate(before[: 3 if grammar.agreement == "number" else 2]):
        word = token.casefold()
        is_count = _DIGITS.fullmatch(word) or word in grammar.numbers
        if word in grammar.determiners or (is_count and not at):
            if grammar.agreement == "number":
                return ("a" if word == "an" else "2" if is_count else word,)
            case = [each.casefold() for each in before[at + 1 : at + 2] if each.casefold() in grammar.prepositions]
            determiner = ("1" if word == "1" else "2") if is_count else word
            # An adjective between the two has an ending of its own.
            return (*["preposition"] * bool(case), determiner, *[before[0][-1:]] * at)
        if grammar.is_small_word(word) or (grammar.capitalises_nouns and token[0].isupper()):
            break
    return ()


def surroundings_of(text: str, start: int, end: int, grammar: Grammar) -> Surroundings:
    before, after = _words_before(text, start), tokens_of(text[end : end + _REACH])[:1]
    lead, earlier = ("".join(before[at : at + 1]).casefold() for at in (0, 1))
    follower = after[0].casefold() if after and any(map(str.isalnum, after[0])) else ""
    is_count = follower[:1].isdigit() or _is_number_word(follower, grammar)
    has_partner = bool(follower) and not is_count and not grammar.is_small_word(follower)
    # In "at the store [later]", the determiner is not the value's.
    own = tokens_of(text[start:end])
    stands_alone = bool(own) and lead not in grammar.determiners and _kind(own, grammar) in STANDS_ALONE
    governors = () if stands_alone else _governors(before, grammar)
    site: Site = ("modifier" if has_partner and grammar.agreement == "number" else "head") if governors else "bare"
    if grammar.agreement == "number" and (
        lead in grammars.BEFORE_A_PREDICATE or (lead == "to" and earlier in grammars.BEFORE_AN_INFINITIVE)
    ):
        site, governors = "predicate", (earlier, lead) if lead == "it" else (lead,)
    opening = text[max(0, start - _REACH) : start]
    opens_sentence = bool(re.search(r"(?:\A|[.!?]\s)[\s\"'“«(¿¡]*\Z", opening))
    return Surroundings(site, lead, follower, governors, opens_sentence, has_partner)


def bare_letters(text: str) -> str:
    """Drops accents, and takes Korean syllables apart, so that first and last sounds can be compared."""
    return "".join(each for each in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(each))


def is_vowel(letter: str) -> bool:
    return letter in set("aeiouyæøœıаеиоуыэюяіαεηιουω") or "\u1161" <= letter <= "\u1175"


def indefinite_article(value: str) -> str | None:
    """Returns "a" or "an", or None where the spelling does not tell the first sound."""
    word = bare_letters(value.split()[0])
    if digits := re.match(r"[$€£]?(\d+)", word):
        return (
            "an" if digits[1][0] == "8" or digits[1] in ("11", "18") else None if re.match("1[18]", digits[1]) else "a"
        )
    if word.startswith(_SILENT_H):
        return "an"
    is_spelt_out = not re.search("[aeiouy]", word) or re.match(r"[A-Z](?![a-z])", value)
    if is_spelt_out or not word[0].isalpha() or word.startswith(("herb", "x", *_SOUNDED_U)):
        return "a" if word[0] in "bcdgjkpqtvwyz" else "an" if word[0] in "ai" else None
    if word[0] == "u":
        return "an" if re.match("u[^aeiou]{2}", word) and not word.startswith("uk") else None
    return "an" if word[0] in "aeio" else "a"
