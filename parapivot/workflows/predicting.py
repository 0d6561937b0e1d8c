"""Labelling texts with a saved classifier."""

from collections.abc import Sequence
from pathlib import Path

from parapivot.analysis.experiments.model import Model
from parapivot.basics.records import Row
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.workflows.importing import log_skipped, read_options
from parapivot.workflows.options import TextSource


def predict(
    model: Path, texts: Sequence[str], file: Path | None, source: TextSource, threshold: float | None = None
) -> tuple[list[Row], float]:
    """A row for each text, and the threshold that was used."""
    loaded, texts = Model.load(model), list(texts)
    if file:
        reading = read_file(
            file, ReadOptions(label_column="", split="test", skip_generated=False, **read_options(source))
        )
        texts += [each.text for each in reading.utterances]
        log_skipped(reading.skipped)
    answers = loaded.answer(texts, threshold)
    rows = zip(loaded.names(answers), answers.confidence.tolist(), texts, strict=True)
    return [{"labels": labels, "confidence": sure, "text": text} for labels, sure, text in rows], answers.threshold
