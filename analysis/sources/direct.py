"""A chat model's rewordings of an utterance, made in one hop."""

from parapivot.analysis.sources.base import Source
from parapivot.basics.records import DIRECT


class DirectRewordings(Source):
    name = "direct rewordings"
    pivot = DIRECT
    judge = "direct"
