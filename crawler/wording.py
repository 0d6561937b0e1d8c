"""When two texts count as the same."""

import re
import unicodedata

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e])+")
_ASCII_FOLDING = bytes(ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256))
_NO_APOSTROPHES = str.maketrans("", "", "'’`ʼ")


def words(text: str) -> list[str]:
    """Lower case, without punctuation. Vowel signs belong to their word, though they are not letters."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDING, b"'`").decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text.translate(_NO_APOSTROPHES)).casefold())


def plain_form(text: str) -> str:
    """Equal for texts that differ only in case, punctuation and spacing."""
    return "".join(words(text)) or text.strip()


def text_key(text: str) -> int:
    """Stands for a text within one process. As strings, "kp" and "火" would hash alike."""
    return hash(text.encode())


def whole_word(value: str, pattern: str) -> str:
    """`pattern`, which matches `value`, but not inside a longer word. Scripts from Thai on have no spaces to go by."""
    letter = r"[^\W\u0e00-\U0010ffff]"
    before = f"(?<!{letter})" if re.match(letter, value[:1]) else ""
    return before + pattern + (f"(?!{letter})" if re.match(letter, value[-1:]) else "")
