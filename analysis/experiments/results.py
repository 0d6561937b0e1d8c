"""An experiment's result, its verdict, and keeping both in the store."""

from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, Literal

from sqlalchemy import select

from analysis.bootstrap import RESAMPLES
from analysis.checks.pair import VERSION
from analysis.dataset import Dataset
from analysis.experiments.scoring import Row
from analysis.experiments.task import Task, fingerprint
from crawler.store.schema import experiments

Outcome = Literal["helps", "hurts", "cannot tell"]


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    outcome: Outcome
    verdict: str
    # The row that the verdict is about.
    tested: str
    method: str
    settings: dict[str, Any]
    notes: list[str]
    curves: list[Row] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)

    def row(self, condition: str) -> Row:
        return next(row for row in self.rows if row["condition"] == condition)


def judge_gain(row: Row) -> tuple[Outcome, str]:
    gain, low, high = (100 * row[key] for key in ("gain", "gain_low", "gain_high"))
    figures = f"{gain:+.1f} points of macro F1 (95% interval {low:+.1f} to {high:+.1f}) with {row['classifier']}"
    if low > 0:
        return "helps", f"Paraphrases help: {figures}."
    if high < 0:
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
    with data.store.writing() as connection:
        connection.execute(
            experiments.insert().values(
                corpus_id=data.corpus.id,
                finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
                fingerprint=fingerprint(data),
                verdict=result.verdict,
                settings=result.settings,
                result={key: value for key, value in asdict(result).items() if key not in ("settings", "verdict")},
            )
        )


def latest_result(data: Dataset) -> Result | None:
    """The newest experiment on exactly these utterances and paraphrases."""
    query = select(experiments).filter_by(corpus_id=data.corpus.id, fingerprint=fingerprint(data))
    with data.store.reading() as connection:
        row = connection.execute(query.order_by(experiments.c.id.desc()).limit(1)).first()
    return None if row is None else Result(**row.result, settings=row.settings, verdict=row.verdict)
