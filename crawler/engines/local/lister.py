"""Has one converted chat model write numbered lists."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from parapivot.crawler.engines.lists import as_list, list_items
from parapivot.crawler.engines.local.call import ModelCall
from parapivot.models.devices import load_on_device

SAMPLING = {"sampling_temperature": 0.8, "sampling_topk": 40}
# For progress: roughly the share of a job that goes on reading its prompt.
_READING_SHARE = 0.15


class Job(NamedTuple):
    # The rest of the request, the list so far, how many more items it needs, and a text that is like them.
    subject: str
    known: Sequence[str]
    missing: int
    text: str


class Lister:
    def __init__(self, folder: Path, device: str, replicas: int) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        facts = json.loads((folder / "parapivot.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._before, self._after, self._ends = (
            self._tokens(facts["before"]),
            self._tokens(facts["after"]),
            facts["ends"],
        )
        # From here on a control token's name is only text, so that no utterance can end its own turn.
        self._tokenizer.encode_special_tokens = True
        self._generator = load_on_device(partial(ctranslate2.Generator, str(folder)), self._try, device, replicas)

    def _tokens(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)

    def _try(self, generator: Any) -> None:
        [result] = generator.score_batch([[*self._before, *self._tokens("Hello."), *self._after]])
        if not math.isfinite(sum(result.log_probs)):
            raise ValueError("its trial came out as no number")

    def check(self) -> None:
        self._try(self._generator)

    def go_on(
        self, request: str, jobs: Sequence[Job], lists: dict[int, list[str]], call: ModelCall, is_sampled: bool = False
    ) -> None:
        """Adds each job's new items to `lists` as it ends. Writing its next number keeps the model from chatting."""
        openings = [f'{len(job.known) + 1}. "' for job in jobs]
        prompts = [
            [
                *self._tokens(job.subject),
                *self._after,
                *self._tokens(as_list(job.known) + opening),
            ]
            for job, opening in zip(jobs, openings, strict=True)
        ]
        usual = [len(self._tokens(job.text)) for job in jobs]
        caps = [2 * length + 20 for length in usual]
        written, lines, lengths = [list[int]() for _ in jobs], [0] * len(jobs), [0] * len(jobs)

        def finish(row: int) -> None:
            answer = openings[row] + self._tokenizer.decode(written[row])
            lists[row] = list_items(answer.rpartition("\n")[0] if lengths[row] > caps[row] else answer, jobs[row].text)

        def share_done(row: int) -> float:
            """Every token counts, since a batch takes many seconds to end its first items."""
            if row in lists or not written[row]:
                return float(row in lists)
            items = lines[row] + min(lengths[row] / (usual[row] + 5), 1)
            return _READING_SHARE + (1 - _READING_SHARE) * min(items / jobs[row].missing, 1)

        def is_done(step: Any) -> bool:
            """A job ends with its last item, or with an item that does not end."""
            row = step.batch_id
            written[row] += [step.token_id] * (step.token not in self._ends)
            ends_line = "\n" in self._tokenizer.decode([step.token_id]) and lengths[row] > 0
            lines[row], lengths[row] = lines[row] + ends_line, 0 if ends_line else lengths[row] + 1
            if step.is_last or lines[row] == jobs[row].missing or lengths[row] > caps[row]:
                finish(row)
            call.share_done = sum(map(share_done, range(len(jobs)))) / len(jobs)
            return call.is_stopped or row in lists

        self._generator.generate_batch(
            prompts,
            # The model reads what every prompt starts with once, and keeps its state.
            static_prompt=[*self._before, *self._tokens(request)],
            max_length=max(
                len(prompt) + cap * job.missing for prompt, cap, job in zip(prompts, caps, jobs, strict=True)
            ),
            end_token=self._ends,
            include_prompt_in_result=False,
            callback=is_done,
            **(SAMPLING if is_sampled else {}),
        )
        if not call.is_stopped:
            for row in set(range(len(jobs))) - set(lists):
                finish(row)
