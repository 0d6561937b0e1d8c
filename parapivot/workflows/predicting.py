"""Labelling texts with a saved classifier."""

from collections.abc import Sequence
from pathlib import Path

from parapivot.analysis.experiments.model import Model
from parapivot.basics.records import Row
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.workflows.importing import log_skipped, read_options
from parapivot.workflows.options import TextSource


def predict(model: Path, texts: Sequence[str], file: Path | None, source: TextSource) -> list[Row]:
    loaded, texts = Model.load(model), list(texts)
    if file:
        reading = read_file(
            file, ReadOptions(label_column="", split="test", skip_generated=False, **read_options(source))
        )
        texts += [each.text for each in reading.utterances]
        log_skipped(reading.skipped)
    return [{"labels": labels, "text": text} for text, labels in zip(texts, loaded.label(texts), strict=True)]
