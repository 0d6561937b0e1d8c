"""What a word is, and when two texts count as the same."""

import re
import unicodedata

# In Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, the next word or particle follows with no space.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
SPACED_LETTER = rf"[^\W{UNSPACED}]"
# Most scripts that come after Thai in Unicode have no spaces, so a word may end at any of their letters.
LETTER_BEFORE_THAI = r"[^\W\u0e00-\U0010ffff]"
# Arabic and Hebrew write "and", the article and short prepositions as part of the next word.
CLITICS = r"(?:[وف]?(?:[بك]?ال|لل|[بكل])|[وف]|ו?(?:כ?ש)?(?:[בכל]|מ?ה|מ)|ו?כ?ש|ו)"
_ENDS_IN_CLITICS = re.compile(rf"(?<!\w){CLITICS}ـ?\Z")
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e])+")
_ASCII_FOLDING = bytes(ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256))
_NO_APOSTROPHES = str.maketrans("", "", "'’`ʼ")
_MAY_HOLD_SIGNS = re.compile(r"[^A-Za-z\s.,?!'\"():;/-]")
_GROUPING = re.compile(r"(?<=\d)[, ](?=\d{3}(?!\d))")
_TOKEN = re.compile(
    rf"{_WORD.pattern}|(?<=\d)\W+(?=\d)|(?<![\w.-])(?:-\.?|\.)(?=[$€£]?\d)|(?<=\w)#|%|(?P<other>[^\w\s])"
)


def words(text: str) -> list[str]:
    """Return the words in lower case. Vowel signs belong to their word, though they are not letters."""
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDING, b"'`").decode().split()
    return _WORD.findall(unicodedata.normalize("NFKC", text.translate(_NO_APOSTROPHES)).casefold())


def letters_of(text: str) -> str:
    """Return a form that is equal for texts with the same letters and digits, in any case."""
    return "".join(words(text)) or text.strip()


def plain_form(text: str) -> str:
    """Return a form that is equal for texts that differ only in case, spacing and such punctuation as says nothing.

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
    """Return a number that stands for the text within one process. As strings, "kp" and "火" would hash alike."""
    return hash(text.encode())


def whole_word(value: str, pattern: str) -> str:
    """Keep `pattern`, which matches `value`, from matching inside a word."""
    letter = LETTER_BEFORE_THAI
    before = f"(?<!{letter})" if re.match(letter, value[:1]) else ""
    return before + pattern + (f"(?!{letter})" if re.match(letter, value[-1:]) else "")


def follows_a_clitic(text: str, position: int) -> bool:
    """Tell whether the word has only an attached conjunction, preposition or article before this position."""
    return bool(_ENDS_IN_CLITICS.search(text, max(0, position - 6), position))


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """Tell whether a span starts or ends between two letters, or between two digits.

    A span may be the "5" of "5pm", a word after its clitics, or anything in a script without spaces.
    """
    places = (end,) if follows_a_clitic(text, start) else (start, end)
    edges = (text[edge - 1 : edge + 1] for edge in places if 0 < edge < len(text))
    return any((pair.isalpha() or pair.isdigit()) and max(pair) < "\u0e00" for pair in edges)


def english_stems(word: str) -> set[str]:
    """Return what the word may become before an ending such as -ed, as in "closed", "stopped" and "tried"."""
    return {word.removesuffix("e"), word + word[-1:], re.sub("y$", "i", word)}


def as_words(label: str) -> str:
    """Return a label's name with spaces between its words."""
    return re.sub(r"[_/.-]+|(?<=[a-z])(?=[A-Z])", " ", label)
