"""Pairs of labels whose examples are taken for each other."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parapivot.analysis.audit.fits import Fits
from parapivot.analysis.audit.terms import Terms

# A pair is named from 2 mistakes among 20 examples, 4 among 100, and 3% among many more.
_FEWEST, _PER_ROOT, _LEAST_SHARE = 2, 0.4, 0.03
_WORDS, _EXAMPLES = 4, 3


class Mistake(NamedTuple):
    text: str
    label: str
    taken_for: str


@dataclass(frozen=True)
class Confusion:
    # The first loses more examples to the second than the other way round.
    labels: tuple[str, str]
    mistaken: int
    # How many examples the two labels have together.
    out_of: int
    # They stand in the mistaken examples, and are typical of the label that those were taken for.
    words: tuple[str, ...]
    examples: tuple[Mistake, ...]


def find_confusions(fits: Fits, terms: Terms, mislabelled: Collection[int] = ()) -> list[Confusion]:
    """Returns the worst first. The utterances at the positions in `mislabelled` do not count as mistakes."""
    examples, found = fits.examples, []
    texts, names, sizes = examples.texts, examples.labels, examples.truth.sum(axis=0)
    for pair, every in fits.mistakes.items():
        misfits = [each for each in every if examples.positions[each.row][0] not in mislabelled]
        out_of = int(sizes[list(pair)].sum())
        if len(misfits) < max(_FEWEST, _PER_ROOT * out_of**0.5, _LEAST_SHARE * out_of):
            continue
        first, second = sorted(pair, key=lambda column: (-sum(each.own == column for each in misfits), column))
        weights = {at: terms.weights([texts[row] for row in np.flatnonzero(examples.truth[:, at])]) for at in pair}
        pulls = defaultdict[str, float](float)
        for each in misfits:
            for term in terms.of(texts[each.row]):
                pulls[term] += weights[each.guess].get(term, 0)
        shown = tuple(Mistake(texts[each.row], names[each.own], names[each.guess]) for each in misfits[:_EXAMPLES])
        found.append(Confusion((names[first], names[second]), len(misfits), out_of, Terms.best(pulls, _WORDS), shown))
    return sorted(found, key=lambda each: (-(each.mistaken**2) / each.out_of, each.labels))
