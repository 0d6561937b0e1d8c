"""Writing the training file."""

from parapivot.about import only
from parapivot.analysis import exporting
from parapivot.analysis.exporting import ExportReport
from parapivot.analysis.targets import check_export_target
from parapivot.crawler.errors import InputError
from parapivot.crawler.exporting import Inputs, is_folder
from parapivot.crawler.formats.registry import format_of
from parapivot.workflows.command_options import ExportOptions
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import judge_dataset, open_dataset, warn_if_unfinished
from parapivot.workflows.importing import catch_up_with_files
from parapivot.workflows.options import Writing


def export(context: Context, options: ExportOptions) -> ExportReport:
    path = options.path
    if not is_folder(path):
        format_of(path)
    if is_folder(path) and options.flat:
        raise InputError("--flat writes one file. Name it, as in train.jsonl.")
    corpus = context.corpus(options.corpus)
    catch_up_with_files(context, corpus, path)
    inputs = Inputs.of(context.store, corpus, options.with_test)
    check_export_target(inputs, path, options.force, options.flat)
    data = open_dataset(context, options, needs_paraphrases=False, how=options)
    warn_if_unfinished(data)
    judged = judge_dataset(context, data, options)
    selection = exporting.choose_for_export(judged, options)
    report = exporting.export(judged, selection, path, options.per_utterance, **vars(only(Writing, options)))
    if inputs.overwritten_by(path, options.flat):
        catch_up_with_files(context, corpus, path, is_quiet=True)
    return report
