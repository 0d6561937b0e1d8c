"""Writing the report."""

from dataclasses import dataclass
from pathlib import Path

from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.results import Result, latest_result
from parapivot.analysis.exporting import choose_for_export, exports_weights
from parapivot.analysis.report.page import Report
from parapivot.analysis.targets import Outputs, check_target
from parapivot.crawler.errors import InputError
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset
from parapivot.workflows.experimenting import try_default_experiment
from parapivot.workflows.options import Choosing, Judging, Subset


@dataclass(frozen=True)
class Reported:
    path: Path
    verdict: str
    experiment: Result | None

    @classmethod
    def of(cls, path: Path, result: Result | str) -> "Reported":
        if isinstance(result, str):
            return cls(path, f"No experiment was run. {result}", None)
        return cls(path, result.verdict, result)


def report(
    context: Context,
    path: Path,
    subset: Subset,
    judging: Judging,
    choosing: Choosing,
    plots: Path | None,
    plot_format: str,
    force: bool,
    seed: int,
) -> Reported:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. Name it {path.stem}.html.")
    data = open_dataset(context, subset, how=judging)
    check_target(context.store, path)
    Outputs(context.store, force).check(path)
    judged = judge_dataset(context, data, judging)
    as_exported = Expansion("checked", exports_weights(data), choosing=choosing)
    result = latest_result(data) or try_default_experiment(context, judged, judging, as_exported, seed)
    Report(judged, choose_for_export(judged, choosing), result, seed).write(path, plots, plot_format, force)
    return Reported.of(path, result)
