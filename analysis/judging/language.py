"""Outside English: whether a text is written in its language, and written well."""

from collections.abc import Iterable, Sequence

from parapivot.analysis.judging.fluency import FITTED_LANGUAGES, fluency_identity, oddness, word_reader
from parapivot.analysis.judging.rules.vocabulary import FULLY_LISTED, is_english, is_invented, spellings
from parapivot.text.languages import without_variant

# An utterance may be odd itself, with a title or a slip in it. Its paraphrase must then be odder by this, in log odds.
_ODDER_THAN_SOURCE = 0.5
# How the identities of these engines open. Each was made or trained for every language that it accepts.
_PROVEN_ENGINES = (
    "google ",
    "microsoft ",
    "deepl ",
    "yandex ",
    "libretranslate ",
    "opus-mt ",
    "openai https://api.openai.com/",
)


def language_checker(language: str) -> str | None:
    """Names the check of fluency for stored results, or is None where there is no such check."""
    return fluency_identity() if without_variant(language) in FITTED_LANGUAGES else None


def fetch_language_model(language: str) -> None:
    if language_checker(language):
        word_reader().fetch()


def needs_review(engine_identity: str, language: str, is_rewording: bool = False) -> bool:
    """Whether nothing vouches for what an engine writes in a language: neither a check, nor the engine's kind.

    A small model's rewordings are often fluent and wrong, so a check of fluency does not vouch for those.
    """
    is_checked = language == "en" or (bool(language_checker(language)) and not is_rewording)
    return not is_checked and not f"{engine_identity} ".startswith(_PROVEN_ENGINES)


def faults_of_language(texts: Sequence[str], language: str, known: Iterable[str] = ()) -> list[str | None]:
    """For each text, the reason to reject it, or None. It finds none in English, or in a language that it cannot check.

    `known` holds the user's own texts, whose names and loanwords are no fault.
    """
    if without_variant(language) not in FULLY_LISTED:
        return [None] * len(texts)
    own_words = spellings(known)
    faults = [_fault_of_words(spellings([text]) - own_words, language) for text in texts]
    for at in _odd_ones(texts, faults, language):
        faults[at] = "reads_badly"
    return faults


def faults_of_paraphrases(pairs: Sequence[tuple[str, str]], language: str) -> list[str | None]:
    """For each utterance and paraphrase, a fault of language that only the paraphrase has, or None."""
    if without_variant(language) not in FULLY_LISTED:
        return [None] * len(pairs)
    faults = [_fault_of_words(spellings([text]) - spellings([source]), language) for source, text in pairs]
    if odd := _odd_ones([text for _, text in pairs], faults, language):
        sources = sorted({pairs[at][0] for at in odd})
        of_source = dict(zip(sources, oddness(sources, without_variant(language)).tolist(), strict=True))
        for at, score in odd.items():
            if score > of_source[pairs[at][0]] + _ODDER_THAN_SOURCE:
                faults[at] = "reads_badly"
    return faults


def _fault_of_words(new_words: set[str], language: str) -> str | None:
    if any(is_english(word, without_variant(language)) for word in new_words):
        return "pivot_language"
    return "unknown_tokens" if any(is_invented(word, without_variant(language)) for word in new_words) else None


def _odd_ones(texts: Sequence[str], faults: Sequence[str | None], language: str) -> dict[int, float]:
    """By place, the oddness of each text that is too odd and has no other fault."""
    places = [at for at, fault in enumerate(faults) if not fault and language_checker(language)]
    scores = oddness([texts[at] for at in places], without_variant(language)).tolist()
    return {at: score for at, score in zip(places, scores, strict=True) if score > 0}
