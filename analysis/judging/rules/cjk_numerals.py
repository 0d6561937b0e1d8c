"""Rewriting Chinese, Japanese and Korean numerals in digits."""

import re
from decimal import Decimal

_DIGITS = {
    character: str(value)
    for value, characters in enumerate(
        ("〇零", "一壹壱일", "二两兩俩倆贰貳弐이", "三叁삼", "四肆사", "五伍오", "六육", "七柒칠", "八捌팔", "九玖구")
    )
    for character in characters
}
_TO_DIGITS = str.maketrans({**_DIGITS, ",": None, " ": None})
_SCALES = {
    character: 10**power
    for power, characters in {1: "十십", 2: "百佰백", 3: "千仟천", 4: "万萬만", 8: "亿億억", 12: "兆"}.items()
    for character in characters
}
_MYRIAD = 10**4
_IN_DIGITS = r"\d{1,20}(?:,\d{3}){0,6}(?:\.\d{1,20})?"
_HAN_DIGIT, _HAN_SCALE = ("".join(each for each in table if each < "가") for table in (_DIGITS, _SCALES))
_HAN_NUMERAL = re.compile(
    rf"(?:(?<![\d{_HAN_DIGIT}]){_IN_DIGITS} ?(?=[{_HAN_SCALE}])|[{_HAN_DIGIT}{_HAN_SCALE}]){{1,40}}"
    rf"(?:(?<=[{_HAN_SCALE}零]){_IN_DIGITS})?"
)
_HAN_DECIMAL = re.compile(rf"([{_HAN_DIGIT}十百]{{1,9}})[点點]([{_HAN_DIGIT}]{{1,9}})(?![{_HAN_DIGIT}十分刻])")
# These words hold a numeral and count nothing.
_IDIOM = re.compile(
    rf"(?<![\d{_HAN_DIGIT}{_HAN_SCALE}第])(?:一[下起些直定样樣般共切旦致向再边邊緒応体]|一[会會][儿兒]|一[点點][点點儿兒]"
    rf"|[万萬]が?一(?![{_HAN_SCALE}])|千[万萬](?=[别別不要记記])|十分(?![钟鐘間后後前]|$)|[万萬]分|百[度货貨科姓]|零[钱錢食件售]"
    r"|[统統唯同之]一|再三|四[处處周]|[两兩](?=[者方替親])|(?<=[我你他她们們咱])[俩倆])"
)
# Alone, "one" is more often an article than a count. Monday is the exception.
_LONE_ONE = re.compile(
    rf"(?<![\d{_HAN_DIGIT}{_HAN_SCALE}周週期拜])一(?![{_HAN_DIGIT}{_HAN_SCALE}]|[点點][{_HAN_DIGIT}])"
)
_HALF = re.compile("半(?=[个個]?(?:小[时時]|[钟鐘][头頭]|時間|[年月天日]))")

# Korean numerals are also common syllables, so they count only beside digits or before a unit.
_KOREAN_UNIT = "원|달러|유로|엔|개|명|장|분|초|년|월|일|층|번|퍼센트"
_SINO_KOREAN = re.compile(
    rf"(?<![가-힣\d])(?:(?:{_IN_DIGITS}|[일이삼사오육칠팔구])?[십백천만억] ?){{1,12}}"
    rf"(?:{_IN_DIGITS}|[일이삼사오육칠팔구])?(?= ?(?:{_KOREAN_UNIT}))"
    rf"|(?<!\d)(?:{_IN_DIGITS}[십백천만억]{{1,2}}){{1,4}}|(?<![가-힣])[삼사오육칠팔구](?= (?:{_KOREAN_UNIT}))"
)
_NATIVE_KOREAN = {
    word: value for value, word in enumerate(("한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉"), start=1)
}
_KOREAN_COUNT = re.compile(
    rf"(?<![가-힣])(?=열|{'|'.join(_NATIVE_KOREAN)})(열)?({'|'.join(_NATIVE_KOREAN)})?"
    r" ?(?=개|명|장|시|잔|번|마리|권|병|살|달|사람)"
)


def _value(numeral: str, clips_last_scale: bool) -> str:
    *parts, rest = re.split(f"([{''.join(_SCALES)}])", numeral.translate(_TO_DIGITS))
    if not parts:
        return rest
    total = section = Decimal(0)
    scale = 1
    for digits, character in zip(parts[::2], parts[1::2], strict=True):
        scale = _SCALES[character]
        if scale < _MYRIAD:
            section += Decimal(digits or 1) * scale
            continue
        section += Decimal(digits or 0)
        # In 三万亿, the second scale multiplies all that came before it.
        total = ((total + section) or 1) * scale if total < scale else total + section * scale
        section = Decimal(0)
    # In Chinese, 三百五 is 350, and 305 is 三百零五.
    last = Decimal(rest or 0) * (scale // 10 if clips_last_scale and len(rest) == 1 else 1)
    return f"{total + section + last:f}"


def in_digits(text: str, language: str, counts_lone_one: bool) -> str:
    """Write each numeral in digits, with a semicolon before it to part it from a number that it follows."""
    if language == "ko":

        def count(match: re.Match[str]) -> str:
            value = (10 if match[1] else 0) + _NATIVE_KOREAN.get(match[2], 0)
            return f";{value}" if value > 1 or counts_lone_one else ""

        return _KOREAN_COUNT.sub(count, _SINO_KOREAN.sub(lambda match: f";{_value(match[0], False)}", text))
    text = _IDIOM.sub("_", re.sub(r"百分之([\d.点點" + _HAN_DIGIT + _HAN_SCALE + "]+)", r"\1%", text))
    text = re.sub("(?<=[点點時])半", "30", text)
    if not counts_lone_one:
        text = _LONE_ONE.sub("_", text)

    def digits(numeral: str) -> str:
        return _value(numeral, clips_last_scale=language == "zh")

    text = _HAN_DECIMAL.sub(lambda match: f";{digits(match[1])}.{digits(match[2])}", text)
    return _HALF.sub(";0.5", _HAN_NUMERAL.sub(lambda match: f";{digits(match[0])}", text))
