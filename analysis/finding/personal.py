"""What in a real message may identify somebody."""

import re
import unicodedata
from collections.abc import Sequence

_PERSONAL = re.compile(
    # An e-mail address, also one that is spelt out.
    r"\w ?(?:@|[(\[]at[)\]]) ?[\w-]+(?: ?\. ?| dot )[^\W\d]{2}"
    r"|\bat [\w-]+(?:\.| dot )(?:com|org|net|co)\b"
    # Six digits or more, however they are grouped: a telephone, card or account number, or a sort code.
    r"|\d(?:[\s().,/_\u2010-\u2015-]{0,3}\d){5}"
    # An IBAN or another long code.
    r"|\b(?=(?:[a-z]*\d){4})(?=\d*[a-z])[a-z\d]{8,}\b"
    # A card's last digits: four that are no year, price or round number; or three beside a telling word.
    r"|(?<![\d$€£.,])(?!19|20|\d+00\b)\d{4,5}(?![\d$€£%]|[.,]\d)"
    r"|(?:\b(?:card|account|acct|a/c|pin|cvv|phone|ending|ends|digits)\b[^\d$€£]{0,20}|[*x]{4}\W?)\d{3}",
    re.IGNORECASE,
)


def has_personal_data(text: str) -> bool:
    return bool(_PERSONAL.search(unicodedata.normalize("NFKC", text)))


def personal_spans(texts: Sequence[str], language: str) -> list[list[tuple[int, int]]]:
    """For each text, the whole values in it that may identify somebody, in order and without overlaps."""
    return [[match.span() for match in _PERSONAL.finditer(text)] for text in texts]
