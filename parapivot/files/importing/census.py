"""What a corpus holds, and what in it looks like a mistake."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from parapivot.basics.arrays import Indices, in_parts
from parapivot.store.corpora import Corpus
from parapivot.store.database import Transaction
from parapivot.store.texts import fetch_texts
from parapivot.store.utterances import each_outline
from parapivot.text.sentences import has_letters
from parapivot.text.wording import letters_of, plain_form, text_key, words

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


def take_census(connection: Transaction, corpus: Corpus) -> Census:
    census, numbers = Census(), dict[frozenset[str], int]()

    def counted() -> Iterator[tuple[int, int, int, bool]]:
        for text_id, text, labels, has_entities, split in each_outline(connection, corpus):
            census.splits[split] += 1
            census.without_letters += not has_letters(text)
            census.without_labels += not labels
            census.with_entities += has_entities
            yield text_id, text_key("".join(words(text))), numbers.setdefault(labels, len(numbers)), split == "test"

    rows = np.fromiter(counted(), np.dtype([("text_id", "i8"), ("key", "i8"), ("labels", "i4"), ("is_test", "?")]))
    # Plain forms are slow to work out, and can be equal only where the letters and digits are.
    rows = rows[np.isin(rows["key"], np.concatenate(_keys_in_conflict(rows)))]
    for part in in_parts(np.arange(len(rows))):
        texts = fetch_texts(connection, ids := rows["text_id"][part].tolist())
        rows["key"][part] = [text_key(plain_form(texts[text_id])) for text_id in ids]
    census.under_several_labels, census.in_train_and_test = map(len, _keys_in_conflict(rows))
    census.labels = set().union(*numbers)
    return census


def _keys_in_conflict(rows: NDArray[np.void]) -> list[Indices]:
    """The keys whose rows differ in their labels, and those whose rows differ in their split."""
    order = np.argsort(rows["key"])
    keys = rows["key"][order]
    is_repeat = keys[1:] == keys[:-1]
    return [np.unique(keys[1:][is_repeat & (np.diff(rows[name][order]) != 0)]) for name in ("labels", "is_test")]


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
