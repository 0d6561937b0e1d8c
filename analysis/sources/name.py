"""A label's name, such as `card_arrival`, as one more example of it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from parapivot.analysis.finding.marking import Marker
from parapivot.analysis.judging.embedder import Embedder
from parapivot.analysis.judging.label_names import as_example, label_means
from parapivot.analysis.sources.base import Scene, Source, Supplier
from parapivot.basics.records import NAME, NAME_ROUTE, Route
from parapivot.models.onnx.encoder import default_model
from parapivot.store.analysis.findings import Finding
from parapivot.store.texts import intern_in_bulk
from parapivot.text.wording import plain_form

# A name's cosine with the mean of its label's examples must reach the first figure, and no other label's may pass
# that by the second. Names that a model would misplace teach it most, and giving only the others teaches it nothing.
_LEAST_LIKENESS, _MOST_BEHIND = 0.3, 0.15


class LabelNames(Source):
    name = "labels' names"
    pivot = NAME
    keeps_meaning = False
    depends_on_fold = teaches_names = True
    places, weight = 1, 1.0

    def suppliers(self, scene: Scene) -> Mapping[Route, Supplier]:
        model = scene.embedding_model or default_model(scene.corpus.language)
        return {NAME_ROUTE: _Names(scene, model)} if model else {}


class _Names:
    def __init__(self, scene: Scene, model: str) -> None:
        self._scene, self._model, self._out_of_scope = scene, model, scene.out_of_scope()
        self.digest = f"1 {sorted(self._out_of_scope)}"

    def find(self, train: Sequence[int], forbidden: Collection[str]) -> list[Finding]:
        scene, members = self._scene, defaultdict[str, list[int]](list)
        for position in sorted(train):
            if len(labels := scene.utterances[position].labels) == 1 and labels[0] not in self._out_of_scope:
                members[labels[0]].append(position)
        names = {label: text for label in members if (text := as_example(label, scene.corpus.language))}
        if len(members) < 2 or not names:
            return []
        embedder = Embedder(scene.store, self._model, scene.on_progress)
        means = label_means(embedder, [[scene.utterances[at].text for at in own] for own in members.values()])
        likeness, columns = embedder.embed(list(names.values())) @ means.T, {key: at for at, key in enumerate(members)}
        ids, marker = intern_in_bulk(scene.store, names.values()), Marker(scene.utterances[at] for at in train)
        found = []
        for (label, text), cosines in zip(names.items(), likeness, strict=True):
            own = float(cosines[columns[label]])
            # An entity's value in a name could not be marked with certainty.
            is_fit = own >= max(cosines.max() - _MOST_BEHIND, _LEAST_LIKENESS) and not marker.mark(text, [label])[0]
            sound = [at for at in members[label] if not scene.utterances[at].is_held]
            if is_fit and sound and plain_form(text) not in forbidden:
                anchor = min(sound, key=lambda at: (len(scene.utterances[at].entities), scene.utterances[at].text))
                found.append(Finding(anchor, ids[text], text, round(own, 4), None))
        return found

    def tainted(self, texts: Sequence[str], train: Sequence[int], forbidden: Collection[str]) -> set[str]:
        return set()
