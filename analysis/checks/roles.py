"""Whether values that came back whole still play their parts, as the words before them tell."""

from collections.abc import Iterable
from itertools import permutations

from parapivot.crawler.text.wording import words

Span = tuple[int, int]
_ARTICLES = {"the", "a", "an", "my", "your", "our"}
_PREPOSITIONS = {"to", "from", "for", "by", "at", "with", "into", "on", "in"}
_ENDS = {
    **dict.fromkeys(words("from leave leaves leaving depart departs departing departure"), "start"),
    **dict.fromkeys(words("to into toward towards arrive arrives arriving arrival reach reaches reaching"), "goal"),
}


def _words_before(text: str, span: Span) -> list[str]:
    """Nearest first."""
    return [word for word in reversed(words(text[max(0, span[0] - 40) : span[0]])) if word not in _ARTICLES]


def _end_of_journey(before: list[str]) -> str | None:
    return _ENDS.get(next((word for word in before if word not in ("at", "in", "on")), ""))


def changes_roles(source: str, paraphrase: str, moves: Iterable[tuple[Span, Span]]) -> bool:
    """`moves` has each value's place in the source, and in the paraphrase."""
    leads = set()
    for old, new in moves:
        was, now = _words_before(source, old), _words_before(paraphrase, new)
        if {_end_of_journey(was), _end_of_journey(now)} == {"start", "goal"}:
            return True
        if was and now and was[0] != now[0]:
            leads.add((was[0], now[0]))
    # One value stands behind the word that another has left.
    return any(
        first[1] == second[0] and (first[0] == second[1] or first[1] in _PREPOSITIONS)
        for first, second in permutations(leads, 2)
    )
