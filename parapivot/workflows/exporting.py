"""Writing the training file."""

from pathlib import Path

from parapivot.analysis import exporting
from parapivot.analysis.exporting import ExportReport
from parapivot.analysis.targets import check_target
from parapivot.crawler.formats.registry import format_of
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset, warn_if_unfinished
from parapivot.workflows.options import Choosing, Judging, Subset


def export(
    context: Context, path: Path, subset: Subset, judging: Judging, choosing: Choosing, with_test: bool, force: bool
) -> ExportReport:
    format_of(path)
    data = open_dataset(context, subset, needs_paraphrases=False, how=judging)
    check_target(context.store, path, force)
    warn_if_unfinished(data)
    judged = judge_dataset(context, data, judging)
    selection = exporting.choose_for_export(judged, choosing)
    return exporting.export(judged, selection, path, choosing.per_utterance, with_test, force)
