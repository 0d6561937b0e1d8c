"""Equal or nearly equal texts under different labels.

Nearly equal texts differ only in courtesies, articles and the like, or by one typo. Embeddings would also pair "turn it
on" with "turn it off", which rightly have two labels.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from rapidfuzz.distance import OSA

from parapivot.analysis.audit.examples import Examples
from parapivot.text.frequencies import word_list
from parapivot.text.languages import without_variant
from parapivot.text.wording import plain_form, words

_FILLERS = {
    "en": "a an the my please pls plz kindly just",
    "de": "der die das den dem ein eine einen mein meine meinen bitte mal",
    "fr": "le la les un une mon ma mes svp",
    "es": "el la los las un una mi mis",
    "it": "il lo la gli le un una mio mia",
    "pt": "o os as um uma meu minha",
    "nl": "de het een mijn alsjeblieft graag",
}
# A word below this Zipf frequency may be a typo, if it is long enough.
_RARE, _SHORTEST_WITH_A_TYPO = 2.5, 4
_LONGEST_COMPARED, _MOST_VARIANTS = 40, 200


class Labelled(NamedTuple):
    text: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Conflict:
    # The texts differ at most in case, spacing and punctuation.
    is_exact: bool
    examples: tuple[Labelled, ...]


def find_conflicts(examples: Examples, language: str) -> list[Conflict]:
    """Returns the exact ones first, and otherwise keeps the file's order."""
    found = []
    for rows in _nearly_equal(examples.texts, language):
        by_labels = dict[frozenset[str], Labelled]()
        for each in (examples.utterances[at] for row in rows for at in examples.positions[row]):
            by_labels.setdefault(frozenset(each.labels), Labelled(each.text, each.labels))
        if len(shown := tuple(by_labels.values())) > 1:
            found.append(Conflict(len({plain_form(each.text) for each in shown}) == 1, shown))
    return sorted(found, key=lambda each: not each.is_exact)


def _nearly_equal(texts: Sequence[str], language: str) -> Iterator[list[int]]:
    fillers, groups = set(_FILLERS.get(without_variant(language), "").split()), defaultdict(list)
    for row, text in enumerate(texts):
        # The plain forms keep the signs that say something, as in C++ and -5.
        key = tuple(form for form in map(plain_form, text.split()) if form not in fillers and _says_something(form))
        groups[key or (text,)].append(row)
    for typo, meant in _typos(list(groups), language):
        if typo in groups and meant in groups:
            groups[meant] += groups.pop(typo)
    return iter(sorted(map(sorted, groups.values())))


def _says_something(form: str) -> bool:
    return bool(words(form)) or bool(form.strip(".,;:!?-–—\"'()"))


def _typos(keys: Sequence[tuple[str, ...]], language: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Pairs of keys that differ in one word, which is a rare word in the first and a known one in the second."""
    known, by_rest = word_list(language), defaultdict(list)
    for key in keys if known else ():
        for at, word in enumerate(key if len(key) <= _LONGEST_COMPARED else ()):
            if len(word) >= _SHORTEST_WITH_A_TYPO and word.isalpha():
                by_rest[hash((key[:at], key[at + 1 :]))].append((known.zipf(word), word, key))
    for variants in by_rest.values():
        for (rarity, typo, key), (usual, word, other) in combinations(sorted(variants[:_MOST_VARIANTS]), 2):
            if rarity < _RARE <= usual and OSA.distance(typo, word) == 1:
                yield key, other
