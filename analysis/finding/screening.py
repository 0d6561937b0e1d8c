"""Which stored texts hold personal data. The model is slow, so each answer is kept among the store's vectors."""

from collections.abc import Mapping

from parapivot.analysis.finding.personal import personal_spans
from parapivot.basics.chunks import chunks
from parapivot.basics.records import OnProgress
from parapivot.store.analysis.embeddings import read_vectors, save_vectors
from parapivot.store.database import Store

_PER_COMMIT = 1024
# Raise it, and the package's own, with any change to what counts as personal data.
_VERSION = 2


class Screen:
    def __init__(self, store: Store, language: str, on_progress: OnProgress) -> None:
        self._store, self._language, self._on_progress = store, language, on_progress
        self._identity = f"personal data {_VERSION} {language}"

    def personal_among(self, texts: Mapping[int, str]) -> set[int]:
        """Takes texts by their ids, and gives ids."""
        answers = read_vectors(self._store, self._identity, sorted(texts))
        unread = [key for key in texts if key not in answers]
        for index, keys in enumerate(chunks(unread, _PER_COMMIT)):
            self._on_progress("looking for personal data", index * _PER_COMMIT, len(unread))
            spans = personal_spans([texts[key] for key in keys], self._language)
            new = {key: bytes([bool(own)]) for key, own in zip(keys, spans, strict=True)}
            save_vectors(self._store, self._identity, new)
            answers |= new
        return {key for key, answer in answers.items() if any(answer)}
