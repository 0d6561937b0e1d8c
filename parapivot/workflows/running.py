"""The main job: from a file to a larger file, a verdict and a report."""

from dataclasses import dataclass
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
from parapivot.crawler.store.requests import Order
from parapivot.workflows.context import Context
from parapivot.workflows.crawling import carry_out, check_routes
from parapivot.workflows.datasets import judge_dataset
from parapivot.workflows.experimenting import try_default_experiment
from parapivot.workflows.importing import read_files, store_files
from parapivot.workflows.options import Choosing, Crawling, Importing, Judging
from parapivot.workflows.reporting import Reported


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
    routes = check_routes(context, crawling, planned)
    if model := judging.embedding_model or default_model(planned.language):
        Encoder(model).fetch()

    imported = store_files(context, job)
    summary = carry_out(context, [Order(imported.corpus, each) for each in routes], crawling.max_cost)
    if summary.left:
        raise UnfinishedCrawl(summary.what_stopped_it)
    data = load_dataset(context.store, imported.corpus, routes.__contains__)
    judged = judge_dataset(context, data, judging)
    pivots = ranking.rank(data, judged, seed=seed) if len(data) else []
    selection = exporting.choose_for_export(judged, choosing.per_utterance, choosing.balance)
    exported = exporting.export(judged, selection, target, choosing.per_utterance, force=force)
    as_exported = Expansion("checked", format_of(target).has_columns, **vars(choosing))
    result = try_default_experiment(context, judged, judging, as_exported, seed)
    Report(judged, selection, result, seed).write(page, force=force)
    return Run(imported, pivots, exported, Reported.of(page, result), summary.unfinished)
