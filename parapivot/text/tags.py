"""Entities as a tag for each token: B-city I-city O, and schemes such as BILOU and BMES that also mark the end."""

import re
from collections.abc import Iterable, Sequence

from parapivot.basics.records import Entity

TAG = re.compile(r"O|[BIMELSUW][-_]\S+")


def spans_of_tags(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Each entity's first token, the token after its last, and its type."""
    spans: list[tuple[int, int, str]] = []
    for at, tag in enumerate(tags):
        if tag != "O":
            if tag[0] in "IMEL" and spans and spans[-1][1:] == (at, tag[2:]) and tags[at - 1][0] in "BIM":
                spans[-1] = (spans[-1][0], at + 1, tag[2:])
            else:
                spans.append((at, at + 1, tag[2:]))
    return spans


def tags_of_spans(tokens: Sequence[tuple[int, int]], entities: Iterable[Entity], scheme: str = "BIIB-") -> list[str]:
    """`scheme` has the letters for a first, a middle, a last and a single token, and then the joining sign."""
    tags = ["O"] * len(tokens)
    for entity in entities:
        inside = [at for at, (start, end) in enumerate(tokens) if start < entity.end and entity.start < end]
        letters = scheme[3] if len(inside) == 1 else scheme[0] + scheme[1] * (len(inside) - 2) + scheme[2]
        for at, letter in zip(inside, letters, strict=False):
            tags[at] = f"{letter}{scheme[4]}{entity.entity}"
    return tags
