"""In English: who speaks to whom, whether they ask or tell, and how rudely."""

import re
from itertools import pairwise

from parapivot.text.wording import words

_CONTRACTIONS = (
    (r"\bcan(?:'?t|not)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should)n'?t\b", r"\1 not"),
    (r"\b(it|that|there|what|where|when|who|how|he|she)'s\b", r"\1 is"),
    (r"\bi'?m\b", "i am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
)
_CONTRACTED = [(re.compile(short), long) for short, long in _CONTRACTIONS]
_MAY_BE_CONTRACTED = re.compile(r"'|nt\b|cannot|\bim\b")
_OTHER_PERSON = {"i": "you", "me": "you", "my": "your", "your": "my"}
# Beside these, "can I have" and "can you give me" may well ask for the same thing.
_LINKING = set(words("can could do did will would should may to for with of and if that please"))
OPENERS = set(words("hi hello hey please so and but ok okay well"))
_SUBJECTS = set(words("i you we they he she it my your our the this that there"))
_ASKS = re.compile(r"\?|\b(?:if|whether|wonder\w*|know|tell|check|what|which|how|when|where|why|who)\b")
# What a question's first two words ask for. "What" can ask for anything, and "where can" much the same as "how can".
_ASKED_FOR = {
    "a time": re.compile(r"when |how (long|soon)$"),
    "a way": re.compile(r"(how|where) (can|do|to|should|could|would)$"),
    "a place": re.compile(r"where "),
    "a reason": re.compile(r"why |how come$"),
    "a person": re.compile(r"who "),
    "a state": re.compile(r"how (is|are|am|was)$"),
    "how often": re.compile(r"how often$"),
}
_OBSCENITY = re.compile(
    r"\b(?:\w*(?:fuck|shit(?!ake))|bitch|cunt|bastard|asshole|arsehole|dickhead|wank|twat|whore|slut|nigg[ae]|faggot"
    r"|(?:god)?damn|piss|(?:crap|crappy|ass|arse|dick|cock|wtf)\b)"
)
# "An hour" and "a euro" go by their sounds, so words that begin with h, o, u or eu are left alone.
_WRONG_ARTICLE = re.compile(r"\b(?:a (?:[ai]|e(?![uw]))[a-z]|an [bcdfgj-np-tv-z][aeiou])[a-z]{3,}\b")


def spelt_out(text: str) -> list[str]:
    """Return the words of the text, with contractions written in full."""
    text = text.lower().replace("’", "'")
    if _MAY_BE_CONTRACTED.search(text):
        for pattern, long in _CONTRACTED:
            text = pattern.sub(long, text)
    return words(text)


def swaps_speaker(source: list[str], paraphrase: list[str]) -> bool:
    """Tell whether what was said of the speaker is now said of the hearer, or the reverse."""
    before, after = (
        set(pairwise("be" if word in ("am", "are") else word for word in text)) for text in (source, paraphrase)
    )
    lost, gained = before - after, after - before
    for first, second in lost:
        mirrored = set()
        if second not in _LINKING and first != "me":
            mirrored.add(("i" if first == "you" else _OTHER_PERSON.get(first), second))
        if first not in _LINKING and (second == "me" or first == "be"):
            mirrored.add((first, "i" if second == "you" else _OTHER_PERSON.get(second, "")))
        if mirrored & gained:
            return True
    return False


def _opening(text: list[str]) -> list[str]:
    start = next((index for index, word in enumerate(text) if word not in OPENERS), 0)
    return [*text[start : start + 2], "", ""][:2]


def _asks_for_a_fact(first: str, second: str) -> bool:
    """A question that opens with "can you" asks for no fact, since it is an order said politely."""
    return first in ("is", "are", "am", "was", "were", "does", "did", "has") or (
        first in ("do", "have") and second in ("i", "you", "we", "they")
    )


def changes_question(source_text: str, paraphrase_text: str, source: list[str], paraphrase: list[str]) -> bool:
    """Tell whether a question became a statement or an order, or the reverse, or now asks for something else."""
    before, after = _opening(source), _opening(paraphrase)
    was, now = (
        next((kind for kind, pattern in _ASKED_FOR.items() if pattern.match(" ".join(each))), None)
        for each in (before, after)
    )
    if was and now:
        return was != now
    if was and after[0] in ("my", "your", "the", "it"):
        return not _ASKS.search(paraphrase_text.lower())
    if _asks_for_a_fact(*before):
        still_asks = _asks_for_a_fact(*after) or after[0] in _LINKING or _ASKS.search(paraphrase_text.lower())
        return not still_asks or after == before[::-1]
    if before[0] in ("can", "could", "would", "will"):
        return after == before[::-1] and after != ["i", "would"]
    return before[0] in _SUBJECTS and _asks_for_a_fact(*after) and after[1] == before[0] and "?" not in source_text


def adds_obscenity(source: str, paraphrase: str) -> bool:
    return bool(_OBSCENITY.search(paraphrase.lower())) and not _OBSCENITY.search(source.lower())


def has_wrong_article(source: str, paraphrase: str) -> bool:
    return bool(set(_WRONG_ARTICLE.findall(paraphrase)) - set(_WRONG_ARTICLE.findall(source)))
