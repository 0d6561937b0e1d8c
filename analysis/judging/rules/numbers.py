"""The numbers in a text, however they are written."""

import re
import unicodedata
from functools import lru_cache

from parapivot.analysis.judging.rules.cjk_numerals import in_digits
from parapivot.text.languages import without_variant

_DECIMAL_POINT = {"en", "zh", "ja", "ko", "he", "hi", "th", "ar", "ms", "fil"}
_CJK = {"zh", "ja", "ko"}
_NATIVE_DIGIT = re.compile(r"[^\D0-9]")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), start=3)}
    | {"twice": 2, "dozen": 12}
)
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_WORD = "|".join([*_VALUES, *_SCALES])
_SPELT = re.compile(rf"\b(?:{_WORD})\b(?:(?:[ -]|(?<=hundred) and )(?:{_WORD})\b)*")
_UNITS = {
    "$": r"\$|\b(?:usd|dollar\w*|bucks?|dólar\w*)\b|美[元金]|ドル|달러",
    "€": r"€|\b(?:eur|euros?)\b|[欧歐]元|ユーロ|유로",
    "£": r"£|\b(?:gbp|pounds?|quid|pfund)\b|英[镑鎊]|ポンド|파운드",
    "¥": r"¥|\b(?:yen|yuan)\b|人民[币幣]|日[元圓圆]|(?<=\d) ?[元块塊円圓엔]",
    "₩": r"₩|[韩韓]元|ウォン|(?<=\d) ?원",
    "%": r"%|\b(?:per ?cent|prozent)\b|٪|パーセント|퍼센트",
}
_CLOCK = re.compile(r"\b(\d{1,2})(:\d\d)? ?([ap])\.?m\b")
_UNIT = re.compile("|".join(f"({pattern})" for pattern in _UNITS.values()))


def _number_pattern(decimal: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d{{1,3}}(?:[{grouping} ']\d{{3}})+(?!\d)|\d+"
    return re.compile(rf"((?<![\w-])[-−](?=\d))?({whole})(?:[{decimal}](\d+))?")


_NUMBER = {True: _number_pattern(".", ","), False: _number_pattern(",", ".")}


def _to_digits(match: re.Match[str]) -> str:
    numbers: list[int] = []
    total = part = 0
    room = 10**12
    for word in re.findall(_WORD.replace("|", r"\b|") + r"\b", match[0]):
        if word in _SCALES:
            total, part = (total, (part or 1) * 100) if word == "hundred" else (total + (part or 1) * _SCALES[word], 0)
            room = _SCALES[word]
            continue
        if _VALUES[word] >= room:  # "four five" is two numbers.
            numbers.append(total + part)
            total = part = 0
        part += _VALUES[word]
        room = 10 if _VALUES[word] >= 20 else 0
    return ";".join(map(str, [*numbers, total + part]))


# One utterance is compared with each of its paraphrases in turn.
@lru_cache(maxsize=64)
def _units(text: str, language: str) -> set[int | None]:
    if language in _CJK:
        text = in_digits(text, language, counts_lone_one=True)
    return {match.lastindex for match in _UNIT.finditer(text)}


@lru_cache(maxsize=64)
def _numbers(text: str, language: str, loosely: bool) -> list[str]:
    if language in _CJK:
        text = re.sub(r"(?<=\d):00(?!\d)", "", in_digits(text, language, counts_lone_one=loosely))
    elif language == "en":
        if loosely:
            text = _CLOCK.sub(lambda time: f"{int(time[1]) % 12 + 12 * (time[3] == 'p')}{time[2] or ''} ", text)
            text = re.sub(r"\bfirst\b", "1", re.sub(r"\bsecond\b", "2", text))
        text = re.sub(r"(?<=\d):00\b", "", text)
        text = re.sub(r"(?<![\w.])(\d+)k\b", r"\g<1>000", text)
        # Alone, "one" is more often a pronoun than a count.
        text = _SPELT.sub(lambda match: match[0] if match[0] == "one" and not loosely else _to_digits(match), text)
    return [
        ("-" if sign else "") + re.sub(r"\D", "", whole) + f".{fraction}".rstrip("0").rstrip(".")
        for sign, whole, fraction in _NUMBER[language in _DECIMAL_POINT].findall(text)
    ]


def _normalised(text: str, language: str) -> str:
    text = _NATIVE_DIGIT.sub(lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text).lower())
    # Arabic script has its own signs for thousands and for the decimal point.
    return text.replace("٬", "").replace("٫", "." if language in _DECIMAL_POINT else ",")


def same_numbers(source: str, paraphrase: str, language: str) -> bool:
    """Tell whether both have the same numbers in the same order, and the same currencies."""
    language = without_variant(language)
    first, second = (_normalised(text, language) for text in (source, paraphrase))
    return _units(first, language) == _units(second, language) and any(
        _numbers(first, language, loosely) == _numbers(second, language, loosely) for loosely in (False, True)
    )
