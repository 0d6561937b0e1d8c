"""A text as tokens with a tag each."""

import re
from collections.abc import Sequence
from itertools import pairwise

from parapivot.basics.records import Entity, Utterance
from parapivot.text.tags import TAG, spans_of_tags, tags_of_spans

# A word keeps the signs inside it, as in "don't" and "9:30". One at its edge is a token.
_TOKEN = re.compile(r"\w\S*\w|\S")
_CHINESE_OR_JAPANESE = r"\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_CHARACTER_OR_REST = re.compile(rf"[{_CHINESE_OR_JAPANESE}]|[^{_CHINESE_OR_JAPANESE}]+")
# Thai, Lao, Burmese and Khmer have no spaces between their words either.
_UNSPACED = re.compile(rf"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff{_CHINESE_OR_JAPANESE}]+")


def are_tags(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(item, str) and TAG.fullmatch(item) for item in items)


def read_tagged(text: str, tokens: Sequence[str], tags: Sequence[str]) -> tuple[Entity, ...]:
    if unknown := [tag for tag in tags if not are_tags([tag])]:
        raise ValueError(f'the tag "{str(unknown[0])[:40]}" is not known. A token needs a tag such as O or B-city.')
    if len(tokens) != len(tags):
        raise ValueError(f"it has {len(tokens)} tokens, and should have a tag such as O or B-city for each.")
    places, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            raise ValueError(f'its token "{token[:40]}" is not in its text.')
        places.append((start, end := start + len(token)))
    return tuple(Entity(places[first][0], places[last - 1][1], name) for first, last, name in spans_of_tags(tags))


def tag_like(old_tags: Sequence[str], new: Utterance, old_tokens: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """Tokens cut like the old ones, and their tags in the old ones' scheme."""
    places = _token_places(new, old_tokens)
    return [new.text[start:end] for start, end in places], tags_of_spans(places, new.entities, _scheme_of(old_tags))


def _token_places(new: Utterance, old_tokens: Sequence[str]) -> list[tuple[int, int]]:
    """An entity is split only at its spaces, as it was before, unless each character is a token."""
    edges = sorted({0, len(new.text), *(edge for each in new.entities for edge in (each.start, each.end))})
    places = []
    for start, end in pairwise(edges):
        is_entity = any(each.start <= start < each.end for each in new.entities)
        places += [each.span() for each in (re.compile(r"\S+") if is_entity else _TOKEN).finditer(new.text, start, end)]
    if not _UNSPACED.search(new.text):
        return places
    if (longest_word := _longest_unspaced(old_tokens)) <= 1:
        # Some files cut Latin words and numbers into characters too.
        cuts_all = {len(token) for token in old_tokens if token.isascii() and token.isalnum()} == {1}
        piece = re.compile(".") if cuts_all else _CHARACTER_OR_REST
        places = [each.span() for place in places for each in piece.finditer(new.text, *place)]
    # Only the file's own segmenter could cut a clause into words.
    if old_tokens and _longest_unspaced([new.text[start:end] for start, end in places]) > max(longest_word, 1):
        raise ValueError("it is not cut into words.")
    return places


def _longest_unspaced(tokens: Sequence[str]) -> int:
    return max(map(len, _UNSPACED.findall(" ".join(tokens))), default=0)


def _scheme_of(tags: Sequence[str]) -> str:
    marked = [tag for tag in tags if tag != "O"] or ["B-"]
    letters = {tag[0] for tag in marked}
    if letters & set("MW"):
        scheme = "BMEW" if "W" in letters else "BMES"
    elif letters & set("ESLU"):
        scheme = "BIES" if letters & set("ES") else "BILU"
    else:
        scheme = "BIIB" if "B" in letters else "IIII"
    return scheme + marked[0][1]
