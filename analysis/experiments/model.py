"""A trained classifier as a file: NumPy arrays and a JSON header in a zip, with nothing pickled."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from parapivot.analysis.experiments.classifier import Classifier, FeatureRows
from parapivot.analysis.experiments.features import Features, ignoring, ngram_counter
from parapivot.analysis.experiments.task import Truth
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.files.formats.replacing import replacing
from parapivot.models.cache import model_identity
from parapivot.models.onnx.encoder import Encoder

_FORMAT = "parapivot model 1"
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

    @cached_property
    def _encoders(self) -> list[Encoder]:
        return [Encoder(model, as_trained=True) for model in self.features.models]

    def decide(self, texts: Sequence[str]) -> Truth:
        counters = [
            ngram_counter(kind, self.language, terms)
            for kind, terms in zip(self.features.ngrams, self.terms, strict=True)
        ]
        predictions = [np.zeros((0, len(self.labels)), bool)]
        for chunk in chunks(map(ignoring(self.ignored), texts), 10_000):
            inputs = FeatureRows.of(
                [each.transform(chunk) for each in counters], [each.encode(chunk) for each in self._encoders]
            )
            predictions.append(self.classifier.predict(inputs))
        return np.vstack(predictions)

    def predict(self, texts: Iterable[str]) -> list[str] | list[list[str]]:
        """Each text's label, or its list of labels if the model was trained on texts with several."""
        if isinstance(texts, str):
            raise InputError("Give a list of texts, as in predict([text]).")
        labels = self.label(list(texts))
        return labels if self.classifier.multilabel else [own[0] for own in labels]

    def label(self, texts: Sequence[str]) -> list[list[str]]:
        return [[self.labels[index] for index in np.flatnonzero(row)] for row in self.decide(texts)]

    def save(self, path: Path) -> None:
        header = {
            "format": _FORMAT,
            **{name: getattr(self, name) for name in ("labels", "language", "ignored", "terms")},
            "features": vars(self.features) | {"models": [encoder.model for encoder in self._encoders]},
            "identities": [model_identity(encoder.model) for encoder in self._encoders],
            "multilabel": self.classifier.multilabel,
        }
        arrays: dict[str, Any] = {name: getattr(self.classifier, name) for name in _WEIGHTS}
        arrays |= {f"idf{index}": idf for index, idf in enumerate(self.classifier.idf)}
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
                if header["format"] != _FORMAT:
                    raise InputError(f"{path} was written by a newer parapivot. Upgrade to use it.")
                idf = [arrays[name] for name in sorted(arrays.files) if name.startswith("idf")]
                ngram_weights, vector_weights, bias = (arrays[name] for name in _WEIGHTS)
            features = Features(**header["features"])
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{path} is not a model written by `parapivot train`.") from None
        if list(map(model_identity, features.models)) != header["identities"]:
            raise InputError(f"The embedding model that {path} was trained on has changed. Train it again.")
        columns = [np.arange(len(terms)) for terms in header["terms"]]
        classifier = Classifier(columns, idf, ngram_weights, vector_weights, bias, header["multilabel"])
        return cls(header["labels"], header["language"], header["ignored"], features, header["terms"], classifier)
