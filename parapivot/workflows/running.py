"""The main job: from a file to a larger file, a verdict and a report."""

from dataclasses import dataclass, replace
from pathlib import Path

from parapivot.analysis.audit.findings import Audit
from parapivot.analysis.choosing import exporting
from parapivot.analysis.experiments.expansion import Expansion
from parapivot.analysis.ranking import table as ranking
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.analysis.report.page import Report
from parapivot.analysis.sources import source_of
from parapivot.basics.about import only
from parapivot.basics.errors import InputError, UnfinishedCrawl
from parapivot.basics.records import Row
from parapivot.files.exporting import InputFiles
from parapivot.files.formats.registry import FORMATS, OUTPUT_FOLDER, extension
from parapivot.files.importing.files import ImportReport
from parapivot.files.targets import Outputs, check_export_target, check_target
from parapivot.store.briefs import some_label_is_thin
from parapivot.workflows.auditing import audit_corpus, hold_back_suspects
from parapivot.workflows.command_options import RunOptions
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import as_choice, carry_out, check_routes, free_sources, use_free_sources
from parapivot.workflows.datasets import current_dataset, fetch_models, prepare_choice
from parapivot.workflows.experimenting import try_default_experiment
from parapivot.workflows.importing import read_files, store_files
from parapivot.workflows.options import Choosing
from parapivot.workflows.ranking import with_yields
from parapivot.workflows.reporting import Reported, command_to_export, sum_up
from parapivot.workflows.thrift import ThriftyCrawl
from parapivot.workflows.word_lists import open_glossary


@dataclass(frozen=True)
class Run:
    imported: ImportReport
    audit: Audit
    pivots: list[Row]
    exported: exporting.ExportReport
    report: Reported
    # What a rerun could still do about hops that failed.
    unfinished: str | None


def run(context: Context, options: RunOptions) -> Run:
    # Whatever can be wrong with the input is found before the store is touched.
    if options.split == "unlabelled":
        raise InputError("`run` takes the labelled file. Give the unlabelled one with --unlabelled.")
    path, choosing = options.path, only(Choosing, options)
    job = read_files(context, [path], options, options)
    planned = job.destination.corpus
    folder = options.out or Path(OUTPUT_FOLDER, planned.name)
    page = folder / "report.html"
    for output in (page,) if path.is_dir() else (folder / f"augmented{extension(path)}", page):
        check_target(context.store, output, inputs=tuple(reading.path for reading in job.readings))
        Outputs(context.store, options.force).check(output)
    glossary = open_glossary(options.glossary)
    labelled = (each for reading in job.readings if not reading.is_unlabelled for each in reading.utterances)
    orders = check_routes(context, options, planned, choosing, some_label_is_thin(labelled, options.out_of_scope))
    is_judged = any(source_of(order.route).judge for order in orders)
    fetch_models(context, planned.language, options, with_judge=is_judged, with_logs=job.has_logs)

    imported = store_files(context, job, glossary)
    orders, inputs = (
        [replace(order, corpus=imported.corpus) for order in orders],
        InputFiles.of(context.store, imported.corpus),
    )
    target = (
        folder
        / f"augmented{inputs.own_name if path.is_dir() or not FORMATS[extension(path)].write else extension(path)}"
    )
    check_export_target(inputs, target, options.force)
    audit = audit_corpus(context, imported.corpus, options.embedding_model)
    hold_back_suspects(context, audit)
    use_free_sources(context, imported.corpus, free_sources(options))
    ordered, without, unfinished = {order.route for order in orders}, as_choice(options).without, None
    if orders and (options.all_routes or choosing.per_utterance):
        if options.all_routes:
            summary = carry_out(context, orders, options.max_cost)
        else:
            summary = ThriftyCrawl(context, orders, options.max_cost, options, choosing).run()
        if summary.left:
            raise UnfinishedCrawl(summary.what_stopped_it)
        unfinished = summary.unfinished
    data = current_dataset(
        context,
        imported.corpus,
        options,
        lambda route: route in ordered or not (route.is_crawled or route.pivot in without),
    )
    checked = prepare_choice(context, data, options)
    pivots = ranking.rank(checked.data, checked, seed=options.seed) if len(data) else []
    selection = exporting.choose_for_export(checked, choosing)
    pivots = with_yields(context, pivots, checked, selection)
    exported = exporting.export(checked, selection, target, choosing.per_utterance, force=options.force)
    as_exported = Expansion("checked", inputs.have_weights_in(target), choosing=choosing)
    result = try_default_experiment(context, checked, selection, options, as_exported, options.seed)
    on_disk = ExportsOnDisk([target], command=command_to_export(context, data, target, options, choosing))
    overview = sum_up(context, checked, selection, result, on_disk, audit, options.seed)
    Report(checked, selection, overview, on_disk, seed=options.seed).write(page, force=options.force)
    return Run(imported, audit, pivots, exported, Reported.of(page, overview, on_disk), unfinished)
