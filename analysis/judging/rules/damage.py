"""The ways in which a translation breaks: loops, lost endings, unknown tokens and words left in the pivot."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from parapivot.text.frequencies import word_list
from parapivot.text.sentences import WRITTEN_WITHOUT_SPACES, has_letters, split_sentences
from parapivot.text.wording import words

_DEBRIS = re.compile(
    r"<unk>|<pad>|</?s>|<extra_id_\d+>|[⁇\ufffd▁\0-\x08\x0b-\x1f]|&#?\w+;|\][({]|(?<!\w)[*#](?=[^\W\d])"
    r"|^\s*[-–—•*]\s"
)
_EMOJI = re.compile("[\u2600-\u27bf\U0001f000-\U0001faff]")
_DANGLING = {"the", "a", "an", "my", "your", "our", "their", "and", "or", "but", "if", "because", "than"}
_COURTESIES = {"please", "pls", "plz", "thanks", "thank", "you"}
_MOST_LOST = 2 / 3
_SPELLING = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
# Zipf frequencies: 3 is once in a million words, and 4 ten times.
_COMMON, _RARE, _TELLING_GAP = 4.3, 2.5, 1.5


def units(text: str, language: str) -> list[str]:
    """Split a text into words, or into characters where a language has no spaces."""
    return list("".join(words(text))) if language in WRITTEN_WITHOUT_SPACES else words(text)


def is_loop(source: list[str], paraphrase: list[str]) -> bool:
    if len(paraphrase) > 2 * len(source) + 3:
        return True

    def repeats(text: list[str]) -> tuple[int, int]:
        stutters = sum(text[i : i + n] == text[i + n : i + 2 * n] for n in (1, 2) for i in range(len(text) - n))
        trigrams = Counter(zip(text, text[1:], text[2:], strict=False))
        return stutters, trigrams.total() - len(trigrams)

    (stutters, echoes), (own_stutters, own_echoes) = repeats(paraphrase), repeats(source)
    # A long text repeats a few phrases by chance.
    slack = len(source) // 30
    return stutters > own_stutters + slack or echoes > own_echoes + slack + own_echoes // 4


def is_cut_off(source_text: str, paraphrase_text: str, source: list[str], paraphrase: list[str], language: str) -> bool:
    if not paraphrase or 2 * len(paraphrase) < len(source):
        return True
    if paraphrase == source[: len(paraphrase)] and not _COURTESIES.issuperset(source[len(paraphrase) :]):
        return True
    if language == "en" and paraphrase[-1] in _DANGLING and source[-1] not in _DANGLING:
        return True
    tails = [len(units(_EMOJI.split(text)[-1], language)) for text in (source_text, paraphrase_text)]
    if tails[1] < 0.6 * tails[0] and _EMOJI.search(source_text):
        return True
    if _loses_a_clause(source_text, paraphrase_text, source, paraphrase, language):
        return True
    parts = [units(part, language) for part in _parts(source_text, language)]
    if len(parts) < 2 or len(_parts(paraphrase_text, language)) >= len(parts):
        return False
    # Sentences may merge, but then some telling words of each are still there.
    lost = set(source) - set(paraphrase) - _COURTESIES
    telling = ({max(part, key=len), *(word for word in part if len(word) > 3)} for part in parts if part)
    vanished = any(len(each & lost) > _MOST_LOST * len(each) for each in telling)
    return vanished or len(source) - len(paraphrase) >= max(1, 0.6 * min(map(len, parts)))


def _loses_a_clause(
    source_text: str, paraphrase_text: str, source: list[str], paraphrase: list[str], language: str
) -> bool:
    if len(paraphrase) >= len(source) or paraphrase_text.count(", ") >= source_text.count(", "):
        return False
    clauses = (set(units(clause, language)) - _COURTESIES for clause in source_text.split(", "))
    return any(len(clause) > 2 and clause.isdisjoint(paraphrase) for clause in clauses)


@lru_cache(maxsize=1024)
def _parts(text: str, language: str) -> list[str]:
    """Split a text into sentences, and again at emoji, where models like to stop."""
    sentences = split_sentences(text, language, len(text))
    return [part for each in sentences for part in _EMOJI.split(each) if has_letters(part)]


def has_debris(source: str, paraphrase: str) -> bool:
    return bool(Counter(_DEBRIS.findall(paraphrase)) - Counter(_DEBRIS.findall(source)))


def can_check_vocabulary(language: str) -> bool:
    return bool(word_list(language))


def _spellings(text: str) -> set[str]:
    return set(_SPELLING.findall(text.casefold().replace("’", "'")))


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(letter, "?").split()[0] for letter in set(text) if letter.isalpha()}


def has_pivot_words(source: str, paraphrase: str, language: str, pivot: str, pivot_text: str) -> bool:
    """Tell whether a new word is far commoner in the pivot, or is rare and came straight from the pivot text."""
    own = word_list(language)
    if not own:
        return False
    if not paraphrase.isascii() and _scripts(paraphrase) - _scripts(source):
        return True
    for word in _spellings(paraphrase) - _spellings(source):
        if (usual := own.zipf(word)) < _COMMON:
            if word_list(pivot).zipf(word) - usual >= _TELLING_GAP:
                return True
            if usual < _RARE and word in _spellings(pivot_text):
                return True
    return False


def has_invented_words(source: str, paraphrase: str, language: str) -> bool:
    """This checks only English, since other languages coin compounds and inflections that no list has."""
    return language == "en" and not all(map(word_list(language).zipf, _spellings(paraphrase) - _spellings(source)))
