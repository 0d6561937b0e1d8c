"""What was added, whether to train on it, and what to do next. `run` ends with this, and the report starts with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from parapivot.analysis.experiments.results import Result
from parapivot.analysis.experiments.verdict import overall_answer
from parapivot.analysis.report.rows import ListedRow
from parapivot.basics.records import Row
from parapivot.text.amounts import plural


class NextStep(NamedTuple):
    text: str
    command: str = ""


@dataclass(frozen=True)
class Overview:
    originals: int
    candidates: int
    # The added rows by their source's name, and how many originals have none.
    sources: Counter[str]
    bare: int
    samples: list[ListedRow]
    # The experiment, or why there is none.
    result: Result | str
    # The audit's top findings, each in a sentence.
    findings: list[str]
    # The most useful comes first.
    steps: Sequence[NextStep] = ()
    # The texts that stay out of the export until a person accepts them.
    waiting: int = 0

    @property
    def what_waits(self) -> str:
        if not self.waiting:
            return ""
        return f"{plural(self.waiting, 'doubtful row')} {'waits' if self.waiting == 1 else 'wait'} for your review."

    @property
    def added(self) -> int:
        return self.sources.total()

    @property
    def advice(self) -> list[Row]:
        return self.result.advice if isinstance(self.result, Result) and self.added else []

    @property
    def answer(self) -> str:
        """Answers "Should I train on it?"."""
        if not self.added:
            return "It makes no difference, since nothing was added."
        if isinstance(self.result, str):
            return f"No experiment was run. {self.result}"
        return overall_answer(self.result.advice)
