"""What the judge measures in a pair of English texts."""

import math
import re
from collections.abc import Sequence

import numpy as np

from parapivot.basics.arrays import Scores
from parapivot.models.onnx import entailment, language_model
from parapivot.models.onnx.encoder import ENGLISH, Encoder
from parapivot.text.wording import words

TextPair = tuple[str, str]
# Raise it with any change here, and fit the judge again.
VERSION = 1
# Its markers are read as plain text, as a user's must be.
_PROMPT = '<|im_start|>user\nParaphrase: "{}"<|im_end|>\n<|im_start|>assistant\n"'
# In words. The fit saw few longer texts, so their length excuses no more surprise.
_LONGEST_FITTED = 30
_AFTER_NOON = re.compile(r"\b(1[3-9]|2[0-3])(:[0-5]\d)\b")
_QUESTION = re.compile(r"(?:Wh(?:at|en|ere|y|o|ich)|How|Is|Are|Can|Could|Would|Will|Do|Does|Did|Should)\b")


def _as_a_sentence(text: str) -> str:
    """The models would hold a missing capital or full stop against a text, and cannot read a 24-hour clock."""
    text = re.sub(r"\bi\b", "I", " ".join(text.split()))
    text = _AFTER_NOON.sub(lambda time: f"{int(time[1]) - 12}{time[2].removesuffix(':00')} pm", text)
    text = text[:1].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else text + ("?" if _QUESTION.match(text) else ".")


def _compare_words(source: str, paraphrase: str) -> tuple[float, ...]:
    before, after = words(source) or [source], words(paraphrase) or [paraphrase]
    was, now = set(before), set(after)
    return (
        len(now - was) / len(now),
        len(was - now) / len(was),
        math.log(len(after) / len(before)),
        math.log(min(len(before), _LONGEST_FITTED)),
    )


class Signals:
    def __init__(self) -> None:
        self.models = (
            Encoder(ENGLISH),
            entailment.Entailment(entailment.MODEL),
            language_model.LanguageModel(language_model.MODEL),
        )
        for model in self.models:
            model.fetch()

    def measure(self, pairs: Sequence[TextPair]) -> dict[str, Scores]:
        """For each source and paraphrase. It is quickest if a source's paraphrases stand together."""
        encoder, classifier, reader = self.models
        tidy = [(_as_a_sentence(source), _as_a_sentence(paraphrase)) for source, paraphrase in pairs]
        vectors = encoder.encode([text for pair in pairs for text in pair])
        forward, back = np.split(np.exp(classifier.classify([*tidy, *((b, a) for a, b in tidy)])), 2)
        tokens = reader.log_probabilities([(_PROMPT.format(source), f'{paraphrase}"') for source, paraphrase in tidy])
        wording = np.array([_compare_words(*pair) for pair in pairs]).T
        signals = {
            "cosine": np.einsum("ij,ij->i", vectors[::2], vectors[1::2]),
            "follows_from_source": forward[:, entailment.ENTAILS],
            "implies_source": back[:, entailment.ENTAILS],
            "contradicts": np.maximum(forward, back)[:, entailment.CONTRADICTS],
            "fluency": [each.mean() for each in tokens],
            "oddest_token": [each.min() for each in tokens],
            "log_surprise": [math.log1p(-each.sum()) for each in tokens],
            **dict(zip(("new_words", "lost_words", "log_growth", "log_length"), wording, strict=True)),
        }
        return {name: np.asarray(values, np.float64) for name, values in signals.items()}
