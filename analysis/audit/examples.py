"""A corpus's training utterances as the audit compares them: each wording once, with all of its labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.judging.embedder import Embedder
from parapivot.basics.records import OnProgress, Utterance
from parapivot.models.onnx.encoder import Vectors, default_model
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.settings import read_setting
from parapivot.text.scope import is_out_of_scope
from parapivot.text.wording import plain_form

Embed = Callable[[Sequence[str]], Vectors]
# Memory grows with the rows times the labels, so only the largest labels are compared.
MOST_LABELS = 1000
# With fewer examples, those that remain when one is left out say too little about their label.
_FEWEST_TO_JUDGE = 3


@dataclass(frozen=True)
class Examples:
    utterances: Sequence[Utterance]
    # The user's own name for the out-of-scope label.
    named_out_of_scope: str | None = None

    @classmethod
    def of(cls, store: Store, corpus: Corpus, utterances: Sequence[Utterance]) -> "Examples":
        with store.reading() as connection:
            return cls(utterances, read_setting(connection, corpus, "out_of_scope"))

    @cached_property
    def positions(self) -> list[list[int]]:
        """For each wording, the labelled training utterances that have it."""
        by_form = defaultdict(list)
        for position, each in enumerate(self.utterances):
            if each.split == "train" and each.labels:
                by_form[plain_form(each.text)].append(position)
        return list(by_form.values())

    @cached_property
    def texts(self) -> list[str]:
        return [self.utterances[own[0]].text for own in self.positions]

    @cached_property
    def label_sets(self) -> list[set[str]]:
        return [{label for at in own for label in self.utterances[at].labels} for own in self.positions]

    @cached_property
    def sizes(self) -> Counter[str]:
        """How many wordings each label has."""
        return Counter(label for own in self.label_sets for label in sorted(own))

    @cached_property
    def labels(self) -> list[str]:
        return sorted(label for label, _ in self.sizes.most_common(MOST_LABELS))

    @property
    def can_be_compared(self) -> bool:
        return len(self.labels) > 1 and max(self.sizes.values()) >= _FEWEST_TO_JUDGE

    @cached_property
    def truth(self) -> NDArray[np.bool_]:
        """Has a row for each wording, and a column for each of `labels`."""
        columns = {label: column for column, label in enumerate(self.labels)}
        truth = np.zeros((len(self.texts), len(columns)), bool)
        for row, own in enumerate(self.label_sets):
            truth[row, [columns[label] for label in own if label in columns]] = True
        return truth

    @cached_property
    def can_be_judged(self) -> NDArray[np.bool_]:
        """Tells which wordings have only labels with enough other examples, and lack some label."""
        truth = self.truth
        has_a_thin_label = truth[:, truth.sum(axis=0) < _FEWEST_TO_JUDGE].any(axis=1)
        return np.asarray(truth.any(axis=1) & ~truth.all(axis=1) & ~has_a_thin_label)

    @cached_property
    def in_scope(self) -> NDArray[np.bool_]:
        """Tells which of `labels` stand for an intent."""
        return np.array([not is_out_of_scope(label, self.named_out_of_scope) for label in self.labels], bool)


def open_embedder(
    store: Store, corpus: Corpus, embedding_model: str | None, on_progress: OnProgress = lambda *_: None
) -> Embedder | None:
    """Returns None if no model was named and none knows the corpus's language."""
    model = embedding_model or default_model(corpus.language)
    return Embedder(store, model, on_progress) if model else None
