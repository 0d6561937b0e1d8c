"""Finding a checked dataset's originals and rows by their texts, which is how decisions name them."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.labelled import labelling_of
from parapivot.analysis.finding.marking import Marker
from parapivot.basics.arrays import Indices
from parapivot.basics.errors import InputError
from parapivot.store.analysis.dataset import form_key
from parapivot.store.analysis.decisions import Decision, Key
from parapivot.store.analysis.labels import out_of_scope_as_exported


class Catalogue:
    def __init__(self, checked: Checked) -> None:
        self.checked, self.data, self.labelling = checked, checked.data, labelling_of(checked.data)
        # The rows that decisions have added come after the stored ones.
        self.stored = int(np.count_nonzero(self.data.ids))
        self._originals = len(self.data.utterances) - len(self.labelling.founders)
        self.train = [at for at in range(self._originals) if self.data.utterances[at].split == "train"]
        self._starts = self.data.utterance[: self.stored].searchsorted(np.arange(len(self.data.utterances) + 1))

    def labels_in_file(self, position: int) -> tuple[str, ...]:
        return self.labelling.filed.get(position, self.data.utterances[position].labels)

    def key_of(self, position: int) -> Key:
        """The key of a decision about this original."""
        return self.data.utterances[position].text, "", *self.labels_in_file(position)

    @cached_property
    def filed_labels(self) -> frozenset[str]:
        return frozenset(label for position in self.train for label in self.labels_in_file(position))

    @cached_property
    def out_of_scope(self) -> tuple[str, ...]:
        return out_of_scope_as_exported(self.data.store, self.data.corpus, self.data.utterances)

    @cached_property
    def marker(self) -> Marker:
        return Marker(self.data.utterances[position] for position in self.train)

    @cached_property
    def _entity_types(self) -> dict[tuple[str, ...], set[str]]:
        types = defaultdict[tuple[str, ...], set[str]](set)
        for each in (self.data.utterances[position] for position in self.train):
            types[each.labels].update(entity.entity for entity in each.entities)
        return types

    def entity_types_of(self, labels: tuple[str, ...]) -> set[str]:
        return self._entity_types.get(labels, set())

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position in self.train:
            positions[self.data.utterances[position].text].append(position)
        return positions

    @cached_property
    def by_id(self) -> dict[str, int]:
        """Each training utterance's position, by its id in the store."""
        return {str(self.data.utterance_ids[position]): position for position in self.train}

    def has(self, text: str) -> bool:
        return text in self._positions

    def positions_of(self, text: str) -> list[int]:
        return self._positions.get(text, [])

    def position_of(self, text: str, labels: tuple[str, ...] | None = None) -> int:
        """The first training utterance with this text, and with these labels in its file if they are given."""
        for position in self.positions_of(text):
            if labels is None or self.labels_in_file(position) == labels:
                return position
        raise InputError(f'"{text[:60]}" is no longer a training utterance of {self.data.corpus.name} with that label.')

    def originals_like(self, text: str) -> list[int]:
        """The positions of the originals, in either split, that differ from the text only in case or punctuation."""
        return np.flatnonzero(self.data.utterance_forms[: self._originals] == form_key(text)).tolist()

    def rows_of(self, position: int) -> Indices:
        """The utterance's stored rows."""
        return np.arange(self._starts[position], self._starts[position + 1])

    def proposals(self, position: int) -> dict[str, list[int]]:
        """The stored rows of every utterance that has this one's text, by their own texts."""
        twins = self.positions_of(self.data.utterances[position].text)
        rows, found = np.concatenate(list(map(self.rows_of, twins))), defaultdict(list)
        for row, text in zip(rows.tolist(), self.data.read(rows), strict=True):
            found[text].append(row)
        return dict(found)

    def text_ids(self, decision: Decision) -> dict[str, int]:
        """The store's ids of the decision's two texts, if the dataset has them."""
        positions = self.positions_of(decision.utterance)
        if not (rows := positions and self.proposals(positions[0]).get(decision.paraphrase)):
            return {}
        ids = int(self.data.source_id[rows[0]]), int(self.data.paraphrase_id[rows[0]])
        return dict(zip((decision.utterance, decision.paraphrase), ids, strict=True))
