"""Cutting texts at sentence ends, and joining the translated parts."""

import textwrap
from collections.abc import Iterable

import sentencex

WRITTEN_WITHOUT_SPACES = {"zh", "zh-Hant", "ja", "th", "lo", "km", "my"}


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def split_sentences(text: str, language: str, longest: int) -> list[str]:
    """Each part keeps the white space after it. A sentence over `longest` characters is cut between words."""
    parts: list[str] = []
    for line in text.splitlines(keepends=True):
        for sentence in sentencex.segment(language, line) or [line]:
            if len(sentence) <= longest:
                parts.append(sentence)
            else:
                parts += textwrap.wrap(
                    sentence, longest, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
                )
    return parts


def split_into_pieces(text: str, language: str, longest: int) -> list[str]:
    """Put as many whole sentences in each piece as fit in `longest` characters."""
    pieces = [""]
    for sentence in split_sentences(text, language, longest):
        if len(pieces[-1]) + len(sentence) > longest:
            pieces.append("")
        pieces[-1] += sentence
    return pieces


def rejoin(parts: Iterable[str], translations: dict[str, str], language: str) -> str:
    """Replace each part by the translation of its stripped text. Parts without letters stay as they are."""
    space = "" if language in WRITTEN_WITHOUT_SPACES else " "
    joined = []
    for part in parts:
        if has_letters(part):
            gap = part[len(part.rstrip()) :]
            joined.append(translations[part.strip()] + (gap if "\n" in gap else space))
        else:
            joined.append(part)
    return "".join(joined).strip()
