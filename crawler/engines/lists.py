"""Asking a chat model for several wordings as a numbered list.

A model that sees its earlier wordings varies more than one that is sampled, gives the same list each time, and can go
on with a list that is stored.
"""

import ast
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from parapivot.basics.records import Candidates, Failure, Outcome
from parapivot.text.briefs import MOST_PER_BRIEF, Brief
from parapivot.text.chatter import bare_wording
from parapivot.text.languages import english_name
from parapivot.text.sentences import has_letters
from parapivot.text.wording import letters_of

# Part of the identity of every hop that rewords or writes. Raise it with any change to the words below.
PROMPT_VERSION = 1
USUAL_CANDIDATES = 6
# Such as "1.", "**2)**", "(3)", "4、" and "Paraphrase 5:", but neither "1.5" nor "10:30".
_NUMBERED = re.compile(
    r"[\s#]*(?:[-*•] )?(?P<bold>\*\*|__)?(?:\(?\d{1,2}(?:[)）、]|[.．:：](?!\d)| [-–—] )"
    r"|[^\W\d_]+ ?#?\d{1,2}(?:\*\*)? ?[:：](?!\d))(?P<item>.*)"
)
_BULLETED = re.compile(r"\s*[-*•–]\s(?P<item>.*)")
_STRING_ON_A_LINE = re.compile(r'\s*\[?\s*(?P<item>".*"),?\s*')
_OPENING_QUOTES = ('"', "“")


def request_for_paraphrases(language: str, count: int) -> str:
    words = "words" if language == "en" else f"{english_name(language)} words"
    return f"Write {count} different paraphrases of this chat message, in everyday {words}, with the same meaning"


def request_for_examples(language: str) -> str:
    """`intent_of` goes on with it. What every brief shares comes first, so that a local model reads it once."""
    spoken = "" if language == "en" else f" in {english_name(language)}"
    return (
        f"Write {MOST_PER_BRIEF + 1} different messages{spoken} that people send to a chatbot. "
        "Each has the same purpose, in different words. Their intent is"
    )


def intent_of(brief: Brief) -> str:
    # A label such as 3 says nothing.
    name = f'"{brief.name}"' if has_letters(brief.name) else "that of the first message"
    return f" {name}" + (f": {brief.description}" if brief.description else ".")


def as_list(items: Sequence[str]) -> str:
    return "".join(f'{number}. "{item}"\n' for number, item in enumerate(items, start=1))


def list_items(answer: str, source: str = "") -> list[str]:
    """The wordings of `source` in an answer. Whatever is not in its list is the model's chatter."""
    lines = answer.splitlines()
    numbered = [match for match in map(_NUMBERED.match, lines) if match]
    # Beside plain numbers, a line such as "Note 1:" is a remark, and so is a bullet under a numbered item.
    plain = [match for match in numbered if not re.search(r"[^\W\d_]", match.string[: match.start("item")])]
    ways = (
        map(_after_number, plain or numbered),
        (match["item"] for match in map(_BULLETED.match, lines) if match),
        _json_items(answer),
        (match["item"].replace('\\"', '"') for match in map(_STRING_ON_A_LINE.fullmatch, lines) if match),
    )
    for items in ways:
        if wordings := [text for item in items if _is_whole(text := bare_wording(source, item), source)]:
            return wordings
    return []


def _after_number(match: re.Match[str]) -> str:
    """Bold that starts before the number ends after it, or after the whole item."""
    item, bold = match["item"].strip(), match["bold"]
    if not bold or match.string[: match.start("item")].count(bold) > 1:
        return item
    return item.removeprefix(bold) if item.startswith(bold) else bold + item


def _json_items(answer: str) -> list[str]:
    if found := re.search(r"""[\[{]\s*["'{].*[\]}]""", answer, re.DOTALL):
        for parse in (lambda text: json.JSONDecoder().raw_decode(text)[0], ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return [re.sub(r"^\d{1,2}[.)] ", "", text) for text in _strings_in(parse(found[0]))]
    return []


def _strings_in(value: object) -> list[str]:
    """An object may hold the list, or hold one wording beside a shorter word on its style."""
    if isinstance(value, dict):
        value = next((each for each in value.values() if isinstance(each, list)), list(value.values()))
    if not isinstance(value, list):
        return []
    items = (max(_strings_in(each), key=len, default="") if isinstance(each, dict) else each for each in value)
    return [item for item in items if isinstance(item, str)]


def _is_whole(item: str, source: str) -> bool:
    """A heading is no wording, and nor is a quotation that breaks off or has more words after it."""
    if not item or (item.endswith((":", "：")) and not source.rstrip().endswith((":", "："))):
        return False
    return not item.startswith(_OPENING_QUOTES) or any(quote in source for quote in _OPENING_QUOTES)


def gather(known: Sequence[str], new: Iterable[str], count: int) -> Outcome:
    """The known candidates, then the new ones that differ from them and from each other in more than punctuation."""
    texts, seen = list(known), set(map(letters_of, known))
    for text in new:
        if len(texts) < count and letters_of(text) not in seen:
            seen.add(letters_of(text))
            texts.append(text)
    return Candidates(tuple(texts)) if texts else Failure("empty", "no list came back")
