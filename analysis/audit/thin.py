"""Labels with too few examples to be learnt."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from parapivot.analysis.audit.examples import Examples
from parapivot.text.scope import is_out_of_scope

# A label is thin below so many different examples, or below this share of the median label's.
_ENOUGH, _LEAST_SHARE = 5, 0.1
_EXAMPLES = 3


@dataclass(frozen=True)
class ThinLabel:
    label: str
    size: int
    examples: tuple[str, ...]


def find_thin_labels(examples: Examples) -> list[ThinLabel]:
    """Returns the thinnest first. A label that only the test split has is the thinnest of all."""
    texts = defaultdict[str, list[str]](list)
    for text, labels in zip(examples.texts, examples.label_sets, strict=True):
        for label in labels:
            texts[label].append(text)
    enough = max(_ENOUGH, _LEAST_SHARE * median(examples.sizes.values() or [0]))
    found = (
        ThinLabel(label, len(texts[label]), tuple(texts[label][:_EXAMPLES]))
        for label in {label for each in examples.utterances for label in each.labels}
        if len(texts[label]) < enough and not is_out_of_scope(label, examples.named_out_of_scope)
    )
    return sorted(found, key=lambda each: (each.size, each.label))
