"""What in a real message may identify somebody."""

import re

_PERSONAL = re.compile(
    # An e-mail address, also one that is spelt out.
    r"(?<![\w.+-])[\w.+-]+ ?(?:@|[(\[]at[)\]]) ?[\w-]+(?: ?\. ?| dot )[a-z]{2,}"
    r"|\bat \w+ dot (?:com|org|net|co)\b"
    # Six digits or more, however they are grouped: a telephone, card or account number, or a sort code.
    r"|\d(?:[\s().,/_\u2010-\u2015-]{0,3}\d){5}"
    # An IBAN or another long code, and the last digits of a card.
    r"|\b(?=(?:[a-z]*\d){4})(?=\d*[a-z])[a-z\d]{8,}\b"
    r"|(?:\b(?:card|account|acct|a/c|pin|cvv|phone|ending|ends)\b[^\d$€£]{0,20}|[*x]{4}\W?)\d{3}",
    re.IGNORECASE,
)


def has_personal_data(text: str) -> bool:
    return bool(_PERSONAL.search(text))
