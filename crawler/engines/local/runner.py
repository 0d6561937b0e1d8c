"""Runs one converted model on sentences."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from parapivot.basics.records import Candidates, Failure
from parapivot.crawler.engines.base import Pair
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.crawler.engines.local.tokens import Tokens
from parapivot.models.devices import load_on_device

# By sentence.
SentenceTokens = dict[str, list[str]]
Results = dict[str, Candidates | Failure]

LONGEST_INPUT_TOKENS = 500
# Bounds the attention caches, which are most of the memory beyond the weights.
_TOKENS_PER_BATCH = 3072
_CUT_OFF = Failure("cut off", "the model did not stop")
# Rules out a loop, and with it a text's own repetitions, so a plain translation is first tried without.
_AGAINST_LOOPS: dict[str, Any] = {"no_repeat_ngram_size": 3}


def output_cap(input_tokens: int) -> int:
    """An output this long is a loop. English vocabularies need up to three tokens for one in other languages."""
    return min(3 * input_tokens + 10, 511)


class Runner:
    def __init__(self, folder: Path, device: str, replicas: int) -> None:
        import ctranslate2

        self._tokens, self._replicas = Tokens(folder), replicas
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
        self,
        sentences: Sequence[str],
        pair: Pair,
        results: Results,
        call: ModelCall,
        share: float,
        beam_size: int,
        count: int = 1,
    ) -> None:
        """Adds each sentence's `count` best translations to `results` as they come. That is a `share` of the call."""
        inputs = {sentence: self._tokens.encode(sentence, pair) for sentence in sentences}
        for sentence in [each for each, tokens in inputs.items() if len(tokens) > LONGEST_INPUT_TOKENS]:
            results[sentence] = Failure("too long", f"a sentence of {len(inputs.pop(sentence))} tokens")

        def advance(done: float) -> None:
            call.share_done += share * done / len(inputs)

        search = partial(self._search, pair=pair, results=results, call=call, advance=advance)
        if count > 1:
            looping = search(inputs, beam_size, num_hypotheses=count, **_AGAINST_LOOPS)
        else:
            # By default the search ends once `beam_size` beams have, even if the best is still mid-sentence.
            looping = search(inputs, beam_size, patience=3 if beam_size > 1 else 1)
            looping = search(
                looping, max(beam_size, 4), advance=lambda _: None, repetition_penalty=1.3, **_AGAINST_LOOPS
            )
        results |= dict.fromkeys(looping, _CUT_OFF)

    def _search(
        self,
        inputs: SentenceTokens,
        beam_size: int,
        pair: Pair,
        results: Results,
        call: ModelCall,
        advance: Callable[[float], None],
        **options: float,
    ) -> SentenceTokens:
        """Returns those that did not end."""
        # Longest first, so that the batch left part-empty is the one with the fewest decoding steps.
        by_length = sorted(inputs, key=lambda sentence: (-len(inputs[sentence]), sentence))
        prompt_length, prefix = len(self._tokens.source_prefix(pair)), self._tokens.target_prefix(pair)
        looping: SentenceTokens = {}
        pending: deque[Iterable[tuple[str, int, Any]]] = deque()

        def collect() -> None:
            for sentence, cap, result in pending.popleft():
                # Each sentence is held to its own cap, so its neighbours in the batch decide nothing.
                outputs = [output for output in result.result().hypotheses if len(output) < cap]
                # A search that was stopped has cut its outputs short.
                if call.is_stopped:
                    return
                if outputs:
                    results[sentence] = Candidates(tuple(self._tokens.decode(each[len(prefix) :]) for each in outputs))
                else:
                    looping[sentence] = inputs[sentence]
                advance(beam_size > 1)

        for batch in _batches(by_length, inputs, _TOKENS_PER_BATCH // beam_size):
            if call.is_stopped:
                break
            caps = [output_cap(len(inputs[sentence]) - prompt_length) for sentence in batch]
            searches = self._translator.translate_batch(
                [inputs[sentence] for sentence in batch],
                target_prefix=[prefix] * len(batch) if prefix else None,
                beam_size=beam_size,
                max_input_length=0,
                max_decoding_length=max(caps),
                min_decoding_length=0,
                asynchronous=True,
                callback=partial(_is_done, caps, call, advance) if beam_size == 1 else None,
                **options,
            )
            pending.append(zip(batch, caps, searches, strict=True))
            # No more wait than can be worked on, so that little is left to do after a stop.
            if len(pending) >= self._replicas:
                collect()
        while pending:
            collect()
        return looping


def _is_done(caps: Sequence[int], call: ModelCall, advance: Callable[[float], None], step: Any) -> bool:
    """Called with each token of a greedy search. A sentence that loops leaves its batch at its own cap."""
    cap, length = caps[step.batch_id], step.step + 1
    usual = cap // 3
    is_done = call.is_stopped or length >= cap
    advance((max(0, usual - length + 1) if is_done or step.is_last else length <= usual) / usual)
    return bool(is_done)


def _batches(by_length: list[str], inputs: SentenceTokens, most_tokens: int) -> Iterator[list[str]]:
    batch: list[str] = []
    for sentence in by_length:
        if batch and (len(batch) + 1) * len(inputs[batch[0]]) > most_tokens:
            yield batch
            batch = []
        batch.append(sentence)
    if batch:
        yield batch
