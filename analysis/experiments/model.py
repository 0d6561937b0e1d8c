"""A trained classifier as a file: NumPy arrays and a JSON header in a zip, with nothing pickled."""

import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from parapivot.analysis.experiments.classifier import SVM_SHARPNESS, Classifier, FeatureRows
from parapivot.analysis.experiments.confidence import Answers, KnownExamples, Points
from parapivot.analysis.experiments.features import Features, ignoring, ngram_counter
from parapivot.basics.arrays import Scores
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.files.formats.replacing import replacing
from parapivot.models.cache import model_identity
from parapivot.models.onnx.encoder import Encoder

# The first format has no threshold and no examples.
_FIRST_FORMAT, _FORMAT = "parapivot model 1", "parapivot model 2"
_SPARSE_PARTS = ("data", "indices", "indptr")
_WEIGHTS = ("ngram_weights", "vector_weights", "bias")


@dataclass(frozen=True)
class Model:
    """A classifier that `train` has fitted."""

    labels: list[str]
    language: str
    ignored: Sequence[str]
    features: Features
    terms: list[list[str]]
    classifier: Classifier
    # A text whose confidence is lower gets no label.
    threshold: float = 0.0

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return [Encoder(model, as_trained=True) for model in self.features.models]

    def predict(self, texts: Iterable[str], threshold: float | None = None) -> list[str | None] | list[list[str]]:
        """Each text's label, or None if the text is empty or the confidence is under the threshold.

        `threshold` replaces the model's own, and 0 turns it off. A model that was trained on texts with several labels
        gives a list for each text, which may be empty.
        """
        labels = self.names(self.answer(texts, threshold))
        return labels if self.classifier.multilabel else [own[0] if own else None for own in labels]

    def predict_proba(self, texts: Iterable[str]) -> Scores:
        """A row for each text, with the probability of each of `labels` if the text is in scope."""
        parts = (self.classifier.chances(inputs) for inputs, _ in self._inputs(_as_list(texts)))
        return np.vstack([np.zeros((0, len(self.labels))), *parts])

    def confidence(self, texts: Iterable[str]) -> Scores:
        """For each text, the figure from 0 to 1 that the threshold is compared with."""
        return self.answer(texts).confidence

    def answer(self, texts: Iterable[str], threshold: float | None = None) -> Answers:
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise InputError(f"The threshold must be a number from 0 to 1, not {threshold!r}.")
        texts = _as_list(texts)
        parts = [self.classifier.answer(inputs, points) for inputs, points in self._inputs(texts)]
        guesses = np.vstack([np.zeros((0, len(self.labels)), bool), *(each.guesses for each in parts)])
        confidence = np.concatenate([[], *(each.confidence for each in parts)])
        # Models of earlier releases, which have no examples, go on labelling every text.
        if self.classifier.examples:
            is_empty = np.array([not text.strip() for text in texts], bool)
            guesses[is_empty], confidence[is_empty] = False, 0
        return Answers(guesses, confidence, self.threshold if threshold is None else threshold)

    def names(self, answers: Answers) -> list[list[str]]:
        return [[self.labels[index] for index in np.flatnonzero(row)] for row in answers.given]

    def _inputs(self, texts: Sequence[str]) -> Iterator[tuple[FeatureRows, Points]]:
        counters = [
            ngram_counter(kind, self.language, terms)
            for kind, terms in zip(self.features.ngrams, self.terms, strict=True)
        ]
        for chunk in chunks(map(ignoring(self.ignored), texts), 10_000):
            inputs = FeatureRows.of(
                [each.transform(chunk) for each in counters], [each.encode(chunk) for each in self._encoders]
            )
            if self._encoders:
                yield inputs, inputs.points
                continue
            # An n-gram that training never saw has no column, but still takes the text away from the examples.
            sizes = np.array([len(set(ngrams)) or 1 for ngrams in map(counters[-1].build_analyzer(), chunk)])
            yield inputs, sparse.diags(sizes**-0.5) @ inputs.counts[-1]

    def save(self, path: Path) -> None:
        examples = self.classifier.examples
        header = {
            "format": _FORMAT if examples else _FIRST_FORMAT,
            **{name: getattr(self, name) for name in ("labels", "language", "ignored", "terms", "threshold")},
            "features": vars(self.features) | {"models": [encoder.model for encoder in self._encoders]},
            "identities": [model_identity(encoder.model) for encoder in self._encoders],
            "multilabel": self.classifier.multilabel,
        }
        arrays: dict[str, Any] = {name: getattr(self.classifier, name) for name in _WEIGHTS}
        arrays |= {f"idf{index}": idf for index, idf in enumerate(self.classifier.idf)}
        if examples:
            arrays |= _packed("points", examples.points) | _packed("members", examples.members)
        with replacing(path) as file:
            np.savez_compressed(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)

    @staticmethod
    def check_replaceable(path: Path) -> None:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if "header.npy" in archive.namelist():
                    return
        raise InputError(f"{path} exists and is not a model. Name another file.")

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.is_file():
            raise InputError(f"There is no model {path}. Make one with: parapivot train MODEL")
        try:
            with np.load(path, allow_pickle=False) as arrays:
                header = json.loads(arrays["header"].tobytes())
                if header["format"] not in (_FIRST_FORMAT, _FORMAT):
                    raise InputError(f"{path} was written by a newer parapivot. Upgrade to use it.")
                idf = [arrays[name] for name in sorted(arrays.files) if name.startswith("idf")]
                ngram_weights, vector_weights, bias = (arrays[name] for name in _WEIGHTS)
                examples = None
                if header["format"] != _FIRST_FORMAT:
                    examples = KnownExamples(_unpacked("points", arrays), _unpacked("members", arrays))
            features = Features(**header["features"])
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{path} is not a model written by `parapivot train`.") from None
        if list(map(model_identity, features.models)) != header["identities"]:
            raise InputError(f"The embedding model that {path} was trained on has changed. Train it again.")
        columns = [np.arange(len(terms)) for terms in header["terms"]]
        sharpness = SVM_SHARPNESS if features.name == "words" else 1
        classifier = Classifier(
            columns, idf, ngram_weights, vector_weights, bias, header["multilabel"], True, examples, sharpness
        )
        labels, language, ignored, terms = (header[name] for name in ("labels", "language", "ignored", "terms"))
        return cls(labels, language, ignored, features, terms, classifier, header.get("threshold", 0.0))


def _as_list(texts: Iterable[str]) -> list[str]:
    """A missing value, such as an empty cell of a DataFrame, is an empty text."""
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise InputError("Give a list of texts or one column, as in predict([text]).")
    return ["" if text is None or str(text == text) != "True" else str(text) for text in texts]


def _packed(name: str, matrix: Any) -> dict[str, Any]:
    if not sparse.issparse(matrix):
        return {name: matrix.astype(np.float16)}
    return {f"{name}_{part}": getattr(matrix, part) for part in (*_SPARSE_PARTS, "shape")}


def _unpacked(name: str, arrays: Any) -> Any:
    if name in arrays:
        return arrays[name].astype(np.float32)
    matrix = sparse.csr_matrix(tuple(arrays[f"{name}_{part}"] for part in _SPARSE_PARTS), arrays[f"{name}_shape"])
    matrix.check_format()
    return matrix
