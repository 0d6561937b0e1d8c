"""Writing the report, whose verdict is about one choice of rows."""

from dataclasses import dataclass, replace
from pathlib import Path

from parapivot.analysis.audit.findings import Audit
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import (
    choose_for_export,
    count_by_source,
    drop_unfit,
    exports_weights,
    holds_export,
    own_extension,
)
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.choosing.waiting import waiting_rows
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.experiments.results import Result, saved_results
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.analysis.report.overview import Overview
from parapivot.analysis.report.page import Report
from parapivot.analysis.report.rows import own_rows, sample_added
from parapivot.basics.about import only
from parapivot.basics.errors import InputError
from parapivot.files.formats.registry import OUTPUT_FOLDER
from parapivot.files.targets import Outputs, check_target
from parapivot.store.analysis.dataset import Dataset, load_dataset
from parapivot.store.analysis.exports import exported_paths
from parapivot.workflows.auditing import audit_corpus, headlines
from parapivot.workflows.command_options import ReportOptions
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import open_dataset, prepare_choice
from parapivot.workflows.experimenting import describe_export, try_default_experiment
from parapivot.workflows.importing import catch_up_with_files
from parapivot.workflows.next_steps import next_steps
from parapivot.workflows.options import Choosing, Judging, Selecting
from parapivot.workflows.suggestions import export_command

# Checking one takes as long as writing it.
_MOST_EXPORTS_CHECKED = 3
_SAMPLES = 6


@dataclass(frozen=True)
class Reported:
    path: Path
    verdict: str
    experiment: Result | None
    exports: ExportsOnDisk
    overview: Overview

    @classmethod
    def of(cls, path: Path, overview: Overview, exports: ExportsOnDisk) -> "Reported":
        if isinstance(result := overview.result, str):
            return cls(path, f"No experiment was run. {result}", None, exports, overview)
        return cls(path, result.verdict, result, exports, overview)


def sum_up(
    context: Context,
    checked: Checked,
    selection: Selection,
    result: Result | str,
    exports: ExportsOnDisk,
    audit: Audit,
    seed: int,
) -> Overview:
    originals = own_rows(checked, selection)
    overview = Overview(
        len(originals),
        len(checked.data),
        count_by_source(checked, selection),
        sum(not selection.chosen[position] for position in originals),
        sample_added(checked, selection, _SAMPLES, seed),
        result,
        headlines(audit),
        waiting=int(waiting_rows(checked, selection.verdicts).sum()),
    )
    return replace(overview, steps=next_steps(context, overview, exports, audit))


def report(context: Context, options: ReportOptions) -> Reported:
    path, seed = options.path, options.seed
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. Name it {path.stem}.html.")
    catch_up_with_files(context, context.corpus(options.corpus), path)
    data = open_dataset(context, options, how=options)
    check_target(context.store, path)
    Outputs(context.store, options.force).check(path)
    checked = prepare_choice(context, data, options)
    selection = choose_for_export(checked, options)
    exports = _exports_on_disk(context, data, checked, selection, options)
    drop_unfit(checked, selection)
    as_exported = Expansion("checked", exports_weights(data), choosing=only(Choosing, options))
    saved, wanted = saved_results(data), describe_export(data, options, as_exported)
    result = next((each for each in saved if each.is_about(wanted, seed)), None) or try_default_experiment(
        context, checked, selection, options, as_exported, seed
    )
    other = next((each for each in saved if not each.is_about(wanted, seed)), None)
    audit = audit_corpus(context, data.corpus, options.embedding_model)
    overview = sum_up(context, checked, selection, result, exports, audit, seed)
    Report(checked, selection, overview, exports, other, seed).write(
        path, options.plots, options.plot_format, options.force
    )
    return Reported.of(path, overview, exports)


def command_to_export(context: Context, data: Dataset, path: Path, judging: Judging, choosing: Choosing) -> str:
    """It names routes only if the store has others, and then by their pivots if those are enough."""
    command, used = export_command(context, data.corpus, path, judging, choosing, None), set(data.routes)
    if not (data.wanted and used) or used == (stored := set(load_dataset(data.store, data.corpus).routes)):
        return command
    pivots = {route.pivot for route in used}
    if any(route.pivot in pivots for route in stored - used):
        return export_command(context, data.corpus, path, judging, choosing, list(map(str, data.routes)))
    return f"{command} --pivot {','.join(sorted(pivots))}"


def _exports_on_disk(
    context: Context, data: Dataset, checked: Checked, selection: Selection, how: Selecting
) -> ExportsOnDisk:
    corpus = checked.data.corpus
    usual = Path(OUTPUT_FOLDER, corpus.name, f"augmented{own_extension(checked.data)}")
    known = dict.fromkeys([*exported_paths(context.store, corpus), *([usual.resolve()] if usual.exists() else [])])
    paths = list(known)[:_MOST_EXPORTS_CHECKED]
    current = [path for path in paths if holds_export(checked, selection, path)]
    command = command_to_export(context, data, usual, how, how)
    return ExportsOnDisk(current, [path for path in paths if path not in current], command)
