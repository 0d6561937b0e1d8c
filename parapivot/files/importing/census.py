"""What a corpus holds, and what in it looks like a mistake."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from parapivot.basics.records import Utterance
from parapivot.text.sentences import has_letters
from parapivot.text.wording import letters_of, plain_form, text_key

_SEPARATORS = "#|;,+&"


@dataclass
class Census:
    splits: Counter[str] = field(default_factory=Counter)
    without_letters: int = 0
    without_labels: int = 0
    with_entities: int = 0
    under_several_labels: int = 0
    in_train_and_test: int = 0
    labels: set[str] = field(default_factory=set)


def take_census(utterances: Iterable[Utterance]) -> Census:
    census, numbers = Census(), dict[frozenset[str], int]()

    def counted() -> Iterator[tuple[int, int, bool]]:
        for each in utterances:
            census.splits[each.split] += 1
            census.without_letters += not has_letters(each.text)
            census.without_labels += not each.labels
            census.with_entities += bool(each.entities)
            labels = numbers.setdefault(frozenset(each.labels), len(numbers))
            yield text_key(plain_form(each.text)), labels, each.split == "test"

    rows = np.fromiter(counted(), np.dtype([("form", "i8"), ("labels", "i4"), ("is_test", "?")]))
    rows = rows[np.argsort(rows["form"])]
    census.under_several_labels, census.in_train_and_test = (
        len(np.unique(rows["form"][1:][(np.diff(rows["form"]) == 0) & (np.diff(rows[name]) != 0)]))
        for name in ("labels", "is_test")
    )
    census.labels = set().union(*numbers)
    return census


def doubts_about_labels(labels: Collection[str]) -> Iterator[str]:
    spellings = defaultdict(list)
    for label in sorted(labels):
        # A sign may be the whole difference, as in C and C++.
        if not re.search(r"[^\w\s.,-]|\d", label):
            spellings[letters_of(label)].append(label)
    if alike := [each for each in spellings.values() if len(each) > 1]:
        shown = "; ".join(", ".join(f'"{label}"' for label in each) for each in alike[:5])
        yield f"These labels differ only in case or punctuation, and are kept apart as they were typed: {shown}."
    for separator in _SEPARATORS:
        joined = [label for label in sorted(labels) if separator in label.strip(separator)]
        parts = Counter(part.strip() for label in joined for part in label.split(separator))
        for label in joined:
            if all(part in labels or parts[part] > 1 for part in map(str.strip, label.split(separator))):
                yield (
                    f'A label such as "{label}" looks like several labels, and counts as one class of its own. '
                    f"To split it, import the file with --label-separator '{separator}'."
                )
                return
