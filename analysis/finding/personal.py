"""What in a real message may identify somebody."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from parapivot.analysis.finding.patterns import pattern_spans
from parapivot.basics.records import Span
from parapivot.models.onnx.names import MODEL, NameTagger
from parapivot.text.frequencies import word_list
from parapivot.text.languages import without_variant

# A word is a name if its chance passes the first figure, and the words beside it are if theirs pass the second.
_NAME, _REST_OF_A_NAME = 0.5, 0.05
# The model knows only English, and takes another language's words for names. From this Zipf frequency they are words.
_COMMON_WORD = 4.6
_WITHIN_A_WORD = re.compile(r"[\w'’-]")


def personal_spans(texts: Sequence[str], language: str) -> list[list[Span]]:
    """For each text, the whole values in it that may identify somebody, in order and without overlaps."""
    folded = list(map(_folded, texts))
    return [
        _merged(_widened(text, span) for span in (*pattern_spans(text), *_names(text, words, language)))
        for text, words in zip(folded, NameTagger(MODEL).words(folded) if texts else [], strict=True)
    ]


def _folded(text: str) -> str:
    """Gives wide letters and signs their usual forms, and leaves every character in its place."""
    if text.isascii():
        return text
    forms = (unicodedata.normalize("NFKC", each) for each in text.replace("’", "'"))
    return "".join(form if len(form) == 1 else each for form, each in zip(forms, text, strict=True))


def _names(text: str, words: Sequence[tuple[int, int, float]], language: str) -> Iterator[Span]:
    is_english, run = without_variant(language) == "en", list[tuple[int, int, float]]()

    def may_be_a_name(word: str) -> bool:
        if len(word) < 2 or not word.isalpha():
            return False
        own = word_list(language)
        return is_english or (max(word) < "\u0e00" and own.zipf(word.casefold()) < _COMMON_WORD)

    for word in (*words, (0, 0, 0.0)):
        if word[2] > _REST_OF_A_NAME:
            run.append(word)
            continue
        if any(chance > _NAME and may_be_a_name(text[start:end]) for start, end, chance in run):
            yield run[0][0], run[-1][1]
        run = []


def _widened(text: str, span: Span) -> Span:
    """To whole words, in the scripts that have spaces."""
    start, end = span
    while start and text[start - 1] < "\u0e00" and _WITHIN_A_WORD.match(text[start - 1]):
        start -= 1
    while end < len(text) and text[end] < "\u0e00" and _WITHIN_A_WORD.match(text[end]):
        end += 1
    return start, end


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
