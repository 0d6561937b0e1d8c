"""Faults of grammar that translators make in English, put into sound sentences so that the judge sees more of each."""

import re

from parapivot.text.frequencies import word_list

VERBS = (
    "(?:add|book|call|cancel|change|check|clear|close|create|delete|explain|find|get|give|help|list|make|open|order|"
    "pay|play|read|receive|remind|remove|send|set|show|start|stop|tell|transfer|turn|update|use|verify)"
)
AUXILIARY = "(?:can|could|will|would|should|is|are|was|do|did|has|have)"
SUBJECT = r"(?:I|you|it|there|we|they|(?:my|the) \w+)"


def _commonest(*spellings):
    return max(spellings, key=lambda word: word_list("en").zipf(word.lower()))


def _with_ing(verb):
    return _commonest(f"{verb}ing", f"{verb}{verb[-1]}ing", f"{verb.removesuffix('e')}ing")


FAULTS = (
    # An order becomes an -ing form, or a statement about someone.
    (rf"^{VERBS}\b", lambda found: _with_ing(found[0])),
    (rf"^{VERBS}(?<!y)\b", lambda found: f"{found[0]}s"),
    # A question becomes a statement.
    (rf"^({AUXILIARY}) ({SUBJECT}) ([^.?]*)\??$", lambda found: f"{found[2]} {found[1].lower()} {found[3]}."),
    (
        r"^(what|where|when|how much) (is|are) ((?:the|my) [^.?]*)\??$",
        lambda found: f"{found[1]} {found[3]} {found[2]}",
    ),
    (r"^(what|where|when|why|how) (?:do|did) (I [^.?]*)\??$", lambda found: f"{found[1]} {found[2]}"),
    # A verb has the wrong form.
    (rf"\b(to|can I|can you|do I) ({VERBS})\b", lambda found: f"{found[1]} {_with_ing(found[2])}"),
    (r"\b(been|be|was|have|has) (\w{3,})ed\b", lambda found: f"{found[1]} {_commonest(found[2], f'{found[2]}e')}"),
)


def break_grammar(text):
    """Yields the number of each fault that the text can be given, and the text with it."""
    for number, (pattern, replacement) in enumerate(FAULTS):
        if (broken := re.sub(pattern, replacement, text.strip(), count=1, flags=re.IGNORECASE)) != text.strip():
            yield number, broken
