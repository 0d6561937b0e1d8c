"""Users' texts as the page shows them: in the right direction, with entities and new words marked."""

import re
from itertools import groupby
from unicodedata import bidirectional

from markupsafe import Markup, escape

from parapivot.basics.records import Utterance
from parapivot.text.differences import mark_changes
from parapivot.text.languages import without_variant

_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"})


def direction(text: str, language: str) -> str:
    """A browser would go by the first letter, which in Hebrew or Arabic is often that of a Latin brand name."""
    if text.isascii():
        return "ltr"
    words = [word for word in text.split() if any(map(str.isalpha, word))]
    count = sum(any(bidirectional(letter) in ("R", "AL") for letter in word) for word in words)
    is_usual = without_variant(language) in _RIGHT_TO_LEFT
    return "rtl" if count and (is_usual or 2 * count >= len(words)) else "ltr"


def _isolated(html: str, text: str, language: str) -> Markup:
    return Markup('<bdi dir="{}">{}</bdi>').format(direction(text, language), html)


def marked_up(example: Utterance, original: str | None = None, *, language: str) -> Markup:
    """Words that the `original` lacks are marked, and each entity is followed by its type."""
    text = example.text
    stretches = [(text, False)] if original is None else mark_changes(original, text)
    is_new = [changed for words, changed in stretches for _ in words]

    def part(start: int, end: int) -> Markup:
        runs = groupby(range(start, min(end, len(text))), is_new.__getitem__)
        pieces = (("".join(text[at] for at in run), changed) for changed, run in runs)
        return Markup().join(Markup("<mark>{}</mark>").format(each) if changed else each for each, changed in pieces)

    parts, position = [], 0
    for entity in sorted(example.entities, key=lambda each: (each.start, -each.end)):
        if entity.start >= position:
            span = Markup('<span class="entity">{}<bdi class="type">{}</bdi></span>')
            parts += [part(position, entity.start), span.format(part(entity.start, entity.end), entity.entity)]
            position = entity.end
    return _isolated(Markup().join([*parts, part(position, len(text))]), text, language)


def with_quotations(sentence: str, *, language: str) -> Markup:
    """Keeps each text that one of our sentences quotes in its own direction."""
    pieces = re.split('(?<=")([^"]+)(?="(?:[ .,]|$))', sentence)
    return Markup().join(
        _isolated(escape(piece), piece, language) if index % 2 else piece for index, piece in enumerate(pieces)
    )
