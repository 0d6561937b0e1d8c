"""A text as tokens with a tag each."""

import re
from collections.abc import Sequence
from itertools import pairwise

from parapivot.crawler.records import Entity, Utterance
from parapivot.crawler.text.tags import TAG, spans_of_tags, tags_of_spans

# A word keeps the signs inside it, as in "don't" and "9:30". One at its edge is a token.
_TOKEN = re.compile(r"\w\S*\w|\S")


def are_tags(items: Sequence[object]) -> bool:
    return bool(items) and all(isinstance(item, str) and TAG.fullmatch(item) for item in items)


def read_tagged(text: str, tokens: Sequence[str], tags: Sequence[str]) -> tuple[Entity, ...]:
    if len(tokens) != len(tags) or (tags and not are_tags(tags)):
        raise ValueError(f"it has {len(tokens)} tokens, and should have a tag such as O or B-city for each.")
    places, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            raise ValueError(f'its token "{token[:40]}" is not in its text.')
        places.append((start, end := start + len(token)))
    return tuple(Entity(places[first][0], places[last - 1][1], name) for first, last, name in spans_of_tags(tags))


def tag_like(old_tags: Sequence[str], new: Utterance) -> tuple[list[str], list[str]]:
    """Tokens, and their tags in the old ones' scheme. An entity is split only at its spaces, as it was before."""
    edges = sorted({0, len(new.text), *(edge for each in new.entities for edge in (each.start, each.end))})
    places = []
    for start, end in pairwise(edges):
        is_entity = any(each.start <= start < each.end for each in new.entities)
        places += [each.span() for each in (re.compile(r"\S+") if is_entity else _TOKEN).finditer(new.text, start, end)]
    marked = [tag for tag in old_tags if tag != "O"] or ["B-"]
    letters = {tag[0] for tag in marked}
    scheme = "BIES" if letters & set("ES") else "BILU" if letters & set("LU") else "BIIB" if "B" in letters else "IIII"
    return [new.text[start:end] for start, end in places], tags_of_spans(places, new.entities, scheme + marked[0][1])
