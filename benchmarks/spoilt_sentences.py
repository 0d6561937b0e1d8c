"""Tatoeba's sentences, and copies of them with one fault of the kinds that weak translators make."""

import gzip
import random
from collections import Counter, defaultdict

from rapidfuzz.distance import Prefix

from benchmarks.support import data_folder
from parapivot.models.onnx.word_reader import WORD

FILES = {
    "de": "deu-eng.deu",
    "es": "eng-spa.spa",
    "fr": "eng-fra.fra",
    "it": "ita-spa.ita",
    "nl": "nld-spa.nld",
    "pt": "eng-por.por",
    "ru": "eng-rus.rus",
    "sv": "spa-swe.swe",
}
FUNCTION_WORDS, LONGEST_ENDING = 60, 3


class Spoiler:
    def __init__(self, language):
        with gzip.open(data_folder() / f"parallel/tatoeba/{FILES[language]}.gz", "rt", encoding="utf-8") as file:
            lines = sorted({line.strip() for line in file})
        self._random = random.Random(0)
        self.sentences = [line for line in lines if 4 <= len(WORD.findall(line)) <= 14]
        self._random.shuffle(self.sentences)
        self._tokens = [word for line in lines for word in WORD.findall(line)[1:]]
        self._counts = Counter(self._tokens)
        self._function_words = [word for word, _ in self._counts.most_common(FUNCTION_WORDS)]
        self._by_opening = defaultdict(list)
        for word in self._counts:
            self._by_opening[word[:1]].append(word)

    def _other_forms(self, word):
        """Words that differ only in their endings are mostly forms of one word, as "der" and "dem" are."""
        shortest_stem = max(len(word) - LONGEST_ENDING, len(word) // 2 + (len(word) > 3), 1)
        stems = ((other, Prefix.similarity(word, other)) for other in self._by_opening[word[:1]])
        return [other for other, stem in stems if other != word and stem >= max(shortest_stem, len(other) - 2)]

    def spoil(self, sentence):
        """Returns the spoilt sentence, and the offset of the word that gives it away."""
        words = list(WORD.finditer(sentence))
        while True:
            word, after = self._random.choice(list(zip(words, [*words[1:], None], strict=True)))
            kind = self._random.choices(("form", "function", "stray", "drop", "swap"), (4, 2, 1, 1, 1))[0]
            is_function, end = word[0] in self._function_words, word.end()
            if kind == "form" and (forms := self._other_forms(word[0])):
                new = self._random.choices(forms, [self._counts[each] for each in forms])[0]
            elif kind == "function" and is_function:
                new = self._random.choice(self._function_words)
            elif kind == "stray" and word.start():
                new = self._random.choice(self._tokens)
            elif kind == "drop" and is_function and after:
                new, end = after[0], after.end()
            elif kind == "swap" and word.start() and after:
                new, end = f"{after[0]} {word[0]}", after.end()
            else:
                continue
            if (spoilt := sentence[: word.start()] + new + sentence[end:]) != sentence:
                return spoilt, word.start()
