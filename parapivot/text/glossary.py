"""Words and phrases that must never change."""

import re
from collections.abc import Iterable

from parapivot.text.wording import whole_word

MOST_TERMS = 10_000


class Glossary:
    """A term is found as a whole word, in any letter case and with any spacing."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self.terms = sorted({" ".join(term.split()) for term in terms} - {""}, key=lambda term: (-len(term), term))
        self._first_words = [term.split()[0].casefold() for term in self.terms]

    def spans(self, text: str) -> list[tuple[int, int]]:
        if not self.terms:
            return []
        # One pattern for all the terms would be a hundred times as slow.
        folded = text.casefold()
        likely = [term for term, first in zip(self.terms, self._first_words, strict=True) if first in folded]
        pattern = "|".join(whole_word(term, r"\s+".join(map(re.escape, term.split()))) for term in likely)
        return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if likely else []

    def found_in(self, text: str) -> set[str]:
        return {" ".join(text[start:end].casefold().split()) for start, end in self.spans(text)}


NO_GLOSSARY = Glossary()
