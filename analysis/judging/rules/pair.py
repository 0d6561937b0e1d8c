"""Checks that need only an utterance and its paraphrase."""

import re
from collections import Counter

from parapivot.analysis.judging.language import language_checker
from parapivot.analysis.judging.rules import damage, speech, verbs
from parapivot.analysis.judging.rules.chat_debris import has_chat_debris
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.judging.rules.negation import can_check_negation, flips_negation
from parapivot.analysis.judging.rules.numbers import same_numbers
from parapivot.analysis.judging.rules.opposites import says_the_opposite
from parapivot.analysis.judging.rules.roles import changes_roles
from parapivot.basics.records import Entity, Utterance
from parapivot.text.protection import ADDRESS, PLACEHOLDER
from parapivot.text.wording import SPACED_LETTER, letters_of

# Stored results carry this, and are worked out again when it changes. Raise it with any change to a check.
VERSION = 8
# A code has letters and then a digit: KX-2291 or ab12c, but not 7pm or 100-day.
_CODE = re.compile(rf"(?<!{SPACED_LETTER})\d*[A-Za-z]{{1,5}}-?\d[A-Za-z\d-]*")
_ENGLISH_ONLY = ("opposite", "swapped_speaker", "changed_question", "changed_tense", "broken_grammar", "obscenity")


def checks_not_run(language: str, has_embeddings: bool) -> list[str]:
    can_run = {
        "flipped_negation": can_check_negation(language),
        **dict.fromkeys(_ENGLISH_ONLY, language == "en"),
        "pivot_language": damage.can_check_vocabulary(language),
        "reads_badly": language == "en" or language_checker(language) is not None,
        "meaning_lost": has_embeddings,
        "nearer_other_label": has_embeddings,
        "drifts_from_label": has_embeddings,
    }
    return [check for check, runs in can_run.items() if not runs]


def check_wording(source: Utterance, paraphrase: str, language: str, pivot: str, pivot_text: str = "") -> str | None:
    """Return the first reason to reject the paraphrase, meaning aside."""
    text = source.text
    if not same_numbers(ADDRESS.sub(" ", text), ADDRESS.sub(" ", paraphrase), language):
        return "changed_number"
    spoken = (speech.spelt_out(text), speech.spelt_out(paraphrase)) if language == "en" else None
    if letters_of(paraphrase) == letters_of(text) or (spoken and spoken[0] == spoken[1]):
        return "copy"
    for reason, pattern in (("changed_placeholder", PLACEHOLDER), ("changed_address", ADDRESS)):
        if Counter(pattern.findall(text)) != Counter(pattern.findall(paraphrase)):
            return reason
    if changes_roles(text, paraphrase, _placeholders(text), _placeholders(paraphrase)):
        return "changed_placeholder"
    if any(letters_of(code) not in letters_of(paraphrase) for code in _CODE.findall(text)):
        return "changed_code"
    if source.entities and find_entities(source, paraphrase) is None:
        return "changed_entity"
    if damage.has_debris(text, paraphrase) or has_chat_debris(text, paraphrase):
        return "unknown_tokens"
    if damage.has_pivot_words(text, paraphrase, language, pivot, pivot_text):
        return "pivot_language"
    if damage.has_invented_words(text, paraphrase, language):
        return "unknown_tokens"
    before, after = damage.units(text, language), damage.units(paraphrase, language)
    if damage.is_loop(before, after):
        return "loop"
    if damage.is_cut_off(text, paraphrase, before, after, language):
        return "cut_off"
    if can_check_negation(language) and flips_negation(text, paraphrase, language):
        return "flipped_negation"
    return _check_english(text, paraphrase, *spoken) if spoken else None


def _placeholders(text: str) -> list[Entity]:
    matches = sorted(PLACEHOLDER.finditer(text), key=lambda match: match[0])
    return [Entity(*match.span(), match[0]) for match in matches]


def _check_english(source: str, paraphrase: str, before: list[str], after: list[str]) -> str | None:
    if says_the_opposite(source, paraphrase):
        return "opposite"
    if speech.swaps_speaker(before, after):
        return "swapped_speaker"
    if speech.changes_question(source, paraphrase, before, after):
        return "changed_question"
    if verbs.changes_tense(before, after):
        return "changed_tense"
    if verbs.breaks_an_auxiliary(source, paraphrase) or speech.has_wrong_article(source, paraphrase):
        return "broken_grammar"
    return "obscenity" if speech.adds_obscenity(source, paraphrase) else None
