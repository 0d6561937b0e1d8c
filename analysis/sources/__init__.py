"""The places that new rows come from. A new source is one module here, and one entry in `SOURCES`."""

from functools import cache

from parapivot.analysis.sources.base import Source
from parapivot.analysis.sources.direct import DirectRewordings
from parapivot.analysis.sources.found import FoundTexts
from parapivot.analysis.sources.name import LabelNames
from parapivot.analysis.sources.own import OwnTexts
from parapivot.analysis.sources.phrases import PhraseRewrites
from parapivot.analysis.sources.round_trips import RoundTrips
from parapivot.analysis.sources.values import OtherValues
from parapivot.analysis.sources.written import WrittenExamples
from parapivot.basics.records import Route

# A route belongs to the first source that owns it.
SOURCES = (
    PhraseRewrites(),
    DirectRewordings(),
    WrittenExamples(),
    OtherValues(),
    LabelNames(),
    FoundTexts(),
    OwnTexts(),
    RoundTrips(),
)


@cache
def source_of(route: Route) -> Source:
    return next(source for source in SOURCES if source.owns(route))
