"""The text to translate, cut and cased as a table expects, and how much of it the table covers."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

from parapivot.analysis.phrases.mining.parallel_text import MOST_TOKENS
from parapivot.analysis.phrases.tokens import Tokeniser, normalise
from parapivot.analysis.smt.tables import TableFile, unescape
from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import read_lines

Sentence = tuple[str, ...]
_OPENERS = set(".?!:¿¡\"'«“(-–—")
_ORDERS = (1, 2, 3, 4)


class SourceText:
    def __init__(self, lines: Iterable[str], language: str, table: TableFile | None, tokenised: bool = False) -> None:
        """A word that the table has is never cut, so text that is tokenised already stays as it is."""
        tokenise, known = Tokeniser(language), table.words if table else set()
        spell = str if table and table.is_cased else str.lower
        written = [
            [
                token
                for word in normalise(unescape(line) if table and table.is_escaped else line).split()
                for token in ([word] if tokenised or spell(word) in known else tokenise(word).split())
            ]
            for line in lines
        ]
        self.sentences: list[Sentence] = [tuple(map(spell, tokens)) for tokens in written]
        self.capitals = _count_capitals(written)

    def phrases(self, longest: int) -> set[str]:
        return {phrase for sentence in self.sentences for _, _, phrase in spans(sentence, longest)}


def read_source(path: Path, language: str, table: TableFile | None, tokenised: bool = False) -> SourceText:
    text = SourceText(read_lines(path), language, table, tokenised)
    if not any(text.sentences):
        raise InputError(f"{path} holds no text.")
    for number, sentence in enumerate(text.sentences, start=1):
        if len(sentence) > 4 * MOST_TOKENS:
            raise InputError(f"{path}, line {number:,} has over {4 * MOST_TOKENS:,} tokens. Write a sentence a line.")
    return text


def spans(sentence: Sentence, longest: int) -> Iterator[tuple[int, int, str]]:
    for start in range(len(sentence)):
        for end in range(start + 1, min(start + longest, len(sentence)) + 1):
            yield start, end, " ".join(sentence[start:end])


def _count_capitals(sentences: list[list[str]]) -> Counter[str]:
    """How much more often each word has a capital than not. One that may only open a sentence does not count."""
    votes: Counter[str] = Counter()
    for tokens in sentences:
        for before, token in zip([".", *tokens], tokens, strict=False):
            is_telling = before not in _OPENERS or token[1:] != token[1:].lower()
            votes[token.lower()] += -1 if token == token.lower() else is_telling
    return votes


def coverage(text: SourceText, covered: Container[str]) -> list[dict[str, Any]]:
    """Of the distinct n-grams. An order of which the text has none has no row."""
    phrases = text.phrases(max(_ORDERS))
    distinct = Counter(phrase.count(" ") + 1 for phrase in phrases)
    found = Counter(phrase.count(" ") + 1 for phrase in phrases if phrase in covered)
    return [
        {
            "order": order,
            "coverage": found[order] / distinct[order],
            "covered": found[order],
            "distinct": distinct[order],
        }
        for order in _ORDERS
        if distinct[order]
    ]
