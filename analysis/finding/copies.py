"""Messages that are a test text again, but for a greeting, a few words at either end, or a typo."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from parapivot.basics.chunks import chunks
from parapivot.text.wording import words

_COURTESIES = frozenset(
    words(
        "hi hello hey hiya there dear sir madam team good morning afternoon evening please pls plz kindly thanks thank "
        "thx cheers you ok okay um so just hallo bitte danke bonjour salut merci svp hola gracias favor ciao grazie "
        "olá oi obrigado привет здравствуйте пожалуйста спасибо"
    )
)
# A copy may have this many more letters at its ends, if they are the smaller part of it.
_MOST_ADDED, _LEAST_SHARED = 20, 0.6
_SHORTEST_WITH_A_TYPO, _LETTERS_PER_TYPO = 5, 30


def _forms(texts: Sequence[str]) -> tuple[list[int], list[str]]:
    """Each text's letters, with its position. They come with its courtesies too, since a typo may be in one."""
    pairs = [
        (position, form)
        for position, own in enumerate(map(words, texts))
        for form in {"".join(own), "".join(word for word in own if word not in _COURTESIES)} - {""}
    ]
    return [position for position, _ in pairs], [form for _, form in pairs]


def _typos(length: int) -> int:
    return 0 if length < _SHORTEST_WITH_A_TYPO else 1 + length // _LETTERS_PER_TYPO


def _is_copy(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(long) - len(short) > _MOST_ADDED or len(short) < _LEAST_SHARED * len(long):
        return False
    return round((1 - fuzz.partial_ratio(short, long) / 100) * len(short)) <= _typos(len(short))


class Copies:
    """Compares each test text with the messages once, however many folds test it."""

    def __init__(self, messages: Sequence[str]) -> None:
        self.messages = messages
        self._owners, self._forms = _forms(messages)
        self._lengths = np.array(list(map(len, self._forms)), np.int32)
        self._allowed = np.array(list(map(_typos, self._lengths.tolist())), np.int32)
        self._rows: dict[str, list[int]] = {}

    def of(self, tested: Collection[str]) -> set[int]:
        """The positions of the messages that copy any of these texts."""
        for texts in chunks((text for text in tested if text not in self._rows), 256):
            (owners, forms), rows = _forms(texts), defaultdict(list)
            shared = process.cdist(forms, self._forms, scorer=LCSseq.similarity, dtype=np.int32)
            shorter = np.minimum(np.array(list(map(len, forms)), np.int32)[:, None], self._lengths)
            # A copy has nearly all the letters of the shorter text in their order, which is quick to test.
            for at, row in np.argwhere(shorter - shared <= self._allowed).tolist():
                if _is_copy(forms[at], self._forms[row]):
                    rows[owners[at]].append(self._owners[row])
            self._rows |= {text: rows[at] for at, text in enumerate(texts)}
        return {row for text in tested for row in self._rows[text]}
