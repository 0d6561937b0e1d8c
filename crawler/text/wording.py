"""When two texts count as the same."""

import re
import unicodedata

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e])+")
_ASCII_FOLDING = bytes(ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256))
_NO_APOSTROPHES = str.maketrans("", "", "'’`ʼ")
_MAY_HOLD_SIGNS = re.compile(r"[^A-Za-z\s.,?!'\"():;/-]")
_GROUPING = re.compile(r"(?<=\d)[, ](?=\d{3}(?!\d))")
_TOKEN = re.compile(
    rf"{_WORD.pattern}|(?<=\d)\W+(?=\d)|(?<![\w.-])(?:-\.?|\.)(?=[$€£]?\d)|(?<=\w)#|%|(?P<other>[^\w\s])"
)


def words(text: str) -> list[str]:
    """Lower case, without punctuation. Vowel signs belong to their word, though they are not letters."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDING, b"'`").decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text.translate(_NO_APOSTROPHES)).casefold())


def letters_of(text: str) -> str:
    """Equal for texts with the same letters and digits, in any case."""
    return "".join(words(text)) or text.strip()


def plain_form(text: str) -> str:
    """Equal for texts that differ only in case, spacing and such punctuation as says nothing.

    A symbol says something, and so does a number's sign or what stands between its digits.
    """
    if not _MAY_HOLD_SIGNS.search(text):
        return letters_of(text)
    text = _GROUPING.sub(
        "", unicodedata.normalize("NFKC", text.translate(_NO_APOSTROPHES)).casefold().replace("−", "-")
    )
    parts = (
        ("".join(match[0].split()) or " ")
        for match in _TOKEN.finditer(text)
        if match.lastgroup != "other" or unicodedata.category(match[0]) in ("Sc", "Sm", "So")
    )
    return "".join(parts) or text.strip()


def text_key(text: str) -> int:
    """Stands for a text within one process. As strings, "kp" and "火" would hash alike."""
    return hash(text.encode())


def whole_word(value: str, pattern: str) -> str:
    """`pattern`, which matches `value`, but not inside a longer word. Scripts from Thai on have no spaces to go by."""
    letter = r"[^\W\u0e00-\U0010ffff]"
    before = f"(?<!{letter})" if re.match(letter, value[:1]) else ""
    return before + pattern + (f"(?!{letter})" if re.match(letter, value[-1:]) else "")


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """Between two letters, or two digits. "5" may be marked in "5pm", and anything in a script without spaces."""
    edges = (text[edge - 1 : edge + 1] for edge in (start, end) if 0 < edge < len(text))
    return any((pair.isalpha() or pair.isdigit()) and max(pair) < "\u0e00" for pair in edges)
