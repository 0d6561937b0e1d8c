"""Where a text names a person, by a BERT that was trained on lower-case text, as chat messages often are."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from parapivot.basics.chunks import chunks
from parapivot.models.cache import ensure_converted
from parapivot.models.onnx.runtime import OnnxModel

MODEL = "dslim/bert-base-NER-uncased"
_RUNTIME = "onnx-int8-names-1"
_LONGEST_WINDOW = 126


class NameTagger(OnnxModel):
    advice = "It finds names in logs, which are not searched without it. Check the connection."

    def build(self, source: Path, target: Path) -> bytes:
        from huggingface_hub import hf_hub_download
        from tokenizers import BertWordPieceTokenizer

        from parapivot.models.onnx.names_graph import build_name_tagger

        # This model is published with a vocabulary, and no tokenizer.json.
        BertWordPieceTokenizer(hf_hub_download(self.model, "vocab.txt")).save(str(target / "tokenizer.json"))
        return build_name_tagger(source)

    def fetch(self) -> Path:
        def convert(source: Path, target: Path) -> None:
            target.mkdir()
            (target / "model.onnx").write_bytes(self.build(source, target))

        return ensure_converted(self.model, _RUNTIME, convert, self.advice)

    def words(self, texts: Sequence[str]) -> list[list[tuple[int, int, float]]]:
        """For each word of each text: its start, its end, and the chance that it is part of a person's name."""
        encodings = self.tokenizer.encode_batch(list(texts))
        windows = [
            [each.ids[0], *window, each.ids[-1]]
            for each in encodings
            for window in chunks(each.ids[1:-1], _LONGEST_WINDOW)
        ]
        # The graph pads its output to one width, so that windows of every length fit in one array.
        rows = self.run_by_length(windows).tolist() if windows else []
        chances = (each for row, window in zip(rows, windows, strict=True) for each in row[1 : len(window) - 1])
        return [_by_word(each, [next(chances) for _ in each.ids[1:-1]]) for each in encodings]


def _by_word(encoding: Any, chances: Sequence[float]) -> list[tuple[int, int, float]]:
    """The model learnt to tag a word's first token."""
    words: dict[int, tuple[int, int, float]] = {}
    for word, (start, end), chance in zip(encoding.word_ids[1:-1], encoding.offsets[1:-1], chances, strict=True):
        start, _, chance = words.get(word, (start, end, chance))
        words[word] = start, end, chance
    return list(words.values())
