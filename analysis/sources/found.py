"""Real messages from the user's logs that have the same label as an utterance."""

import hashlib
import logging
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from parapivot.analysis.finding import VERSION
from parapivot.analysis.finding.typed import decided_ids, stored_ids, typed_ids
from parapivot.analysis.sources.base import Scene, Source, Supplier
from parapivot.basics.arrays import Indices
from parapivot.basics.errors import InputError
from parapivot.basics.records import FOUND, FOUND_ROUTE, Route
from parapivot.models.onnx.encoder import default_model
from parapivot.store.analysis.decisions import read_decisions
from parapivot.store.analysis.findings import Finding
from parapivot.text.wording import plain_form

if TYPE_CHECKING:
    from parapivot.analysis.finding.finder import Finder

log = logging.getLogger("parapivot")


class FoundTexts(Source):
    name = "found texts"
    pivot = FOUND
    keeps_meaning = False
    depends_on_fold = True
    # A message with many new words is often about something else.
    score_in_words, most_new_words = 3.0, 2

    def suppliers(self, scene: Scene) -> Mapping[Route, Supplier]:
        ids, mixed = stored_ids(scene.store, scene.corpus)
        for path in mixed:
            log.warning(f"{path} is not searched, since it was imported with every speaker's turns. Import it again.")
        return {FOUND_ROUTE: _Search(scene, ids)} if len(ids) else {}


class _Search:
    def __init__(self, scene: Scene, message_ids: Indices) -> None:
        self._scene, self._message_ids = scene, message_ids
        self.digest = f"{VERSION} {hashlib.sha256(message_ids.tobytes()).hexdigest()}"

    @cached_property
    def _finder(self) -> "Finder | None":
        from parapivot.analysis.finding.finder import Finder
        from parapivot.analysis.finding.logs import Logs
        from parapivot.analysis.finding.screening import Screen

        scene, store, language = self._scene, self._scene.store, self._scene.corpus.language
        if not len(ids := typed_ids(store, self._message_ids)):
            return None
        if not (model := scene.embedding_model or default_model(language)):
            raise InputError(
                f"Searching unlabelled texts needs a model of {language}. Name one with --embedding-model."
            )
        logs, screen = Logs(store, ids, model, scene.on_progress), Screen(store, language, scene.on_progress)
        return Finder(logs, scene.utterances, language, screen, decided_ids(store, read_decisions(store, scene.corpus)))

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        return self._finder.find(train, forbidden) if self._finder else []

    def tainted(self, texts: Sequence[str], train: Sequence[int], forbidden: Collection[str]) -> set[str]:
        from parapivot.analysis.finding.copies import Copies

        tested = {each.text for each in self._scene.utterances if plain_form(each.text) in forbidden}
        return {texts[row] for row in Copies(texts).of(tested)}
