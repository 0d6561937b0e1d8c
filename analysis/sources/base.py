"""What a source says about its rows. Everything that chooses, tests or shows rows asks this, and never a name."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from parapivot.analysis.judging.usability import Style
from parapivot.basics.records import OnProgress, Route, Utterance
from parapivot.store.analysis.dataset import out_of_scope_labels
from parapivot.store.analysis.findings import Finding
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store


@dataclass(frozen=True)
class Scene:
    """What a source may look at to work out its rows."""

    store: Store
    corpus: Corpus
    utterances: Sequence[Utterance]
    embedding_model: str | None
    on_progress: OnProgress

    def out_of_scope(self) -> frozenset[str]:
        return out_of_scope_labels(self.store, self.corpus, self.utterances)


class Supplier(Protocol):
    """Works out one route's rows from some training utterances, and checks them itself."""

    # This changes with anything that the rows follow from, apart from the utterances and the embedding model.
    digest: str

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        """For the utterances at these positions. No other utterance, and no forbidden plain form, may play a part."""

    def tainted(self, texts: Sequence[str], train: Sequence[int], forbidden: Collection[str]) -> set[str]:
        """Of some texts that people accepted, those that give away an utterance which is not in `train`."""


class Source:
    """The defaults describe a paraphrase, which says what its utterance says."""

    name: ClassVar[str]
    # What its routes have in place of a language.
    pivot: ClassVar[str]
    # If so, its rows are compared with their utterances by the rules. Otherwise they need only keep the label.
    keeps_meaning: ClassVar[bool] = True
    # Which of the judge's two sets of coefficients reads its rows, if either does.
    judge: ClassVar[Style | None] = None
    # If so, its rows come from `suppliers`, and each fold of an experiment asks for them again.
    depends_on_fold: ClassVar[bool] = False
    # Whether a crawl or a search can bring more of its rows.
    can_be_ordered: ClassVar[bool] = True
    # An utterance may have this many of its rows for each paraphrase that is allowed. With 0, it shares their places.
    places: ClassVar[int] = 0
    # What each of its rows weighs beside its utterance. With None, all such rows share a third of the utterance's.
    weight: ClassVar[float | None] = None
    # If so, a classifier that is tested with its rows must not read the labels' names by itself.
    teaches_names: ClassVar[bool] = False
    # Choosing counts a row's score as this many new words, and counts at most that many real ones.
    score_in_words: ClassVar[float] = 1.0
    most_new_words: ClassVar[float] = float("inf")

    def owns(self, route: Route) -> bool:
        return route.pivot == self.pivot

    def suppliers(self, scene: Scene) -> Mapping[Route, Supplier]:
        return {}

    def leak(self, route: Route) -> str | None:
        """Why cross-validation would flatter the route, if it would."""
        return None
