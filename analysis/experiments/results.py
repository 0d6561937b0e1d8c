"""An experiment's result, its verdict, and keeping both in the store."""

from dataclasses import asdict, dataclass, field, fields
from importlib.metadata import version
from typing import Any, Literal

from parapivot.analysis.experiments.task import Scope, Task
from parapivot.analysis.experiments.verdict import answers_too_much, describe_gain
from parapivot.analysis.judging.rules.pair import VERSION
from parapivot.analysis.statistics.bootstrap import RESAMPLES
from parapivot.basics.records import Row
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.experiments import read_experiments, save_experiment

Conclusion = Literal["helps", "hurts", "cannot tell"]


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    outcome: Conclusion
    verdict: str
    # The row that the verdict is about.
    tested: str
    method: str
    settings: dict[str, Any]
    notes: list[str]
    curves: list[Row] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    # For each kind of model: what to do, why, and the best recipe with the command that exports it.
    advice: list[Row] = field(default_factory=list)

    def is_about(self, export: Row, seed: int) -> bool:
        """Whether it tested the whole of that export, and not a sample, some labels or a threshold set by hand."""
        settings = self.settings
        is_whole = all(settings.get(each.name) in (None, []) or settings[each.name] is False for each in fields(Scope))
        return (
            settings.get("export") == export
            and settings["seed"] == seed
            and is_whole
            and not settings["design"]["shots"]
        )

    def row(self, condition: str) -> Row:
        return next(row for row in self.rows if row["condition"] == condition)


def judge_gain(row: Row) -> tuple[Conclusion, str]:
    figures = f"macro F1 changes by {describe_gain(row)} with {row['classifier']}"
    if answers_too_much(row):
        return "hurts", f"Paraphrases hurt: more out-of-scope messages get an answer, and {figures}."
    if row["gain_low"] > 0:
        return "helps", f"Paraphrases help: {figures}."
    if row["gain_high"] < 0:
        return "hurts", f"Paraphrases hurt: {figures}."
    return "cannot tell", f"This much data cannot tell whether paraphrases help: {figures}."


def describe_settings(task: Task, seed: int, **more: Any) -> dict[str, Any]:
    return {
        **more,
        "seed": seed,
        "resamples": RESAMPLES,
        "train_utterances": len(task.train),
        "test_utterances": len(task.test),
        "paraphrases": len(task.data),
        "routes": list(map(str, task.data.routes)),
        **{name: list(value) if isinstance(value, tuple) else value for name, value in asdict(task.scope).items()},
        "versions": {name: version(name) for name in ("parapivot", "scikit-learn", "numpy")} | {"checks": VERSION},
    }


def save_result(data: Dataset, result: Result) -> None:
    save_experiment(data, asdict(result))


def saved_results(data: Dataset) -> list[Result]:
    """The experiments on exactly these utterances, paraphrases and decisions, the newest first."""
    return [Result(**each) for each in read_experiments(data)]
