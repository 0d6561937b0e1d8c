"""Utterances in which one phrase has given way to a mined paraphrase."""

from parapivot.analysis.sources.base import Source
from parapivot.basics.records import Route

# The engines' names in its routes: for phrases from other text, and for phrases from the corpus itself.
PHRASES, OWN_PHRASES = "phrases", "own-phrases"


class PhraseRewrites(Source):
    name = "phrase rewrites"
    judge = "round_trip"

    def owns(self, route: Route) -> bool:
        return route.forward_engine in (PHRASES, OWN_PHRASES)

    def leak(self, route: Route) -> str | None:
        if route.forward_engine == OWN_PHRASES:
            return f"The paraphrases by {OWN_PHRASES} use phrases mined from the very utterances that validate them"
        return None
