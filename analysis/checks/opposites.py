"""English words that embeddings place close together though each rules out the other."""

import re
from itertools import permutations, product

from parapivot.crawler.text.wording import words

_GROUPS = (
    "on:off enable:disable open:close start:stop add:remove increase:decrease increase:reduce raise:lower "
    "higher:lower more:less most:least minimum:maximum up:down before:after earlier:later buy:sell send:receive "
    "deposit:withdraw keep:cancel keep:stop confirm:cancel cheap:expensive am:pm first:second first:last next:last "
    "today:tomorrow:yesterday yes:no true:false arrive:depart incoming:outgoing "
    "failed:completed failed:succeeded failed:successful minute:hour:day:week:month:year "
    "minutes:hours:days:weeks:months:years monday:tuesday:wednesday:thursday:friday:saturday:sunday"
)
_OPPOSITES = {pair for group in _GROUPS.split() for pair in permutations(group.split(":"), 2)}
_OPPOSED = {word for word, _ in _OPPOSITES}


def _ends(text: list[str], preposition: str) -> set[str]:
    return set(re.findall(rf"\b{preposition} (?:(?:my|the|your|our|a) )?(\w+)", " ".join(text)))


def says_the_opposite(source: str, paraphrase: str) -> bool:
    """A word gave way to its opposite, or "from" and "to" changed places."""
    before, after = (words(re.sub(r"(?i)(?<=\d)(?=[ap]m\b)", " ", text)) for text in (source, paraphrase))
    lost, gained = set(before) - set(after), set(after) - set(before)
    if not _OPPOSITES.isdisjoint(product(lost & _OPPOSED, gained & _OPPOSED)):
        return True
    return "from" in before + after and any(
        (_ends(before, one) - _ends(before, other)) & (_ends(after, other) - _ends(after, one))
        for one, other in (("from", "to"), ("to", "from"))
    )
