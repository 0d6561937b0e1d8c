"""What an export would hold at one moment. Whatever review says about the export, it reads from here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.choosing.checked import Checked, Verdicts
from parapivot.analysis.choosing.policy import LEAST_USABLE
from parapivot.analysis.choosing.selection import KEPT, UNFIT_FOR_FORMAT, Selection
from parapivot.analysis.choosing.waiting import waiting_rows
from parapivot.analysis.reviewing.catalogue import Catalogue
from parapivot.basics.arrays import Scores, in_parts
from parapivot.store.analysis.dataset import form_key
from parapivot.store.analysis.decisions import Decision, Key

# A paraphrase that the judge turned down is worth a look from here up.
_NEAR_MISS = 0.5
# A typed text gets a warning if another label has an example that is this much nearer, in cosine, than any of its own.
_CLEARLY_NEARER = 0.1


@dataclass(frozen=True)
class ExportPlan:
    checked: Checked
    selection: Selection
    # The verdicts of an export that also takes what nobody has reviewed, which decide what is put before a person.
    offered: Verdicts
    # The decisions that it follows.
    decisions: Mapping[Key, Decision]
    # By decision, the labels that a typed text resembles more than its own.
    resembles: Mapping[Key, tuple[str, ...]]
    # Whether the export's file holds just this already.
    is_on_disk: bool = False
    # Why the export cannot be written, if it cannot.
    problem: str = ""

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.checked)

    @cached_property
    def scores(self) -> Scores:
        return self.checked.usable

    @cached_property
    def is_waiting(self) -> NDArray[np.bool_]:
        """By row, whether its source holds it back until a person has read it."""
        return waiting_rows(self.checked, self.offered)

    @cached_property
    def is_decided(self) -> NDArray[np.bool_]:
        data, pairs = self.checked.data, {each.ids[:2] for each in self.decisions.values()}
        rows = np.flatnonzero(np.isin(data.paraphrase_id, [key for _, key in pairs]))
        decided = np.zeros(len(data), bool)
        decided[[row for row in rows.tolist() if (data.source_id[row], data.paraphrase_id[row]) in pairs]] = True
        return decided

    @cached_property
    def is_shown(self) -> NDArray[np.bool_]:
        is_near_miss = (self.offered == "doubtful") & self.checked.is_for_judge & (self.scores >= _NEAR_MISS)
        is_near_miss |= self.offered == "unchecked_language"
        is_exported = (self.offered == KEPT) | (self.selection.verdicts == KEPT)
        return np.asarray(is_exported | self.is_waiting | is_near_miss | self.is_decided)

    @cached_property
    def urgency(self) -> Scores:
        """By row, lowest first: those that wait for a person, those nearest to the judge's cut, and then the rest."""
        scores = np.nan_to_num(np.where(np.isnan(self.scores), self.checked.meaning, self.scores))
        doubt = np.where(self.is_waiting, -scores, np.abs(scores - LEAST_USABLE))
        return np.asarray(doubt + 2 * self.is_decided + 4 * ~self.is_shown)

    @cached_property
    def _added(self) -> dict[int, list[int]]:
        added, data = defaultdict(list), self.checked.data
        for row in range(self.catalogue.stored, len(data)):
            added[int(data.utterance[row])].append(row)
        return added

    def verdicts_under(self, position: int) -> dict[str, str]:
        """The verdict on each wording under the utterance. Of several rows with one wording, the one kept counts."""
        rows = np.append(self.catalogue.rows_of(position), np.array(self._added.get(position, ()), np.int64))
        verdicts: dict[str, str] = {}
        for text, verdict in zip(self.checked.data.read(rows), self.selection.verdicts[rows], strict=True):
            if verdict == KEPT or verdicts.get(text, "duplicate") == "duplicate":
                verdicts[text] = verdict
        return verdicts

    @cached_property
    def _founders(self) -> dict[Key, int]:
        return {each.key: position for position, each in self.catalogue.labelling.founders.items()}

    def verdict_on_moved(self, decision: Decision) -> str:
        labelling = self.catalogue.labelling
        if (host := labelling.hosts.get(decision.key)) is not None:
            return self.verdicts_under(host).get(decision.wording, "duplicate")
        if (founder := self._founders.get(decision.key)) is not None:
            return KEPT if founder in self.selection.chosen else UNFIT_FOR_FORMAT
        return labelling.unplaced.get(decision.key, "rejected")

    def labels_if_exported(self, text: str) -> tuple[str, ...] | None:
        """A message of a topic may be in the export as a found text too."""
        data = self.checked.data
        rows = np.flatnonzero(data.forms == form_key(text))
        kept = rows[self.selection.verdicts[rows] == KEPT]
        return data.utterances[data.utterance[kept[0]]].labels if len(kept) else None

    @cached_property
    def counts(self) -> dict[str, int]:
        founders = sum(position in self.selection.chosen for position in self.catalogue.labelling.founders)
        added = sum(map(len, self.selection.chosen.values())) + founders
        return {"originals": len(self.selection.chosen) - founders, "added": added}


def find_resemblances(checked: Checked, decisions: Mapping[Key, Decision]) -> dict[Key, tuple[str, ...]]:
    """No check has read what people typed, so each such text is compared with every label's examples."""
    catalogue, utterances = Catalogue(checked), checked.data.utterances
    typed = [each for each in decisions.values() if each.decision in ("own", "edit") and catalogue.has(each.utterance)]
    if not (typed and checked.embedder):
        return {}
    vectors, found = checked.embedder.embed([each.wording for each in typed]), {}
    numbers: dict[tuple[str, ...], int] = {}
    classes = np.array([numbers.setdefault(utterances[at].labels, len(numbers)) for at in catalogue.train])
    nearness = np.full((len(numbers), len(typed)), -1.0)
    for part in in_parts(np.arange(len(classes)), 1000):
        examples = checked.utterance_vectors[np.array(catalogue.train[part[0] : part[-1] + 1])].astype(np.float32)
        np.maximum.at(nearness, classes[part], examples @ vectors.T)
    names = list(numbers)
    for each, column in zip(typed, nearness.T, strict=True):
        own = numbers[utterances[catalogue.position_of(each.utterance)].labels]
        if column.max() > column[own] + _CLEARLY_NEARER and (labels := names[column.argmax()]):
            found[each.key] = labels
    return found
