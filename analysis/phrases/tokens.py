"""Words and punctuation, by ICU's rules and dictionaries, and the way back to a sentence."""

import re
import unicodedata
from collections.abc import Iterable

from parapivot.basics.errors import require_extra
from parapivot.text.languages import without_variant

_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_HAS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_INVISIBLE = str.maketrans("’", "'", "\0\u00ad\u200b\u200e\u200f\ufeff")
# As in Moses: French "l' eau", English "don 't". Hyphenated words stay whole.
_ELIDING = ("ca", "fr", "it", "oc")
_AFTER_ELISION = re.compile(r"(?<=')(?=\w)")
_BEFORE_CLITIC = re.compile(r"(?<=\w)(?=')")
_CLITIC = r"'(?:s|t|d|m|re|ve|ll)\b"
_NO_SPACE = re.compile(
    rf" (?=[,.;:!?%)\]}}…](?!\w)|{_CLITIC})|(?<=[(\[{{¿¡$]) |(?<=\w') |(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])"
)
_WORDS_REMEMBERED = 1_000_000


class Tokeniser(dict[str, str]):
    """Maps a word between spaces to its tokens, so that each distinct word is cut once."""

    def __init__(self, language: str) -> None:
        require_extra("phrases", "Working with phrases", "icu4py")
        self._language = language

    def __missing__(self, word: str) -> str:
        if len(self) >= _WORDS_REMEMBERED:
            self.clear()
        tokens = normalise(" ".join(self._cut(word)))
        # Python would put Turkish's two capital i's in the wrong lower case.
        self[word] = tokens.replace("I", "ı").replace("İ", "i") if self._language in ("az", "tr") else tokens
        return self[word]

    def __call__(self, text: str) -> str:
        """Tokens with a space between them, in their own letter case."""
        return " ".join(filter(None, map(self.__getitem__, text.split())))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token is in the text."""
        found = []
        for word in re.finditer(r"\S+", text):
            start = word.start()
            for piece in self._cut(word[0]):
                if normalise(piece):
                    found.append((start, start + len(piece)))
                start += len(piece)
        return found

    def _cut(self, word: str) -> list[str]:
        from icu4py.breakers import WordBreaker

        word = word.replace("’", "'")
        if (word.isalpha() and not _HAS_UNSPACED.search(word)) or re.fullmatch(_CLITIC, word):
            return [word]
        eliding = without_variant(self._language) in _ELIDING
        pieces: list[str] = []
        for piece in WordBreaker(word, self._language):
            if len(pieces) > 1 and pieces[-1] == "-" and pieces[-2][-1].isalnum() and piece[0].isalnum():
                pieces[-2:] = [f"{pieces[-2]}-{piece}"]
            elif eliding and piece == "'" and pieces and pieces[-1].isalpha():
                pieces[-1] += piece
            else:
                pieces.append(piece)
        if eliding or self._language == "en":
            rule = _AFTER_ELISION if eliding else _BEFORE_CLITIC
            return [part for piece in pieces for part in rule.split(piece)]
        return pieces


def normalise(tokens: str) -> str:
    """One spelling for an accent or an apostrophe, single spaces, and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", tokens.translate(_INVISIBLE)).split())


def number_words(language: str) -> set[str]:
    """From two up, as ICU spells them. The word for one is often an article too."""
    from icu4py.messageformat import MessageFormat

    spell = MessageFormat("{n, spellout}", language).format
    spelt = [normalise(spell({"n": n})).lower().split() for n in (*range(2, 100), *range(100, 1000, 100))]
    powers = [normalise(spell({"n": n * 10**power})).lower().split()[-1] for n in (1, 2) for power in (2, 3, 6, 9)]
    return {words[0] for words in spelt if len(words) == 1}.union(powers)


def join_tokens(tokens: Iterable[str]) -> str:
    return _NO_SPACE.sub("", " ".join(tokens))
