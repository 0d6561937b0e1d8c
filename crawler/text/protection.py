"""Values that must survive a round trip travel as stand-ins, and are put back afterwards."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import NamedTuple

from parapivot.crawler.records import Utterance
from parapivot.crawler.text.glossary import NO_GLOSSARY, Glossary
from parapivot.crawler.text.sentences import has_letters
from parapivot.crawler.text.wording import whole_word

PLACEHOLDER = re.compile(
    r"\{\{[^{}\n]{1,80}\}\}|\$?\{[^{}\n]{0,80}\}"
    r"|(?<!\w)%[A-Za-z]\w{0,80}%|%(?:\(\w+\)|\d\$)?[sd]\b"
    r"|<(?!unk>|pad>|extra_id_)[A-Za-z][\w-]{1,80}>|\[[A-Z][A-Z_\d]{1,80}\]"
    # The rest, in ASCII, as __day__, $day and @sys.date-time.
    r"|(?a:\b__[A-Za-z]\w{0,80}__\b|(?<![\w$])\$[A-Za-z_]\w+|(?<![\w@.+-])@\w+(?:[.:-]\w+)+)"
)
ADDRESS = re.compile(
    r"""\b(?:https?://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]']"""
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w@])@\w{2,}"
    r"|(?<![\w.@-])(?:[a-z\d-]{1,63}\.){1,4}(?:com|org|net|gov|edu|io)\b(?:/[\w/%-]*)?"
)
# Ten times as quick to look for, and few texts have it.
_MAY_HOLD_EITHER = re.compile(r"[{%<@$\[_]|[.:]\S")
# Engines copy short acronyms, even into other scripts.
STAND_INS = ("XYZ", "QRS", "KLM", "TVW", "JKN", "PQZ")


class Protected(NamedTuple):
    text: str
    stand_ins: dict[str, str]


def _stand_ins(text: str) -> Iterator[str]:
    spare = ("".join(letters) for letters in permutations("QXZKVJWBGHF", 4))
    taken = text.upper()
    return (name for names in (STAND_INS, spare) for name in names if name not in taken)


def protected_spans(utterance: Utterance, glossary: Glossary = NO_GLOSSARY) -> list[tuple[int, int]]:
    """In order. Spans that overlap or touch are one."""
    text = utterance.text
    spans = [(entity.start, entity.end) for entity in utterance.entities] + glossary.spans(text)
    if _MAY_HOLD_EITHER.search(text):
        spans += [match.span() for pattern in (PLACEHOLDER, ADDRESS) for match in pattern.finditer(text)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        # A stand-in must be a word of its own to be found again.
        while start and text[start - 1].isalnum() and text[start - 1] < "\u0e00":
            start -= 1
        while end < len(text) and text[end].isalnum() and text[end] < "\u0e00":
            end += 1
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def protect(utterance: Utterance, glossary: Glossary = NO_GLOSSARY) -> Protected | None:
    """What to send, or None if there are no words to translate."""
    if utterance.is_held:
        return None
    text, spans = utterance.text, protected_spans(utterance, glossary)
    if not spans:
        return Protected(text.strip(), {}) if has_letters(text) else None
    sent, rest, position, stand_ins = "", "", 0, {}
    for (start, end), name in zip(spans, _stand_ins(text), strict=False):
        sent, rest = sent + text[position:start] + name, rest + text[position:start]
        stand_ins[name], position = text[start:end], end
    if not has_letters(rest + text[position:]) and len(utterance.entities) < 2:
        # All of it is one value, and a stand-in alone would only come back as it went.
        return Protected(text.strip(), {}) if utterance.entities and has_letters(text) else None
    return Protected((sent + text[position:]).strip(), stand_ins)


def restore(text: str, stand_ins: Mapping[str, str]) -> str:
    pattern = whole_word("X", f"(?:{'|'.join(stand_ins)})")
    return re.sub(pattern, lambda match: stand_ins.get(match[0].upper(), match[0]), text, flags=re.IGNORECASE)
