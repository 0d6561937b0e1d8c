"""Whether a paraphrase says no where its source says yes, or the reverse."""

import re
from dataclasses import dataclass
from itertools import pairwise

from parapivot.text.languages import without_variant
from parapivot.text.wording import words


@dataclass(frozen=True)
class _Negation:
    # These are patterns for whole words, in lower case and without apostrophes.
    negators: str
    prefixes: tuple[str, ...] = ()
    # These words may stand for a negation, as "broken" does for "not working".
    negative_words: str = "$^"
    # In these languages, several negators make one negation.
    concord: bool = False


_LANGUAGES = {
    "en": _Negation(
        "no|not|never|none|nothing|nobody|noone|nowhere|neither|without|cannot|nope|nah|non"
        "|(?:do|does|did|is|are|was|were|has|have|had|ca|could|wo|would|should|must|need|ai|sha)nt"
        "|unable|impossible|unacceptable|disagree[sd]?|(?:reject|refus|declin)(?:e|es|s|ed|ing)?|den(?:y|ies|ied|ying)",
        ("un", "dis", "in", "im", "il", "ir", "non", "de"),
        r"wrong\w*|fail\w*|broke\w*|miss\w+|lack\w*|forg[eo]t\w*|incorrect\w*|un\w{4,}|invalid|doubt|hardly|nor"
        r"|inability|prevent\w*|trouble|difficult\w*|struggl\w+|confused|absen\w+|yetto",
    ),
    "de": _Negation(r"nicht|nichts|nie|niemals|niemand\w*|kein\w*|nein|ohne|weder|unmöglich", ("un", "de", "ent")),
    "nl": _Negation("niet|niets|nooit|niemand|geen|nee|zonder", ("on",)),
    "sv": _Negation("inte|ej|aldrig|ingen|inget|inga|ingenting|nej|utan", ("o",)),
    "da": _Negation("ikke|aldrig|ingen|intet|nej|uden", ("u",)),
    "nb": _Negation("ikke|aldri|ingen|ingenting|nei|uten", ("u",)),
    "fr": _Negation("ne|pas|non|jamais|rien|aucune?|sans|ni", ("in", "im", "dés", "dé"), concord=True),
    "es": _Negation(r"no|nunca|jamás|nada|nadie|ning[uú]n\w*|sin|ni|tampoco", ("in", "im", "des"), concord=True),
    "ca": _Negation("no|mai|res|ningú|sense|ni|tampoc", ("in", "im", "des"), concord=True),
    "pt": _Negation(r"não|nunca|jamais|nada|ninguém|nenhum\w*|sem|nem", ("in", "im", "des"), concord=True),
    "it": _Negation(r"no|non|mai|niente|nulla|nessun\w*|senza|né", ("in", "im", "dis"), concord=True),
    "ro": _Negation(r"nu|niciodată|nimic|nimeni|nici\w*|fără", ("ne", "in", "im"), concord=True),
    "ru": _Negation("не|нет|ни|никогда|ничего|никто|без|нельзя|невозможно", ("не",), concord=True),
    "uk": _Negation("не|ні|ніколи|нічого|ніхто|без|немає", ("не",), concord=True),
    "pl": _Negation("nie|nigdy|nic|nikt|bez|ani", ("nie",), concord=True),
}
_PATTERNS = {code: (re.compile(each.negators), re.compile(each.negative_words)) for code, each in _LANGUAGES.items()}


def can_check_negation(language: str) -> bool:
    return without_variant(language) in _LANGUAGES


def flips_negation(source: str, paraphrase: str, language: str) -> bool:
    code = without_variant(language)
    rules, (negator, negative_word) = _LANGUAGES[code], _PATTERNS[code]
    # "It has yet to come" is a negation in two words.
    sides = words(source.replace("yet to", "yetto")), words(paraphrase.replace("yet to", "yetto"))
    negations, negatives = [], []
    for own, other in (sides, sides[::-1]):
        others = set(other)
        # "unlock" is a negation beside "lock", and a plain word beside "open".
        opposites = {p + word for word in others - set(own) if len(word) > 3 for p in rules.prefixes} - others
        found = [word for word in own if negator.fullmatch(word) or word in opposites]
        # "No, I don't" is one negation.
        count = len(found) - (len(found) > 1 and own[0] in ("no", "nope", "nein"))
        negations.append(min(count, 1) if rules.concord else count)
        negatives.append(sum(bool(negative_word.fullmatch(word)) for word in own if word not in found))
    surplus, made_up = negations[0] - negations[1], negatives[1] - negatives[0]
    if code == "en" and all(negations) and _negation_moved(*sides, negator):
        return True
    return surplus != 0 and not (surplus * made_up > 0 and abs(made_up) >= abs(surplus))


def _negation_moved(source: list[str], paraphrase: list[str], negator: re.Pattern[str]) -> bool:
    """Tell whether a word that "not" stood before is still there, with no negation near it."""
    negated = {
        word for before, word in pairwise(source) if before.endswith(("not", "nt")) and negator.fullmatch(before)
    }
    for word in (word for word in negated if len(word) > 3):
        places = [index for index, each in enumerate(paraphrase) if each == word]
        if places and not any(
            map(negator.fullmatch, (each for at in places for each in paraphrase[max(0, at - 4) : at + 2]))
        ):
            return True
    return False
