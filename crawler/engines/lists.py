"""Asking a chat model for several wordings as a numbered list.

A model that sees its earlier wordings varies more than one that is sampled, gives the same list each time, and can go
on with a list that is stored.
"""

import re
from collections.abc import Iterable, Sequence

from parapivot.crawler.records import Candidates, Failure, Outcome
from parapivot.crawler.text.languages import english_name
from parapivot.crawler.text.wording import letters_of

# Part of the identity of every direct hop. Raise it with any change to the words below.
PROMPT_VERSION = 1
USUAL_CANDIDATES = 6
_NUMBERED = re.compile(r"\s*(?:\d{1,2}[.)]|[-*•])\s+(.*)")
_QUOTED = re.compile(r'["“„«](.*)["”“»]\.?')


def request_for_paraphrases(language: str, count: int) -> str:
    words = "words" if language == "en" else f"{english_name(language)} words"
    return f"Write {count} different paraphrases of this chat message, in everyday {words}, with the same meaning"


def as_list(items: Sequence[str]) -> str:
    return "".join(f'{number}. "{item}"\n' for number, item in enumerate(items, start=1))


def list_items(answer: str) -> list[str]:
    """Whatever is not numbered is the model's chatter, and so is a remark after an item's closing quote."""
    items = [match[1].strip() for line in answer.splitlines() if (match := _NUMBERED.match(line))]
    return [quoted[1].strip() if (quoted := _QUOTED.fullmatch(item)) else item for item in items if _is_whole(item)]


def _is_whole(item: str) -> bool:
    return bool(_QUOTED.fullmatch(item)) or not item.startswith(('"', "“"))


def gather(known: Sequence[str], new: Iterable[str], count: int) -> Outcome:
    """The known candidates, then the new ones that differ from them and from each other in more than punctuation."""
    texts, seen = list(known), set(map(letters_of, known))
    for text in new:
        if len(texts) < count and letters_of(text) not in seen:
            seen.add(letters_of(text))
            texts.append(text)
    return Candidates(tuple(texts)) if texts else Failure("empty", "no list came back")
