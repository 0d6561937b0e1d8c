"""Entries for what a table lacks, from the translations of its paraphrases."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from parapivot.analysis.phrases.quality import PhraseRater
from parapivot.analysis.phrases.table import PhraseTable
from parapivot.analysis.phrases.tokens import number_words
from parapivot.analysis.smt.source_text import SourceText
from parapivot.analysis.smt.tables import Entry, TableFile, escape
from parapivot.basics.chunks import chunks
from parapivot.text.sentences import has_letters

# Phrases to their paraphrases and probabilities, likeliest first.
Paraphrases = dict[str, list[tuple[str, float]]]
Entries = Mapping[str, Sequence[Entry]]
# In these, a capital marks every noun.
_CAPITALISED_NOUNS = ("de", "lb")


@dataclass(frozen=True)
class Pruning:
    """The least probabilities of a word's paraphrases and of a longer phrase's. None leaves them all out."""

    for_words: float | None = None
    for_phrases: float | None = None
    most: int = 10

    @property
    def least(self) -> float:
        return min((each for each in (self.for_words, self.for_phrases) if each is not None), default=1)

    def apply(self, paraphrases: Paraphrases) -> Paraphrases:
        kept = {
            phrase: [each for each in own if each[1] >= least][: self.most]
            for phrase, own in paraphrases.items()
            if (least := self.for_phrases if " " in phrase else self.for_words) is not None
        }
        return {phrase: own for phrase, own in kept.items() if own}


def _without_names_or_numbers(phrases: PhraseTable, text: SourceText) -> Callable[[str], bool]:
    """A capital that may only open a sentence is a name's, unless the mined text has the word in lower case."""
    barred = number_words(phrases.language)
    if phrases.language not in _CAPITALISED_NOUNS:
        usual = phrases.spellings
        barred |= {
            word for word, votes in text.capitals.items() if votes > 0 or (not votes and usual.get(word) != word)
        }
        barred |= {word for word, spelling in usual.items() if spelling != word}

    def is_free(phrase: str) -> bool:
        tokens = phrase.lower().split()
        return not any(map(str.isdigit, phrase)) and all(map(has_letters, tokens)) and barred.isdisjoint(tokens)

    return is_free


def find_paraphrases(phrases: PhraseTable, text: SourceText, wanted: Iterable[str], least: float) -> Paraphrases:
    """Leaves out those that add a name, a number or punctuation, only add or drop words, or have a stray end."""
    found: Paraphrases = {}
    scorer, can_be_paraphrased = PhraseRater(phrases.language, meaning=False), _without_names_or_numbers(phrases, text)
    for chunk in chunks(sorted(filter(can_be_paraphrased, wanted)), 5000):
        queries = phrases.queries(phrase.lower() for phrase in chunk)
        by_phrase = dict(zip(queries, phrases.paraphrases(list(queries.values()), least=least), strict=True))
        for phrase in chunk:
            found[phrase] = [
                (each.paraphrase, each.probability)
                for each in by_phrase.get(phrase.lower(), ())
                if can_be_paraphrased(each.paraphrase)
                and not (each.only_adds_or_drops_words or scorer.unlike_ends(each))
            ]
    return found


def fill_gaps(table: TableFile, phrases: PhraseTable, text: SourceText, least: float) -> tuple[Entries, Paraphrases]:
    """The entries that the text needs, and the covered paraphrases of each word and phrase that has none."""
    wanted = text.phrases(max(table.longest, phrases.longest))
    entries = table.by_source(wanted)
    found = find_paraphrases(phrases, text, wanted - entries.keys(), least)
    entries |= table.by_source({paraphrase for own in found.values() for paraphrase, _ in own})
    return entries, {phrase: [each for each in own if each[0] in entries] for phrase, own in found.items()}


def expand(
    old: Iterable[Entry], entries: Entries, paraphrases: Paraphrases, feature: bool, escaped: bool = False
) -> Iterator[Entry]:
    """The old entries, then the new. The extra feature is 1 on the old, and the paraphrase probability on the new."""
    for entry in old:
        yield entry._replace(scores=(*entry.scores, 1.0)) if feature else entry
    for phrase, own in paraphrases.items():
        # A translation that several paraphrases have is taken from the likeliest.
        taken = set()
        for paraphrase, probability in own:
            for _, target, scores, _ in entries[paraphrase]:
                if target not in taken:
                    taken.add(target)
                    yield Entry(escape(phrase, escaped), target, (*scores, probability) if feature else scores)
