"""Words that make a value the start or the goal of a journey, a transfer or an exchange, in any language listed."""

import re
from functools import lru_cache
from typing import NamedTuple

from parapivot.text.wording import SPACED_LETTER

START, GOAL = -1, 1
# They stand between a preposition and its value, and say nothing about its role.
ARTICLES = (
    "the a an my your our der die das den dem mein meine meinem meinen le la les mon ma mes el los las mi il lo het "
    "mijn"
)
_GAP = rf"[\s\-ـ]*(?:(?:{ARTICLES.replace(' ', '|')}) |l['’]|ال|ה)?$"


class _Marker(NamedTuple):
    before: re.Pattern[str]
    after: re.Pattern[str]


def _marker(words_before: str, unspaced_before: str, after: str) -> _Marker:
    word = rf"(?<!{SPACED_LETTER})(?:{words_before})(?![a-z])"
    return _Marker(re.compile(f"(?:{word}|{unspaced_before}){_GAP}"), re.compile(rf"\s?(?:{after})"))


_SURE = {
    START: _marker(
        "(?:from|leaves?|leaving|departs?|departing|departure)(?: at| in| on)?|out of"
        "|vo[nm]|ab|aus|vanaf|vanuit|fra|från|depuis|desde|из|от|від|و?من|ו?מ",
        "[从從]|来自|來自|离开|離開",
        r"出[发發]|から|発|부터|에게서|발\b|['’][dt][ae]n\b",
    ),
    GOAL: _marker(
        "(?:to|into|towards?|arrives?|arriving|arrival|reach|reaches|reaching)(?: at| in| on)?"
        "|nach|bis|naar|till?|vers|hacia|hasta|até|до|و?[إا]لى|אל|עד",
        "[到至往去]|抵[达達]|到[达達]",
        r"まで|へ|行き|까지|행\b|['’][yn]?[ae]\b|तक",
    ),
}
# These have other uses too, so they count only between two values that could be taken for each other.
_LIKELY = {
    START: _marker(
        "replac(?:e|ing)|swap(?:ping)?(?: out)?|(?:ex)?chang(?:e|ing)(?: of)?|switch|trade|instead of|in place of"
        "|rather than|between|(?:an)?statt|ersetze|tausche|remplacez?|de|du|da|van|od|со?",
        "由|代替|取代",
        "より|の代わり|에서|대신|से",
    ),
    GOAL: _marker(
        "zu[mr]?|auf|à|al?|para|в|на|و?لل?|ו?ל",
        "[给給飞飛]|[换換改][成为為]",
        r"に|으?로|에게?\b|한테\b|को",
    ),
}


# Each value is compared with every other one in its text.
@lru_cache(maxsize=1024)
def direction(before: str, after: str, loosely: bool = False) -> int:
    """Return START or GOAL for the value between two texts in lower case, or 0 if they do not tell."""

    def told_by(markers: dict[int, _Marker]) -> int:
        return sum(end for end, marker in markers.items() if marker.before.search(before) or marker.after.match(after))

    return told_by(_SURE) or (told_by(_LIKELY) if loosely else 0)
