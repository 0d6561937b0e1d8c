"""Hiding the personal values in a text that is written to a file, and knowing the text again afterwards."""

import re
from collections.abc import Sequence

HIDDEN = "[hidden]"
# A number tells apart two texts that look the same once they are masked.
_MASK = re.compile(r"\[hidden(?: \d+)?\]")


def mask(text: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + HIDDEN + text[end:]
    return text


def numbered(masked: str, number: int) -> str:
    return masked.replace(HIDDEN, f"[hidden {number}]", 1)


def is_masked(text: str) -> bool:
    return bool(_MASK.search(text))


def could_hide(masked: str, text: str) -> bool:
    """Whether masking some values of `text` could have given `masked`."""
    first, *middle, last = _MASK.split(masked.strip())
    text, position = text.strip(), len(first)
    for part in middle:
        if (position := text.find(part, position + 1)) < 0:
            return False
        position += len(part)
    return text.startswith(first) and text.endswith(last) and position < len(text) - len(last)
