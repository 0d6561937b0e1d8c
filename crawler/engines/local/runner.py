"""Runs one converted model on sentences."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from parapivot.crawler.engines.base import Pair
from parapivot.crawler.engines.local.tokens import Tokens
from parapivot.crawler.models.devices import load_on_device
from parapivot.crawler.records import Candidates, Failure

LONGEST_INPUT_TOKENS = 500
# Bounds the attention caches, which are most of the memory beyond the weights.
_TOKENS_PER_BATCH = 3072
_CUT_OFF = Failure("cut off", "the model did not stop")
# Rules out a loop, and with it a text's own repetitions, so a plain translation is first tried without.
_AGAINST_LOOPS = {"no_repeat_ngram_size": 3}


def output_cap(input_tokens: int) -> int:
    """An output this long is a loop. English vocabularies need up to three tokens for one in other languages."""
    return min(3 * input_tokens + 10, 511)


class Runner:
    def __init__(self, folder: Path, device: str, replicas: int) -> None:
        import ctranslate2

        self._tokens = Tokens(folder)
        self._translator = load_on_device(partial(ctranslate2.Translator, str(folder)), self._try, device, replicas)

    def _try(self, translator: Any) -> None:
        [result] = translator.translate_batch(
            [self._tokens.trial()], beam_size=1, max_decoding_length=4, return_scores=True
        )
        if not math.isfinite(result.scores[0]):
            raise ValueError("its trial translation came out as no number")

    def check(self) -> None:
        """Translates one sentence, to prove a conversion."""
        self._try(self._translator)

    def translate(
        self, sentences: Sequence[str], pair: Pair, beam_size: int, results: int = 1
    ) -> dict[str, Candidates | Failure]:
        """Each sentence's best results."""
        inputs = {sentence: self._tokens.encode(sentence, pair) for sentence in sentences}
        outcomes: dict[str, Candidates | Failure] = {
            sentence: Failure("too long", f"a sentence of {len(tokens)} tokens")
            for sentence, tokens in inputs.items()
            if len(tokens) > LONGEST_INPUT_TOKENS
        }
        fitting = {sentence: tokens for sentence, tokens in inputs.items() if sentence not in outcomes}
        if results > 1:
            return outcomes | self._search(fitting, pair, beam_size, num_hypotheses=results, **_AGAINST_LOOPS)
        # By default the search ends once `beam_size` beams have, even if the best is still mid-sentence.
        outcomes |= self._search(fitting, pair, beam_size, patience=3 if beam_size > 1 else 1)
        looping = {sentence: inputs[sentence] for sentence, outcome in outcomes.items() if outcome is _CUT_OFF}
        return outcomes | self._search(looping, pair, max(beam_size, 4), repetition_penalty=1.3, **_AGAINST_LOOPS)

    def _search(
        self, inputs: dict[str, list[str]], pair: Pair, beam_size: int, **options: float
    ) -> dict[str, Candidates | Failure]:
        # Longest first, so that the batch left part-empty is the one with the fewest decoding steps.
        by_length = sorted(inputs, key=lambda sentence: (-len(inputs[sentence]), sentence))
        prompt_length, prefix = len(self._tokens.source_prefix(pair)), self._tokens.target_prefix(pair)
        pending: list[tuple[str, int, Any]] = []
        for batch in _batches(by_length, inputs, _TOKENS_PER_BATCH // beam_size):
            caps = [output_cap(len(inputs[sentence]) - prompt_length) for sentence in batch]
            results = self._translator.translate_batch(
                [inputs[sentence] for sentence in batch],
                target_prefix=[prefix] * len(batch) if prefix else None,
                beam_size=beam_size,
                max_input_length=0,
                max_decoding_length=max(caps),
                min_decoding_length=0,
                asynchronous=True,
                **options,
            )
            pending += zip(batch, caps, results, strict=True)
        outcomes: dict[str, Candidates | Failure] = {}
        for sentence, cap, result in pending:
            # Each sentence is held to its own cap, so its neighbours in the batch decide nothing.
            ended = [
                self._tokens.decode(output[len(prefix) :]) for output in result.result().hypotheses if len(output) < cap
            ]
            outcomes[sentence] = Candidates(tuple(ended)) if ended else _CUT_OFF
        return outcomes


def _batches(by_length: list[str], inputs: dict[str, list[str]], most_tokens: int) -> Iterator[list[str]]:
    batch: list[str] = []
    for sentence in by_length:
        if batch and (len(batch) + 1) * len(inputs[batch[0]]) > most_tokens:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch
