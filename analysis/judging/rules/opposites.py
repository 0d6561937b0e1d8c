"""English words that embeddings place close together though each rules out the other."""

import re
from collections import Counter, defaultdict
from itertools import pairwise, product

from parapivot.text.wording import english_stems, words

# Colons part the senses that rule each other out, and slashes the words for one sense.
_GROUPS = (
    "on:off enable:disable open:close/shut start/begin:stop/end add:remove/delete increase/raise:decrease/reduce/lower "
    "high:low more:less/fewer most:least minimum/min:maximum/max up:down before:after early:late buy/bought:sell/sold "
    "send/sent:receive deposit:withdraw/withdrew/withdrawn/withdrawal keep/kept:cancel keep:stop confirm:cancel "
    "cheap:expensive 0am/morning:0pm/afternoon/evening/tonight "
    "first:second first:last next:last next:previous today/tonight:tomorrow:yesterday yes:no "
    "true:false arrive/arrival:depart/departure incoming:outgoing fail:complete/succeed/successful upload:download "
    "import:export loud:quiet/soft left:right hot/warm:cold/cool fast/quick:slow big/large:small long:short "
    "best:worst win/won:lose/lost lend/lent:borrow credit:debit pause:resume show:hide login:logout inside:outside "
    "husband:wife mother/mom/mum:father/dad son:daughter brother:sister north:south:east:west "
    "morning:afternoon:evening/night breakfast:lunch:dinner spring:summer:autumn/fall:winter "
    "second/sec:minute/min:hour/hourly:day/daily:week/weekly:month/monthly:year/yearly/annual "
    "mile:kilometer/kilometre/km:meter/metre:foot/feet:inch:centimeter/centimetre/cm:yard "
    "gram:kilogram/kilo/kg:pound/lb:ounce/oz liter/litre:gallon:pint:cup:tablespoon:teaspoon celsius:fahrenheit "
    "monday:tuesday:wednesday:thursday:friday:saturday:sunday "
    "january/jan:february/feb:march:april:may:june:july:august/aug:september/sept:october/oct:november/nov:december/dec"
)
_IDIOM = re.compile(r"(?i)\bright (?:now|away)\b")
_NOT = re.compile(r"(?i)\bnot\b|n['’]t\b")
# The digit keeps "0am" apart from the verb.
_CLOCK = re.compile(r"(?i)(?<=\d)\s*([ap])\.?m\b")


def _inflections(word: str) -> set[str]:
    if len(word) < 3:
        return {word}
    return {word, word + "s", *map("".join, product(english_stems(word), ("es", "ed", "ing", "er", "est")))}


def _senses_by_word() -> dict[str, set[tuple[int, int]]]:
    """Map each word to its senses. A sense is the number of a group and a place in that group."""
    senses = defaultdict(set)
    for group, written in enumerate(_GROUPS.split()):
        for place, sense in enumerate(written.split(":")):
            for form in set().union(*map(_inflections, sense.split("/"))):
                senses[form].add((group, place))
    # The newest is not the opposite of the first.
    del senses["latest"]
    return dict(senses)


_SENSES = _senses_by_word()


def _ends(text: list[str], preposition: str) -> set[str]:
    return set(re.findall(rf"\b{preposition} (?:(?:my|the|your|our|a) )?(\w+)", " ".join(text)))


def _verbs(text: list[str], particle: str) -> set[str]:
    return {verb for verb, word in pairwise(text) if word == particle}


def says_the_opposite(source: str, paraphrase: str) -> bool:
    """Tell whether a word gave way to its opposite, or "from" and "to" changed places."""
    before, after = (words(_IDIOM.sub("", _CLOCK.sub(r" 0\1m", text))) for text in (source, paraphrase))
    was, now = (Counter(sense for word in text for sense in _SENSES.get(word, ())) for text in (before, after))
    # "Did not complete" is "failed".
    opposed = {group for group, _ in was - now} & {group for group, _ in now - was}
    if bool(_NOT.search(source)) != bool(_NOT.search(paraphrase)):
        opposed -= {group for group, _ in _SENSES["fail"]}
    if opposed:
        return True
    return any(
        (find(before, one) - find(before, other)) & (find(after, other) - find(after, one))
        for find, pair in ((_ends, ("from", "to")), (_verbs, ("out", "in")))
        if pair[0] in before + after
        for one, other in (pair, pair[::-1])
    )
