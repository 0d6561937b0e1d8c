"""What a person's rejection covers. Exports, experiments and review all ask here."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from parapivot.analysis.judging.rules.speech import spelt_out
from parapivot.basics.records import Utterance
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision
from parapivot.text.masking import could_hide, is_masked
from parapivot.text.wording import plain_form

# A text that was moved to another label is rejected for the one that it was proposed under.
VERDICTS = {"reject": "rejected", "label": "rejected", "out_of_scope": "rejected", "edit": "edited"}


def _class_of(utterance: Utterance) -> Hashable:
    return frozenset(utterance.labels) or utterance.text


class Rejections:
    """A text that was rejected or edited stays out in any case, punctuation or contraction, throughout its label."""

    def __init__(self, data: Dataset, decisions: Iterable[Decision]) -> None:
        against = [each for each in decisions if each.decision in VERDICTS and each.paraphrase]
        self._is_english = data.corpus.language == "en"
        classes: dict[str, set[Hashable]] = {each.utterance: set() for each in against}
        for utterance in data.utterances:
            if utterance.text in classes:
                classes[utterance.text].add(_class_of(utterance))
        self._classes = set().union(*classes.values())
        self._by_wording: dict[str, list[tuple[set[Hashable], str]]] = defaultdict(list)
        for each in against:
            turned_down = each.paraphrase if each.accepted else each.wording
            for wording in self._wordings(each.paraphrase) | self._wordings(turned_down):
                self._by_wording[wording].append((classes[each.utterance], VERDICTS[each.decision]))
        self._masked = [each for each in against if is_masked(each.paraphrase)]

    def __bool__(self) -> bool:
        return bool(self._by_wording)

    def _wordings(self, text: str) -> set[str]:
        return {plain_form(text), " ".join(spelt_out(text)) if self._is_english else ""} - {""}

    def concern(self, utterance: Utterance) -> bool:
        """Tells whether anything was rejected under the utterance's label."""
        return _class_of(utterance) in self._classes

    def verdict(self, utterance: Utterance, text: str, under_any_label: bool = False) -> str | None:
        """Returns `rejected` or `edited`, if a decision covers this paraphrase of the utterance."""
        for wording in sorted(self._wordings(text)):
            for classes, verdict in self._by_wording.get(wording, ()):
                if under_any_label or _class_of(utterance) in classes:
                    return verdict
        return None

    def verdict_on_personal(self, text: str) -> str | None:
        """A decisions file has only the masked form of a text with personal data."""
        return next((VERDICTS[each.decision] for each in self._masked if could_hide(each.paraphrase, text)), None)
