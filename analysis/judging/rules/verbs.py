"""In English: verbs that changed their tense, and auxiliaries that do not fit together."""

import re
from itertools import dropwhile

from parapivot.analysis.judging.rules.speech import OPENERS, spelt_out
from parapivot.text.wording import english_stems

_SUBJECTS = {"i", "we", "you", "they", "he", "she"}
_IRREGULAR = (
    "have:had do:did make:made get:got go:went take:took give:gave buy:bought pay:paid send:sent lose:lost "
    "find:found know:knew leave:left spend:spent sell:sold keep:kept"
)
_PAST = dict(pair.split(":") for pair in _IRREGULAR.split()) | {"has": "had", "does": "did"}
# With these, either tense speaks of the present: "I wondered if you could help".
_TIMELESS = {"wonder", "hope", "notice", "realize", "realise", "guess", "figure", "suppose"}
_NOUN_PHRASE = (
    r"(?:i|you|we|they|he|she|it|(?:my|your|our|the) \w+(?: (?!(?:that|which|who|i|you|we|they|he|she|it)\b)\w+)?)"
)
_CLASH = re.compile(
    r"(?:(?:why|when|where|how) )?(?:"
    rf"(?:do|does|did)(?: not)? {_NOUN_PHRASE} (?:(?:have |has )?been|has|is|are|was|were)"
    r"|(?:does|is|has) (?:i|you|we|they)|(?:do|are|have) (?:he|she)|are i"
    r"|(?:can|could|will|would|should) (?:i|you|we|they|he|she|it) (?:is|are|am|was|were|has|been|to)"
    r")\b"
)


def _is_past_of(past: str, present: str) -> bool:
    bare = present.removesuffix("s")
    stems = {bare, *english_stems(bare)}
    return bare not in _TIMELESS and (past == _PAST.get(present, _PAST.get(bare)) or past in {f"{s}ed" for s in stems})


def changes_tense(source: list[str], paraphrase: list[str]) -> bool:
    """Tell whether both open with the same pronoun and verb, one in the present and one in the past.

    Later verbs are left alone, since a rewording may shift their tense with no change of meaning.
    """
    before, after = (list(dropwhile(OPENERS.__contains__, text)) for text in (source, paraphrase))
    if min(len(before), len(after)) < 2 or before[0] != after[0] or before[0] not in _SUBJECTS:
        return False
    # "I have lost it" is "I lost it", and "I did not get it" is "I do not have it".
    if {before[1], after[1]} & {"have", "has", "do", "does"} and before[2:4] != after[2:4]:
        return False
    return _is_past_of(before[1], after[1]) or _is_past_of(after[1], before[1])


def _has_a_clash(text: str) -> bool:
    # The letter in a name such as I-95 is no pronoun.
    text = re.sub(r"\b[Ii]-", "", text)
    clauses = (dropwhile(OPENERS.__contains__, spelt_out(clause)) for clause in re.split(r"[.?!,;:]", text))
    return any(_CLASH.match(" ".join(clause)) for clause in clauses)


def breaks_an_auxiliary(source: str, paraphrase: str) -> bool:
    """Tell whether only the paraphrase has a question such as "does it have been sent" or "does I pay"."""
    return _has_a_clash(paraphrase) and not _has_a_clash(source)
