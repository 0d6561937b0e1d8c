"""English words that embeddings place close together though they mean the opposite."""

import re

from crawler.wording import words

_PAIRS = (
    "on:off enable:disable open:close start:stop add:remove increase:decrease increase:reduce raise:lower "
    "higher:lower more:less most:least minimum:maximum up:down before:after earlier:later buy:sell send:receive "
    "deposit:withdraw keep:cancel keep:stop confirm:cancel cheap:expensive am:pm first:second first:last next:last "
    "today:tomorrow today:yesterday tomorrow:yesterday yes:no true:false arrive:depart incoming:outgoing"
)
_OPPOSITES = [(a, b) for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])]


def _ends(text: list[str], preposition: str) -> set[str]:
    return set(re.findall(rf"\b{preposition} (?:(?:my|the|your|our|a) )?(\w+)", " ".join(text)))


def says_the_opposite(source: str, paraphrase: str) -> bool:
    """A word gave way to its opposite, or "from" and "to" changed places."""
    before, after = (words(re.sub(r"(?i)(?<=\d)(?=[ap]m\b)", " ", text)) for text in (source, paraphrase))
    lost, gained = set(before) - set(after), set(after) - set(before)
    if any(word in lost and opposite in gained for word, opposite in _OPPOSITES):
        return True
    return any(
        (_ends(before, one) - _ends(before, other)) & (_ends(after, other) - _ends(after, one))
        for one, other in (("from", "to"), ("to", "from"))
    )
