"""Writing the training file."""

from parapivot.analysis.choosing import exporting
from parapivot.analysis.choosing.exporting import ExportReport
from parapivot.basics.about import only
from parapivot.basics.errors import InputError
from parapivot.files.exporting import InputFiles, is_folder
from parapivot.files.formats.registry import format_of
from parapivot.files.targets import check_export_target
from parapivot.workflows.command_options import ExportOptions
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import open_dataset, prepare_choice, warn_if_unfinished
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
    inputs = InputFiles.of(context.store, corpus, options.with_test)
    check_export_target(inputs, path, options.force, options.flat)
    data = open_dataset(context, options, needs_paraphrases=False, how=options)
    warn_if_unfinished(data)
    checked = prepare_choice(context, data, options)
    selection = exporting.choose_for_export(checked, options)
    report = exporting.export(checked, selection, path, options.per_utterance, **vars(only(Writing, options)))
    if inputs.overwritten_by(path, options.flat):
        catch_up_with_files(context, corpus, path, is_quiet=True)
    return report
