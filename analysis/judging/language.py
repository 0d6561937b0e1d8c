"""Outside English: whether a text is written in its language, and written well."""

from collections.abc import Iterable, Sequence

from parapivot.analysis.judging.rules.vocabulary import FULLY_LISTED, is_english, is_invented, spellings


def can_check_language(language: str) -> bool:
    return language.split("-")[0] in FULLY_LISTED


def faults_of_language(texts: Sequence[str], language: str, known: Iterable[str] = ()) -> list[str | None]:
    """For each text, the reason to reject it, or None. It finds none in English, or in a language that it cannot check.

    `known` holds the user's own texts, whose names and loanwords are no fault.
    """
    if not can_check_language(language):
        return [None] * len(texts)
    code, own_words = language.split("-")[0], spellings(known)
    return [_fault_of_words(spellings([text]) - own_words, code) for text in texts]


def _fault_of_words(new_words: set[str], language: str) -> str | None:
    if any(is_english(word, language) for word in new_words):
        return "pivot_language"
    return "unknown_tokens" if any(is_invented(word, language) for word in new_words) else None
