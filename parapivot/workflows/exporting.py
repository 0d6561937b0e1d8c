"""Writing the training file."""

from pathlib import Path

from parapivot.analysis import exporting
from parapivot.analysis.exporting import ExportReport
from parapivot.analysis.targets import check_export_target
from parapivot.crawler.errors import InputError
from parapivot.crawler.exporting import Inputs, is_folder
from parapivot.crawler.formats.registry import format_of
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset, warn_if_unfinished
from parapivot.workflows.importing import catch_up_with_files
from parapivot.workflows.options import Choosing, Judging, Subset, Writing


def export(
    context: Context, path: Path, subset: Subset, judging: Judging, choosing: Choosing, writing: Writing
) -> ExportReport:
    if not is_folder(path):
        format_of(path)
    if is_folder(path) and writing.flat:
        raise InputError("--flat writes one file. Name it, as in train.jsonl.")
    corpus = context.corpus(subset.corpus)
    catch_up_with_files(context, corpus, path)
    inputs = Inputs.of(context.store, corpus, writing.with_test)
    check_export_target(inputs, path, writing.force, writing.flat)
    data = open_dataset(context, subset, needs_paraphrases=False, how=judging)
    warn_if_unfinished(data)
    judged = judge_dataset(context, data, judging)
    selection = exporting.choose_for_export(judged, choosing)
    report = exporting.export(judged, selection, path, choosing.per_utterance, **vars(writing))
    if inputs.overwritten_by(path, writing.flat):
        catch_up_with_files(context, corpus, path, is_quiet=True)
    return report
