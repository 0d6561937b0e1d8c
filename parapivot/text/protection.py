"""Values that must survive a round trip travel as stand-ins, and are put back afterwards."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import NamedTuple

from parapivot.basics.records import Utterance
from parapivot.text.glossary import NO_GLOSSARY, Glossary
from parapivot.text.sentences import has_letters
from parapivot.text.wording import CLITICS, LETTER_BEFORE_THAI, SPACED_LETTER, UNSPACED, follows_a_clitic

_SEMITIC = r"\u05d0-\u05ea\u0621-\u064a"
# An address ends where a script begins that would not be parted from it by a space.
_LETTER = rf"[^\W{UNSPACED}{_SEMITIC}]"
_IN_URL = rf'[^\s<>"{UNSPACED}]'

PLACEHOLDER = re.compile(
    r"\{\{[^{}\n]{1,80}\}\}|\$?\{[^{}\n]{0,80}\}"
    rf"|(?<!{SPACED_LETTER})%[A-Za-z]{SPACED_LETTER}{{0,80}}%|%(?:\(\w+\)|\d\$)?[sd](?!{SPACED_LETTER})"
    r"|<(?!unk>|pad>|extra_id_)[A-Za-z][\w-]{1,80}>|\[[A-Z][A-Z_\d]{1,80}\]"
    # The rest are in ASCII, as __day__, $day and @sys.date-time.
    r"|(?a:\b__[A-Za-z]\w{0,80}__\b|(?<![\w$])\$[A-Za-z_]\w+|(?<![\w@.+-])@\w+(?:[.:-]\w+)+)"
)
ADDRESS = re.compile(
    # A part of a URL may be in any script if it begins in that script, as in /wiki/北京.
    rf"(?<!{_LETTER})(?:https?://|www\.)(?:{_IN_URL}|(?:(?<=[/=#])|(?<=www\.))(?=[{UNSPACED}])\w++)+(?<![.,;:!?)\]'])"
    # The hyphen after a Hebrew preposition is no part of an e-mail address.
    rf"|(?:(?<!{_LETTER}|[.+-])(?!(?<=[{_SEMITIC}])-)|(?<=[{_SEMITIC}]-))(?:{_LETTER}|[.+-]){{1,64}}"
    rf"@[\w-]+(?:\.(?:{_LETTER}|-)+)+"
    rf"|(?<!{_LETTER}|@)@(?:{SPACED_LETTER}{{2,}}|(?<!\w@)\w{{2,}})"
    rf"|(?<!{_LETTER}|[.@-])(?:[a-z\d-]{{1,63}}\.){{1,4}}(?:com|org|net|gov|edu|io)(?!{_LETTER})"
    rf"(?:/(?:{SPACED_LETTER}|[/%-]|(?<=/)\w++)*)?"
)
# This is ten times as quick to look for, and few texts have it.
_MAY_HOLD_EITHER = re.compile(r"[{%<@$\[_]|[.:]\S")
# Engines copy short acronyms, even into other scripts.
STAND_INS = ("XYZ", "QRS", "KLM", "TVW", "JKN", "PQZ")
# A Korean particle has one form after a vowel and another after a consonant.
_PARTICLES = (("를", "을"), ("가", "이"), ("는", "은"), ("와", "과"), ("로", "으로"))
_PARTICLE_FORMS = {form: forms for forms in _PARTICLES for form in forms}


class Protected(NamedTuple):
    text: str
    stand_ins: dict[str, str]


def _stand_ins(text: str) -> Iterator[str]:
    spare = ("".join(letters) for letters in permutations("QXZKVJWBGHF", 4))
    taken = text.upper()
    return (name for names in (STAND_INS, spare) for name in names if name not in taken)


def _is_attached(text: str, start: int) -> bool:
    return text[start : start + 1].isalpha() and follows_a_clitic(text, start)


def protected_spans(utterance: Utterance, glossary: Glossary = NO_GLOSSARY) -> list[tuple[int, int]]:
    """Return the spans in order. Spans that overlap or touch are one."""
    text = utterance.text
    spans = [(entity.start, entity.end) for entity in utterance.entities] + glossary.spans(text)
    if _MAY_HOLD_EITHER.search(text):
        spans += [match.span() for pattern in (PLACEHOLDER, ADDRESS) for match in pattern.finditer(text)]
    # The translator needs to see the preposition before an entity.
    attached = {entity.start for entity in utterance.entities if _is_attached(text, entity.start)}
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        # A stand-in must be a word of its own to be found again.
        while start and start not in attached and text[start - 1].isalnum() and text[start - 1] < "\u0e00":
            start -= 1
        while end < len(text) and text[end].isalnum() and text[end] < "\u0e00":
            end += 1
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _joiner(text: str, start: int) -> str:
    """Hebrew joins a clitic to a Latin word with a hyphen, and Arabic with a tatweel."""
    if not _is_attached(text, start) or text[start - 1] == "ـ":
        return ""
    return "-" if text[start - 1] < "\u0600" else "ـ"


def protect(utterance: Utterance, glossary: Glossary = NO_GLOSSARY) -> Protected | None:
    """Return what to send, or None if there are no words to translate."""
    if utterance.is_held:
        return None
    text, spans = utterance.text, protected_spans(utterance, glossary)
    if not spans:
        return Protected(text.strip(), {}) if has_letters(text) else None
    sent, rest, position, stand_ins = "", "", 0, {}
    for (start, end), name in zip(spans, _stand_ins(text), strict=False):
        sent, rest = sent + text[position:start] + _joiner(text, start) + name, rest + text[position:start]
        stand_ins[name], position = text[start:end], end
    if not has_letters(rest + text[position:]) and len(utterance.entities) < 2:
        # All of it is one value, and a stand-in alone would only come back as it went.
        return Protected(text.strip(), {}) if utterance.entities and has_letters(text) else None
    return Protected((sent + text[position:]).strip(), stand_ins)


def _particle_after(value: str, particle: str) -> str:
    if not "가" <= value[-1:] <= "힣":
        return particle
    after_vowel, after_consonant = _PARTICLE_FORMS[particle]
    # Unicode orders the syllables by their 28 endings. The first is a vowel, and the ninth is ㄹ.
    ending = (ord(value[-1]) - ord("가")) % 28
    return after_vowel if ending == 0 or (ending == 8 and after_vowel == "로") else after_consonant


def restore(text: str, stand_ins: Mapping[str, str]) -> str:
    """Put the values back, and fit to each the clitic or the particle that the engine chose for its stand-in."""

    def put_back(match: re.Match[str]) -> str:
        value = stand_ins.get(match["name"].upper(), match["name"])
        joiner = "" if re.match(f"[{_SEMITIC}]", value) else match["joiner"] or ""
        particle = _particle_after(value, match["particle"]) if match["particle"] else ""
        return (match["clitics"] or "") + joiner + value + particle

    letter = LETTER_BEFORE_THAI
    pattern = (
        rf"(?<!{letter})(?:(?P<clitics>{CLITICS})(?P<joiner>[-־]|ـ ?)?)?(?P<name>{'|'.join(stand_ins)})(?!{letter})"
        rf"(?P<particle>(?:{'|'.join(_PARTICLE_FORMS)})\b)?"
    )
    return re.sub(pattern, put_back, text, flags=re.IGNORECASE)
