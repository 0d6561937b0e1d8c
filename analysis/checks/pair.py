"""Checks that need only an utterance and its paraphrase."""

from collections import Counter

from parapivot.analysis.checks import damage
from parapivot.analysis.checks.entities import find_entities
from parapivot.analysis.checks.negation import can_check_negation, flips_negation
from parapivot.analysis.checks.numbers import same_numbers
from parapivot.analysis.checks.opposites import says_the_opposite
from parapivot.crawler.records import Utterance
from parapivot.crawler.text.protection import ADDRESS, PLACEHOLDER
from parapivot.crawler.text.wording import letters_of

# Stored results carry this, and are worked out again when it changes. Raise it with any change to a check.
VERSION = 3
LEAST_MEANING = 0.7


def checks_not_run(language: str, has_embeddings: bool) -> list[str]:
    can_run = {
        "flipped_negation": can_check_negation(language),
        "opposite": language == "en",
        "pivot_language": damage.can_check_vocabulary(language),
        "meaning_lost": has_embeddings,
        "nearer_other_label": has_embeddings,
        "drifts_from_label": has_embeddings,
    }
    return [check for check, runs in can_run.items() if not runs]


def check_wording(source: Utterance, paraphrase: str, language: str, pivot: str, pivot_text: str = "") -> str | None:
    """The first reason to reject the paraphrase, meaning aside."""
    text = source.text
    if not same_numbers(ADDRESS.sub(" ", text), ADDRESS.sub(" ", paraphrase), language):
        return "changed_number"
    if letters_of(paraphrase) == letters_of(text):
        return "copy"
    for reason, pattern in (("changed_placeholder", PLACEHOLDER), ("changed_address", ADDRESS)):
        if Counter(pattern.findall(text)) != Counter(pattern.findall(paraphrase)):
            return reason
    if find_entities(source, paraphrase) is None:
        return "changed_entity"
    if damage.has_debris(text, paraphrase):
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
    if language == "en" and says_the_opposite(text, paraphrase):
        return "opposite"
    return None
