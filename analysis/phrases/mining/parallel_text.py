"""Sentence pairs from line-aligned files, `a ||| b` files and TMX."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path

from parapivot.analysis.phrases.mining.links import LinkFile, format_links
from parapivot.analysis.phrases.mining.tmx import read_tmx
from parapivot.analysis.phrases.tokens import Tokeniser, normalise
from parapivot.basics.errors import InputError
from parapivot.files.formats.decoding import read_lines
from parapivot.files.formats.registry import extension
from parapivot.store.analysis.mined import SentencePair

# Aligning takes time in the product of two sentences' lengths.
MOST_TOKENS = 250
_LONGEST_TOKEN = 100
_TOO_LONG_TOKEN = re.compile(rf"(?<!\S)\S{{{_LONGEST_TOKEN + 1}}}")
_TAGGED = re.compile(r"\S+\|(?:[A-Z][A-Z\d$_+-]*|-[A-Z]+-|[^\w\s|]{1,2})")
_LINES_SEARCHED_FOR_TAGS = 50


@dataclass
class ParallelText:
    texts: Iterable[tuple[str, str]]
    language: str
    pivot: str
    links: LinkFile | None = None
    # Whether the words between spaces are the tokens.
    tokenised: bool = False
    skipped: Counter[str] = field(default_factory=Counter)

    def sentence_pairs(self, keep_all: bool = False) -> Iterator[SentencePair]:
        """Can be read once."""
        texts = iter(self.texts)
        first = list(islice(texts, _LINES_SEARCHED_FOR_TAGS))
        tagged = [_is_tagged(pair[side] for pair in first) for side in (0, 1)]
        spaced = self.tokenised or self.links is not None
        as_given = [spaced or tagged[0], tagged[1] or self.links is not None or (spaced and not tagged[0])]
        cut_source, cut_pivot = (
            _as_given if given else Tokeniser(language)
            for given, language in zip(as_given, (self.language, self.pivot), strict=True)
        )
        link_lines = read_lines(self.links.path) if self.links else iter(())
        number = 0
        for number, (source, pivot) in enumerate(chain(first, texts), start=1):
            source, tags = _split_tags(source, number) if tagged[0] else (source, "")
            source, pivot = cut_source(source), cut_pivot(_split_tags(pivot, number)[0] if tagged[1] else pivot)
            lengths, links = (_count(source), _count(pivot)), ""
            if self.links:
                if (line := next(link_lines, None)) is None and source and pivot:
                    raise InputError(f"{self.links.path} ends before line {number:,}. It needs a line for each pair.")
                links = format_links(self.links.parse(line or "", number, lengths))
            if keep_all or self._is_usable(source, pivot, lengths):
                yield SentencePair(source, pivot, links, tags)
        if self.links and any(map(str.strip, link_lines)):
            raise InputError(f"{self.links.path} goes on after line {number:,}, where the text ends.")

    def _is_usable(self, source: str, pivot: str, lengths: tuple[int, int]) -> bool:
        if not source or not pivot:
            self.skipped["with an empty side"] += bool(source or pivot)
        elif max(lengths) > MOST_TOKENS or _TOO_LONG_TOKEN.search(f"{source} {pivot}"):
            self.skipped[f"with over {MOST_TOKENS} tokens, or a token of over {_LONGEST_TOKEN} letters"] += 1
        else:
            return True
        return False


def _count(tokens: str) -> int:
    return tokens.count(" ") + bool(tokens)


def _as_given(text: str) -> str:
    """Links and tags count words, so one that is all invisible must not vanish."""
    return " ".join(text.split() if text.isascii() else [normalise(word) or word for word in text.split()])


def _is_tagged(lines: Iterable[str]) -> bool:
    tagged = [bool(_TAGGED.fullmatch(word)) for line in lines for word in line.split()]
    return 2 * sum(tagged) > len(tagged)


def _split_tags(text: str, number: int) -> tuple[str, str]:
    parts = [word.rpartition("|") for word in text.split()]
    if untagged := [word + bar + tag for word, bar, tag in parts if not (word and tag)]:
        raise InputError(f'Line {number:,}: "{untagged[0][:40]}" has no tag. Write every word as word|TAG.')
    return " ".join(part[0] for part in parts), " ".join(part[2] for part in parts)


def read_parallel(
    source: Path, pivot_file: Path | None, language: str, pivot: str, encoding: str | None = None
) -> Iterator[tuple[str, str]]:
    if extension(source) == ".tmx":
        if pivot_file:
            raise InputError(f"{source} holds both languages. Leave out {pivot_file}.")
        return read_tmx(source, language, pivot)
    if pivot_file:
        return read_side_by_side(source, pivot_file, encoding)
    return _read_joined(source, encoding)


def read_side_by_side(first: Path, second: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    lines = zip_longest(read_lines(first, encoding), read_lines(second, encoding))
    paired = 0
    for left, right in lines:
        if left is not None and right is not None:
            paired += 1
            yield left, right
        elif (left or right or "").strip():
            longer, shorter = (first, second) if right is None else (second, first)
            raise InputError(
                f"{longer} goes on at line {paired + 1:,}, but {shorter} has only {paired:,} lines. "
                "Each line of one must translate the same line of the other."
            )


def _read_joined(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(read_lines(path, encoding), start=1):
        sides = line.split("|||" if "|||" in line else "\t") if line.strip() else ["", ""]
        if len(sides) != 2:
            raise InputError(
                f"{path}, line {number:,}: expected a sentence, ||| and its translation. "
                "If the translations are in another file, name that too."
            )
        yield sides[0], sides[1]
