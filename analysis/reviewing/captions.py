"""The few words that stand beside a row in review: where it came from, and why it is left out."""

from functools import cache

from parapivot.analysis.judging.rules.reasons import MEANINGS
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.base import Source
from parapivot.basics.records import NO_ENGINE, Route
from parapivot.text.languages import english_name

# Any other verdict is given in its usual sentence.
_BRIEF = {
    "kept": "",
    "not_needed": "Its utterance has enough without it",
    "duplicate": "Repeats another row",
    "meaning_lost": "Too far from its utterance in meaning",
    "doubtful": "May belong to another label, or to none",
    "nearer_other_label": "More like another label",
    "drifts_from_label": "Unlike its label's examples",
    "equals_test": "It or its utterance is a test text",
    "unfit_for_format": "The file's format cannot hold it",
    "personal_data": "May hold personal data",
    "unmarked_entities": "May have entities that are not marked",
    "rejected": "The same words were turned down elsewhere",
    "edited": "The same words were edited elsewhere",
    "unreviewed": "Nobody has accepted it",
}


def brief_reason(verdict: str, source: Source | None = None) -> str:
    if verdict == "doubtful" and source and source.judge:
        return "The judge doubts it"
    return _BRIEF.get(verdict, MEANINGS.get(verdict, verdict.replace("_", " ")).rstrip("."))


@cache
def route_name(route: Route) -> str:
    """Gives a name such as "round trips through German by google", or "found texts"."""
    source = source_of(route)
    engines = [name for name in dict.fromkeys((route.forward_engine, route.back_engine)) if name != NO_ENGINE]
    through = "" if route.pivot == getattr(source, "pivot", None) else f" through {english_name(route.pivot)}"
    return source.name + through + (f" by {' and '.join(engines)}" if engines else "")
