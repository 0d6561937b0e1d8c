"""Plain words for the rows of a table of results, whose `condition` is a name for scripts to read."""

from parapivot.analysis.sources import SOURCES
from parapivot.basics.records import Row

_FEATURES = ("words", "ngrams", "full", "large")
_TRAINED_ON = {
    "none": "your examples alone",
    "oversampled": "your examples, repeated",
    "paraphrases": "your examples and the added rows",
    "all": "the paraphrases of every route too",
    "combination": "the paraphrases of the best few pivots too",
    "weighted": "every paraphrase too, unchecked",
    "checked": "the faithful paraphrases too",
    "varied": "the varied paraphrases too",
    "your own": "the texts that you added too",
}
_SOURCE_NAMES = {source.pivot: source.name for source in SOURCES if not source.keeps_meaning}
_GROUPS = {"pivot": "through {}", "family": "through {} languages", "engines": "out by {} and back by {}"}


def describe_model(row: Row) -> str:
    classifier = row["classifier"]
    if "embeddings" in classifier:
        return "larger embeddings" if " + " in classifier else "embeddings"
    return "words and letters" if "character" in classifier else "words only"


def describe_training(condition: str) -> str:
    first, _, rest = condition.partition(":")
    if first in ("pivot", "family") and rest in _SOURCE_NAMES:
        return f"the {_SOURCE_NAMES[rest]} too"
    if first in _GROUPS:
        return f"paraphrases {_GROUPS[first].format(*rest.split(':'))} too"
    name = rest if first in _FEATURES else condition
    # Any other name is a source's, which is in plain words already.
    return _TRAINED_ON.get(name, f"the {name} too")
