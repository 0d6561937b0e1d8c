"""Translating many sentences on every core, and the weights that it takes."""

import json
import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from parapivot.analysis.phrases.rewriting.language_models import load_arpa
from parapivot.analysis.smt.decoder import FEATURES, Decoder, Derivation, Search, Translations
from parapivot.analysis.smt.source_text import Sentence, spans
from parapivot.analysis.smt.tables import Entry, plain
from parapivot.basics.chunks import chunks
from parapivot.basics.errors import InputError
from parapivot.basics.machine import usable_cores
from parapivot.basics.records import OnProgress
from parapivot.files.formats.decoding import read_text
from parapivot.files.formats.replacing import replacing

# For each of a table's scores, then for FEATURES.
_TABLE_WEIGHT, _OTHER_WEIGHTS = 0.2, (1.0, 0.0, -1.0, 0.5, 0.3)
_SMALLEST_SCORE = 1e-40
_SENTENCES_PER_JOB = 50


def default_weights(width: int) -> list[float]:
    return [*[_TABLE_WEIGHT] * width, *_OTHER_WEIGHTS]


def name_weights(weights: Sequence[float]) -> dict[str, Any]:
    return {"table": list(weights[: -len(FEATURES)]), **dict(zip(FEATURES, weights[-len(FEATURES) :], strict=True))}


def write_weights(path: Path, weights: Sequence[float]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(name_weights(weights), indent=2).encode())


def read_weights(path: Path, width: int) -> list[float]:
    try:
        named = json.loads(read_text(path))
        weights = [float(each) for each in (*named["table"], *(named[name] for name in FEATURES))]
    except (ValueError, KeyError, TypeError):
        weights = [math.nan]
    if not math.isfinite(sum(weights)):
        raise InputError(f"{path} does not hold weights as `smt tune` writes them: table, {', '.join(FEATURES)}.")
    if len(weights) != width + len(FEATURES):
        raise InputError(f"{path} has weights for {len(weights) - len(FEATURES)} scores, but the table has {width}.")
    return weights


class Translator:
    def __init__(self, entries: Iterable[Entry], model: Path, search: Search) -> None:
        self._table: dict[str, list[tuple[str, tuple[float, ...]]]] = {}
        for source, target, scores, _ in entries:
            logarithms = tuple([math.log(score or _SMALLEST_SCORE) for score in scores])
            self._table.setdefault(plain(source), []).append((target, logarithms))
        self._longest = max((phrase.count(" ") + 1 for phrase in self._table), default=1)
        self._model, self._search = (model.resolve(), model.stat().st_mtime_ns if model.is_file() else 0), search

    def translate(
        self,
        sentences: Sequence[Sentence],
        weights: Sequence[float],
        most: int = 1,
        on_progress: OnProgress = lambda *_: None,
    ) -> list[list[Derivation]]:
        parts = list(chunks(sentences, _SENTENCES_PER_JOB))
        jobs = (delayed(_run)(part, self._needed(part), self._model, weights, self._search, most) for part in parts)
        done: list[list[Derivation]] = []
        for results in Parallel(min(usable_cores(), len(parts)), return_as="generator", batch_size=1)(jobs):
            done += results
            on_progress("translating", len(done), len(sentences))
        return done

    def _needed(self, sentences: list[Sentence]) -> Translations:
        phrases = (phrase for sentence in sentences for _, _, phrase in spans(sentence, self._longest))
        return {phrase: self._table[phrase] for phrase in phrases if phrase in self._table}


@lru_cache(maxsize=1)
def _loaded(path: Path, _changed_at: int) -> Any:
    return load_arpa(path)


def _run(
    sentences: list[Sentence],
    table: Translations,
    model: tuple[Path, int],
    weights: Sequence[float],
    search: Search,
    most: int,
) -> list[list[Derivation]]:
    decoder = Decoder(table, _loaded(*model), weights, search)
    return [decoder.translate(sentence, most) for sentence in sentences]
