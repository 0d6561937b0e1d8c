"""What each source gave in the project's own benchmarks. A test holds these figures to the manual's."""

from collections.abc import Collection

from parapivot.analysis.sources.base import Source
from parapivot.analysis.sources.direct import DirectRewordings
from parapivot.analysis.sources.found import FoundTexts
from parapivot.analysis.sources.name import LabelNames
from parapivot.analysis.sources.round_trips import RoundTrips
from parapivot.analysis.sources.values import OtherValues
from parapivot.analysis.sources.written import WrittenExamples
from parapivot.text.listing import in_words

# The benchmarks have five examples a label, and say nothing about labels with many more.
MOST_EXAMPLES_A_LABEL = 30
# In points, for each kind of model, with one source's rows alone. A tagger's are on xSID, and the others on BANKING77.
GAINS: dict[type[Source], dict[str, float]] = {
    FoundTexts: {"words": 19.0, "embeddings": 3.2},
    WrittenExamples: {"words": 8.5, "embeddings": 1.0},
    DirectRewordings: {"words": 4.9, "embeddings": -0.2},
    LabelNames: {"words": 3.2, "embeddings": 1.4},
    RoundTrips: {"words": -0.2, "embeddings": -0.2},
    OtherValues: {"slots": 2.2},
}
_MADE_BY: dict[type[Source], str] = {
    WrittenExamples: "smollm's ",
    DirectRewordings: "smollm's ",
    RoundTrips: "flan-t5's ",
}


def describe_benchmark(kind: str, sources: Collection[Source]) -> str:
    """Says what these sources did for this kind of model, or else where to look."""
    used, page = {type(source) for source in sources}, "docs/values.md" if kind == "slots" else "docs/results.md"
    gains = [
        f"{own[kind]:+.1f} points with {_MADE_BY.get(source, '')}{source.name}"
        for source, own in GAINS.items()
        if source in used and kind in own
    ]
    if not gains:
        return f"What each source gave in our benchmarks is in {page}."
    changes = in_words(gains) + ", each on its own" * (len(gains) > 1)
    return f"In our English benchmark with five examples a label, such a model changed by {changes} ({page})."
