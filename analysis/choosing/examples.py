"""A chosen paraphrase as a training example, with its source's labels and with entities of its own."""

from collections.abc import Iterable
from functools import cached_property

from parapivot.analysis.checks.entities import find_entities
from parapivot.analysis.finding.marking import Marker
from parapivot.analysis.judging import Judged
from parapivot.crawler.records import FOUND_ROUTE, Utterance


class Examples:
    def __init__(self, judged: Judged, train: Iterable[int]) -> None:
        self._data, self._accepted, self._train = judged.data, judged.accepted, train

    @cached_property
    def _marker(self) -> Marker:
        return Marker(self._data.utterances[position] for position in self._train)

    def of(self, row: int, text: str) -> Utterance:
        data, text = self._data, text.strip()
        source = data.utterances[data.utterance[row]]
        entities = self._accepted.get(row)
        if entities is None and data.routes[data.route[row]] != FOUND_ROUTE:
            entities = find_entities(source, text) or ()
        if entities is None:
            entities, _ = self._marker.mark(text, source.labels)
        return Utterance(text, source.labels, entities, source.group)
