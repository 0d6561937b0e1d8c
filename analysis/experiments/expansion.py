"""Which paraphrases a fold trains on. Whatever is found or chosen for it sees its training utterances alone."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from parapivot.analysis.choosing import AS_USUAL, Choosing
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.decided import accepted_under, with_rejections
from parapivot.analysis.choosing.labelled import with_labels
from parapivot.analysis.choosing.rejections import Rejections
from parapivot.analysis.choosing.selection import select_paraphrases
from parapivot.analysis.experiments.folds import Fold
from parapivot.analysis.finding.copies import Copies
from parapivot.analysis.sources import source_of
from parapivot.analysis.sources.base import Supplier
from parapivot.basics.errors import TooLittleData
from parapivot.basics.records import Route, Utterance
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.decisions import Decision, read_decisions
from parapivot.text.wording import plain_form


@dataclass(frozen=True)
class Expansion:
    """Which paraphrases are added, and what they weigh."""

    # "first" is each route's plain translation, as in the paper, and "all" also its further candidates.
    source: Literal["none", "first", "all", "checked"] = "none"
    # If so, rows weigh what they do in an export.
    weighted: bool = False
    routes: frozenset[int] | None = None
    copies: int = 1
    choosing: Choosing = AS_USUAL


ORIGINALS_ONLY = Expansion()


class AddedText(NamedTuple):
    text: str
    # What its source says that it weighs.
    weight: float | None = None


class Expander:
    def __init__(self, data: Dataset, prepare: Callable[[], Checked], suppliers: Mapping[Route, Supplier]) -> None:
        """`prepare` is called only if an expansion needs the checks."""
        self._data, self._prepare, self._suppliers = data, cache(prepare), suppliers
        self._for_fold = lru_cache(maxsize=1)(self._find)
        self._form = cache(plain_form)

    def _find(self, train: tuple[int, ...], forbidden: frozenset[str]) -> Checked:
        suppliers = {route: each for route, each in self._suppliers.items() if route in self._data.routes}
        checked = self._prepare().with_findings(
            {route: each.find(train, forbidden) for route, each in suppliers.items()}
        )
        checked = checked.without_accepted(self._tainted(train, forbidden))
        return with_rejections(checked, self._rejections, first_row=len(self._prepare().data))

    def _tainted(self, train: Sequence[int], forbidden: frozenset[str]) -> set[str]:
        """The accepted texts that a fold must not see. Keeping, editing or relabelling a text does not make it safe."""
        accepted = [each for each in self._decisions if each.accepted or each.moved]
        proposed = [each.paraphrase for each in accepted]
        if not proposed:
            return set()
        tainted = set[str]().union(*(each.tainted(proposed, train, forbidden) for each in self._suppliers.values()))
        if moved := [each for each in accepted if each.moved]:
            tainted |= self._tainted_moves(moved, train, forbidden)
        return {each.wording for each in accepted if each.paraphrase in tainted}

    def _tainted_moves(self, moved: Sequence[Decision], train: Sequence[int], forbidden: frozenset[str]) -> set[str]:
        """A moved text stands under another utterance than the one that it came from, and the fold needs both."""
        utterances = self._data.utterances
        unseen = {each.text for each in utterances} - {utterances[position].text for position in train}
        tested = {each.text for each in utterances if self._form(each.text) in forbidden}
        copies = {self._moved_texts.messages[row] for row in self._moved_texts.of(tested)}
        return copies | {each.paraphrase for each in moved if each.utterance in unseen}

    def _checked(self, fold: Fold, expansion: Expansion) -> Checked:
        # The paper's folds forbid nothing, but logs often hold the very texts that were labelled.
        if self._depends_on_fold(expansion):
            return self._for_fold(tuple(fold.train), fold.forbidden or self._test_forms(fold))
        return self._prepare().without_accepted(self._tainted(fold.train, fold.forbidden))

    def _test_forms(self, fold: Fold) -> frozenset[str]:
        tested, utterances = set(fold.test), enumerate(self._data.utterances)
        return frozenset(self._form(each.text) for at, each in utterances if at in tested or each.split == "test")

    def _routes(self, expansion: Expansion) -> list[Route]:
        routes = self._data.routes
        return routes if expansion.routes is None else [routes[index] for index in expansion.routes]

    def _depends_on_fold(self, expansion: Expansion) -> bool:
        return any(source_of(route).depends_on_fold for route in self._routes(expansion))

    def texts(self, fold: Fold, expansion: Expansion) -> dict[int, list[AddedText]]:
        """By their utterance's position."""
        if expansion.source == "none":
            return {}
        self._refuse_leaks(fold, expansion)
        if expansion.source != "checked":
            return self._unchecked(fold, expansion)
        checked = self._checked(fold, expansion)
        return {
            position: [AddedText(text, checked.source(row).weight) for row, text in own]
            for position, own in self._chosen(checked, fold, expansion).items()
        }

    def examples(self, fold: Fold, expansion: Expansion) -> list[Utterance]:
        """The paraphrases that an export would hold, with their entities."""
        checked = self._checked(fold, expansion)
        return [checked.example(*each) for own in self._chosen(checked, fold, expansion).values() for each in own]

    def _chosen(self, checked: Checked, fold: Fold, expansion: Expansion) -> dict[int, list[tuple[int, str]]]:
        chosen = select_paraphrases(
            checked, sorted(fold.train), fold.forbidden, expansion.choosing, expansion.routes
        ).chosen
        texts = iter(checked.data.read(np.array([row for rows in chosen.values() for row in rows], np.int64)))
        return {position: [(row, next(texts)) for row in rows] for position, rows in chosen.items()}

    @cached_property
    def _generated(self) -> dict[int, list[tuple[str, int, bool]]]:
        """Each utterance's paraphrases, with their routes and whether they are those routes' first."""
        data, own = self._data, defaultdict(list)
        rows = np.flatnonzero(~np.array([source_of(route).depends_on_fold for route in data.routes], bool)[data.route])
        columns = (column[rows].tolist() for column in (data.utterance, data.route, data.is_first))
        for text, position, route, is_first in zip(data.read(rows), *columns, strict=True):
            own[position].append((text, route, is_first))
        return own

    def _unchecked(self, fold: Fold, expansion: Expansion) -> dict[int, list[AddedText]]:
        texts = {
            position: [
                text
                for text, route, is_first in self._generated.get(position, ())
                if (expansion.routes is None or route in expansion.routes)
                and (expansion.source == "all" or is_first)
                and not (fold.forbidden and self._form(text) in fold.forbidden)
            ]
            for position in fold.train
        }
        if expansion.source == "all" and self._decisions:
            tainted = self._tainted(fold.train, fold.forbidden)
            texts = {position: self._as_decided(position, own, fold, tainted) for position, own in texts.items()}
        added = {position: list(map(AddedText, own)) for position, own in texts.items()}
        if self._depends_on_fold(expansion):
            checked = self._checked(fold, expansion)
            is_wanted = np.isin(checked.data.route, list(expansion.routes or range(len(self._data.routes))))
            is_safe = is_wanted & ~checked.keeps_meaning & ~checked.reasons.astype(bool)
            safe = np.setdiff1d(np.flatnonzero(is_safe), np.array(list(checked.refused), np.int64))
            for row, text in zip(safe.tolist(), checked.data.read(safe), strict=True):
                added[int(checked.data.utterance[row])].append(AddedText(text, checked.source(row).weight))
        return added

    @cached_property
    def _decisions(self) -> list[Decision]:
        return read_decisions(self._data.store, self._data.corpus)

    @cached_property
    def _accepted(self) -> dict[int, list[Decision]]:
        return accepted_under(with_labels(self._data), self._decisions)

    @cached_property
    def _moved_texts(self) -> Copies:
        return Copies([each.paraphrase for each in self._decisions if each.moved])

    @cached_property
    def _rejections(self) -> Rejections:
        return Rejections(self._data, self._decisions)

    def _as_decided(self, position: int, texts: list[str], fold: Fold, tainted: set[str]) -> list[str]:
        source = self._data.utterances[position]
        accepted = [each.wording for each in self._accepted.get(position, ())]
        forms = set(map(self._form, accepted))
        others = [
            text for text in texts if self._form(text) not in forms and not self._rejections.verdict(source, text)
        ]
        return [text for text in accepted if self._form(text) not in fold.forbidden and text not in tainted] + others

    def _refuse_leaks(self, fold: Fold, expansion: Expansion) -> None:
        leak = next(filter(None, (source_of(route).leak(route) for route in self._routes(expansion))), None)
        if leak and not fold.only_chooses and any(self._data.utterances[at].split == "train" for at in fold.test):
            raise TooLittleData(
                f"{leak}, so cross-validation would flatter them. Import a test split, or choose other routes with "
                "--engine."
            )
