"""What each source gave in the project's own benchmarks. A test holds these figures to the manual's."""

from collections.abc import Collection

from parapivot.analysis.sources.base import Source
from parapivot.analysis.sources.direct import DirectRewordings
from parapivot.analysis.sources.found import FoundTexts
from parapivot.analysis.sources.round_trips import RoundTrips
from parapivot.analysis.sources.values import OtherValues
from parapivot.text.listing import in_words

# The benchmarks have five examples a label, and say nothing about labels with many more.
MOST_EXAMPLES_A_LABEL = 30
# From docs/results.md: the test accuracy with nothing added, and with one source's rows.
ACCURACY_WITHOUT = {"words": 59.6, "embeddings": 80.7}
ACCURACY_WITH: dict[type[Source], dict[str, float]] = {
    RoundTrips: {"words": 59.4, "embeddings": 80.5},
    DirectRewordings: {"words": 64.5, "embeddings": 80.5},
    FoundTexts: {"words": 78.2, "embeddings": 82.9},
}
_MADE_BY: dict[type[Source], str] = {RoundTrips: "flan-t5's ", DirectRewordings: "smollm's "}
# From docs/values.md: the points of F1 that a tagger gained.
TAGGER_GAIN: dict[type[Source], float] = {OtherValues: 2.2}


def describe_benchmark(kind: str, sources: Collection[Source]) -> str:
    """Says what these sources did for this kind of model, or else where to look."""
    used = {type(source) for source in sources}
    opening = "In our English benchmark with five examples a label, such a model"
    if kind in ACCURACY_WITHOUT and used & ACCURACY_WITH.keys():
        scores = [
            f"{own[kind]}% with {_MADE_BY.get(source, '')}{source.name}"
            for source, own in ACCURACY_WITH.items()
            if source in used
        ]
        return f"{opening} scored {in_words([f'{ACCURACY_WITHOUT[kind]}% alone', *scores])} (docs/results.md)."
    if kind == "slots" and used & TAGGER_GAIN.keys():
        gains = [f"{gain} points from {source.name}" for source, gain in TAGGER_GAIN.items() if source in used]
        return f"{opening} gained {in_words(gains)} (docs/values.md)."
    return "What each source gave in our benchmarks is in docs/results.md."
