"""The main job: from a file to a larger file, a verdict and a report."""

from dataclasses import dataclass, replace
from pathlib import Path

from parapivot.analysis import exporting, ranking
from parapivot.analysis.experiments.study import Expansion
from parapivot.analysis.meaning.encoder import Encoder, default_model
from parapivot.analysis.report.page import Report
from parapivot.analysis.store.dataset import load_dataset
from parapivot.analysis.targets import Outputs, check_target
from parapivot.crawler.errors import UnfinishedCrawl
from parapivot.crawler.formats.registry import OUTPUT_FOLDER, extension, format_of
from parapivot.crawler.importing.files import ImportReport
from parapivot.crawler.records import Row
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import carry_out, check_routes
from parapivot.workflows.datasets import fetch_judge, judge_dataset
from parapivot.workflows.experimenting import try_default_experiment
from parapivot.workflows.importing import read_files, store_files
from parapivot.workflows.options import Choosing, Crawling, Importing, Judging
from parapivot.workflows.ranking import say_if_sampled
from parapivot.workflows.reporting import Reported
from parapivot.workflows.thrift import ThriftyCrawl
from parapivot.workflows.word_lists import open_glossary


@dataclass(frozen=True)
class Run:
    imported: ImportReport
    pivots: list[Row]
    exported: exporting.ExportReport
    report: Reported
    # What a rerun could still do about hops that failed.
    unfinished: str | None


def run(
    context: Context,
    path: Path,
    out: Path | None,
    importing: Importing,
    crawling: Crawling,
    judging: Judging,
    choosing: Choosing,
    all_routes: bool,
    force: bool,
    seed: int,
) -> Run:
    # Whatever can be wrong with the input is found before the store is touched.
    job = read_files(context, [path], importing)
    planned = job.destination.corpus
    folder = out or Path(OUTPUT_FOLDER, planned.name)
    target, page = folder / f"augmented{extension(job.readings[0].path)}", folder / "report.html"
    for output in (target, page):
        check_target(context.store, output, inputs=tuple(reading.path for reading in job.readings))
        Outputs(context.store, force).check(output)
    glossary = open_glossary(judging.glossary)
    orders = check_routes(context, crawling, planned, choosing)
    if model := judging.embedding_model or default_model(planned.language):
        Encoder(model).fetch()
    fetch_judge(context, planned.language, judging)

    imported = store_files(context, job, glossary)
    orders = [replace(order, corpus=imported.corpus) for order in orders]
    if all_routes:
        summary = carry_out(context, orders, crawling.max_cost)
    else:
        summary = ThriftyCrawl(context, orders, crawling.max_cost, judging, choosing).run()
    if summary.left:
        raise UnfinishedCrawl(summary.what_stopped_it)
    data = load_dataset(context.store, imported.corpus, {order.route for order in orders}.__contains__)
    say_if_sampled(data)
    judged = judge_dataset(context, data, judging)
    pivots = ranking.rank(data, judged, seed=seed) if len(data) else []
    selection = exporting.choose_for_export(judged, choosing)
    exported = exporting.export(judged, selection, target, choosing.per_utterance, force=force)
    as_exported = Expansion("checked", format_of(target).has_columns, **vars(choosing))
    result = try_default_experiment(context, judged, judging, as_exported, seed)
    Report(judged, selection, result, seed).write(page, force=force)
    return Run(imported, pivots, exported, Reported.of(page, result), summary.unfinished)
