"""New examples of a label, which a chat model wrote after seeing the label's name and one of its utterances."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from parapivot.analysis.finding.marking import Marker
from parapivot.analysis.judging.belonging import fault_of, fit_to_labels
from parapivot.analysis.judging.embedder import Embedder
from parapivot.analysis.judging.label_names import as_example, label_means
from parapivot.analysis.judging.language import faults_of_language, language_checker
from parapivot.analysis.sources.base import Scene, Source, Supplier
from parapivot.basics.records import WRITTEN, Route
from parapivot.models.onnx.encoder import default_model
from parapivot.store.analysis.findings import Finding, WrittenText, read_written
from parapivot.text.wording import plain_form

# Stored findings carry this. Raise it with any change to the checks.
_VERSION = 1
# In cosine: how near a text must be to its label, by how much nearer than to any other, and how far behind another
# it may be and still go to review.
_LEAST_LIKENESS, _LEAST_LEAD, _MOST_BEHIND = 0.5, 0.03, 0.05
_EXAMPLES_PER_NAME = 2


class WrittenExamples(Source):
    name = "written examples"
    pivot = WRITTEN
    keeps_meaning = False
    depends_on_fold = True
    places, weight = 3, 0.1

    def suppliers(self, scene: Scene) -> Mapping[Route, Supplier]:
        return {route: _Checks(scene, texts) for route, texts in read_written(scene.store, scene.corpus).items()}


class _Checks:
    """A text counts only for the utterance that its prompt showed, so no fold that tests that utterance sees it."""

    def __init__(self, scene: Scene, texts: Sequence[WrittenText]) -> None:
        self._scene, self._texts = scene, texts
        rows = hashlib.sha256(repr([each.row_id for each in texts]).encode()).hexdigest()
        self.digest = f"{_VERSION} {language_checker(scene.corpus.language)} {rows}"

    @cached_property
    def _faults(self) -> list[str | None]:
        utterances, language = self._scene.utterances, self._scene.corpus.language
        shown = (each.text for each in utterances if each.split == "train")
        foreign = faults_of_language([each.text for each in self._texts], language, shown)
        pairs = zip(self._texts, foreign, strict=True)
        return [fault_of(each.text, utterances[each.position].text, language) or other for each, other in pairs]

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        utterances, shown = self._scene.utterances, self._may_be_shown(train, forbidden)
        rows = [row for row, each in enumerate(self._texts) if each.position in shown and self._is_current(each)]
        texts, marker, found = [self._texts[row] for row in rows], Marker(utterances[at] for at in train), []
        anywhere = Marker(replace(utterances[at], labels=()) for at in train)
        for row, each, (score, doubt) in zip(rows, texts, self._weigh(texts, train), strict=True):
            entities, is_sure = marker.mark(each.text.strip(), utterances[each.position].labels)
            is_sure &= bool(entities) or not self._holds_a_value(each, anywhere)
            reason = self._faults[row] or doubt or (None if is_sure else "unmarked_entities")
            found.append(Finding(each.position, each.text_id, each.text, round(score, 4), reason, entities))
        return found

    def _holds_a_value(self, written: WrittenText, anywhere: Marker) -> bool:
        """Whether it has a value that other labels mark, and that its own example does not leave unmarked."""
        shown = self._scene.utterances[written.position].text.casefold()
        values = (written.text[each.start : each.end] for each in anywhere.mark(written.text, ())[0])
        return any(value.casefold() not in shown for value in values)

    def _is_current(self, written: WrittenText) -> bool:
        """A person may have given its utterance another label than the one that it was written for."""
        labels = self._scene.utterances[written.position].labels
        return written.brief.is_for(labels) if written.brief else bool(labels)

    def _may_be_shown(self, train: Sequence[int], forbidden: Collection[str]) -> set[int]:
        written_from = {each.position for each in self._texts}.intersection(train)
        return {at for at in written_from if plain_form(self._scene.utterances[at].text) not in forbidden}

    def _weigh(self, texts: Sequence[WrittenText], train: Sequence[int]) -> list[tuple[float, str | None]]:
        """Each text's likeness to its label, and the reason to doubt that it has that label."""
        scene, members = self._scene, defaultdict[frozenset[str], list[str]](list)
        model = scene.embedding_model or default_model(scene.corpus.language)
        if not (model and texts):
            return [(0.0, "doubtful")] * len(texts)
        for position in sorted(train):
            if labels := scene.utterances[position].labels:
                members[frozenset(labels)].append(scene.utterances[position].text)
        for key, examples in members.items():
            examples += filter(None, [as_example(label, scene.corpus.language) for label in key] * _EXAMPLES_PER_NAME)
        embedder, column = Embedder(scene.store, model, scene.on_progress), {key: at for at, key in enumerate(members)}
        own = np.array([column[frozenset(scene.utterances[each.position].labels)] for each in texts])
        vectors = embedder.embed_ids([each.text_id for each in texts])
        likeness, lead = fit_to_labels(vectors, own, label_means(embedder, list(members.values())))
        # Being unlike every other label is no merit.
        lead = np.minimum(lead, likeness)
        is_doubtful = (lead < _LEAST_LEAD) | (likeness < _LEAST_LIKENESS)
        doubts = np.where(lead < -_MOST_BEHIND, "nearer_other_label", np.where(is_doubtful, "doubtful", ""))
        return [(score, doubt or None) for score, doubt in zip(likeness.tolist(), doubts.tolist(), strict=True)]

    def tainted(self, texts: Sequence[str], train: Sequence[int], forbidden: Collection[str]) -> set[str]:
        shown = self._may_be_shown(train, forbidden)
        hidden = {each.text for each in self._texts if each.position not in shown}
        return hidden.intersection(texts) - {each.text for each in self._texts if each.position in shown}
