"""An utterance, or one of its paraphrases, with other values for its entities."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from parapivot.analysis.judging.rules import pair
from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.sources.base import Scene, Source, Supplier
from parapivot.analysis.values import VERSION
from parapivot.analysis.values.leaks import giving_away
from parapivot.analysis.values.lists import lists_of
from parapivot.analysis.values.swapping import Swapper
from parapivot.basics.arrays import in_parts
from parapivot.basics.records import VALUES, VALUES_ROUTE, Route, Utterance
from parapivot.store.analysis.dataset import Dataset, load_dataset
from parapivot.store.analysis.findings import Finding
from parapivot.store.corpora import list_files, read_glossary
from parapivot.store.settings import read_setting
from parapivot.store.texts import intern_in_bulk
from parapivot.text.glossary import Glossary
from parapivot.text.wording import plain_form

# Choosing takes those that add most words to their label, and the others stand in for any that a person rejects.
_ROWS_PER_UTTERANCE, _ROWS_PER_PARAPHRASE = 8, 1
# A row passes the rules or is not made, so the score only says that it has no doubt attached.
_SCORE = 1.0
# By an utterance's position: its paraphrases with their entities, by the ids of their texts.
Bases = dict[int, dict[int, Utterance]]


class OtherValues(Source):
    name = "other entity values"
    pivot = VALUES
    keeps_meaning = False
    depends_on_fold = True
    places = 1

    def suppliers(self, scene: Scene) -> Mapping[Route, Supplier]:
        return {VALUES_ROUTE: _Swaps(scene)} if any(each.entities for each in scene.utterances) else {}


def _paraphrases(scene: Scene) -> Dataset:
    # The list of sources imports this module.
    from parapivot.analysis.sources import source_of

    # A route that a fold may not see must not come back into it with other values.
    return load_dataset(
        scene.store, scene.corpus, lambda route: (source := source_of(route)).keeps_meaning and not source.leak(route)
    )


class _Swaps:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._data = scene, _paraphrases(scene)
        with scene.store.reading() as connection:
            layouts = [each.layout for each in list_files(connection, scene.corpus)]
            self._lists = lists_of(layouts, read_setting(connection, scene.corpus, "values"))
            self._glossary = Glossary(read_glossary(connection, scene.corpus))
        self._inherited = {name for layout in layouts for name in layout.get("following", ())}
        has_entities = np.array([bool(each.entities) for each in self._data.utterances], bool)
        self._rows = np.flatnonzero(has_entities[self._data.utterance])
        cells = [(self._cells(each), each.is_held) for each in scene.utterances if each.entities]
        state = hashlib.sha256(repr((self._lists, self._glossary.terms, cells)).encode())
        for column in (self._data.utterance, self._data.paraphrase_id):
            state.update(column[self._rows].tobytes())
        self.digest = f"{VERSION} {pair.VERSION} {state.hexdigest()}"

    def _cells(self, utterance: Utterance) -> list[str]:
        """Returns what its other columns say, since its new rows will say the same."""
        return [str(cell) for name, cell in (utterance.extra or {}).items() if name in self._inherited]

    @cached_property
    def _bases(self) -> Bases:
        """The paraphrases that pass the rules. Those look at one utterance only, so every fold can share this."""
        data, language = self._data, self._scene.corpus.language
        passing: dict[tuple[str, object], dict[int, Utterance]] = defaultdict(dict)
        for rows in in_parts(self._rows):
            texts = data.fetch(np.concatenate([data.paraphrase_id[rows], data.pivot_text_id[rows]]))
            for row in rows.tolist():
                source, text_id = data.utterances[data.utterance[row]], int(data.paraphrase_id[row])
                own, text, route = passing[_identity(source)], texts[text_id], data.routes[data.route[row]]
                pivot_text = texts.get(data.pivot_text_id[row], "")
                if text_id in own or pair.check_wording(source, text, language, route.pivot, pivot_text):
                    continue
                if entities := find_entities(source, text.strip()):
                    own[text_id] = replace(source, text=text.strip(), entities=entities)
        # An import may have changed the corpus between the scene's reading and this one, so positions are not trusted.
        return {at: passing.get(_identity(each), {}) for at, each in enumerate(self._scene.utterances)}

    def _allowed(self, train: Sequence[int], forbidden: Collection[str]) -> dict[int, Utterance]:
        rows = ((position, self._scene.utterances[position]) for position in sorted(train))
        return {position: each for position, each in rows if plain_form(each.text) not in forbidden}

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        scene, allowed = self._scene, self._allowed(train, forbidden)
        swapper = Swapper(list(allowed.values()), self._lists, scene.corpus.language, self._glossary)
        taken, made = {plain_form(each.text) for each in allowed.values()}, []
        for done, (position, utterance) in enumerate(allowed.items()):
            if done % 1000 == 999:
                scene.on_progress("trying other values", done, len(allowed))
            own = set[str]()
            for basis_id, row in self._variants(swapper, position, utterance, forbidden):
                if (form := plain_form(row.text)) not in taken and form not in own and form not in forbidden:
                    own.add(form)
                    made.append((position, basis_id, row))
        ids = intern_in_bulk(scene.store, (row.text for *_, row in made))
        return [
            Finding(position, ids[row.text], row.text, _SCORE, None, row.entities, basis_id)
            for position, basis_id, row in made
        ]

    def _variants(
        self, swapper: Swapper, position: int, utterance: Utterance, forbidden: Collection[str]
    ) -> Iterator[tuple[int | None, Utterance]]:
        cells = self._cells(utterance)
        yield from ((None, row) for row in swapper.variants(utterance, _ROWS_PER_UTTERANCE, cells))
        for text_id, basis in sorted(self._bases[position].items(), key=lambda item: item[1].text):
            if plain_form(basis.text) not in forbidden:
                yield from ((text_id, row) for row in swapper.variants(basis, _ROWS_PER_PARAPHRASE, cells))

    def tainted(self, texts: Sequence[str], train: Sequence[int], forbidden: Collection[str]) -> set[str]:
        allowed = self._allowed(train, forbidden)
        others = [each for position, each in enumerate(self._scene.utterances) if position not in allowed]
        return giving_away(texts, others, list(allowed.values()), self._lists, self._scene.corpus.language)


def _identity(utterance: Utterance) -> tuple[str, object]:
    return utterance.text, repr((utterance.labels, utterance.entities))
