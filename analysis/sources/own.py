"""Paraphrases that a person wrote or edited in review."""

from parapivot.analysis.sources.base import Source
from parapivot.basics.records import OWN


class OwnTexts(Source):
    name = "your own"
    pivot = OWN
    can_be_ordered = False
