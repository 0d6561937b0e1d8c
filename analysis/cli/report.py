"""`report`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from analysis.cli import shared
from analysis.cli.experiment import try_default_experiment
from crawler.cli import options as o
from crawler.cli.output import print_json, say, visible
from crawler.errors import InputError


def report(
    file: Annotated[Path, Argument(metavar="FILE.html", help="The page to write.")],
    plots: Annotated[Path | None, Option(metavar="DIR", help="Also save each plot in this folder.")] = None,
    plot_format: Annotated[Literal["png", "svg", "pdf"], Option(help="For --plots.")] = "png",
    force: shared.Force = False,
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    embedding_model: shared.EmbeddingModel = None,
    seed: o.Seed = 0,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write one self-contained page of tables and plots.

    It shows the latest experiment on the same data, or runs the default one.

    Example: parapivot report report.html --plots figures --plot-format pdf
    """
    from analysis.experiments.results import latest_result
    from analysis.experiments.study import Expansion
    from analysis.exporting import choose_for_export
    from analysis.report.page import Report
    from analysis.targets import Outputs, check_target

    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page. Name it {file.stem}.html.")
    wanted = shared.route_filter(engine, pivot, route)
    with shared.opened_dataset(db, corpus, wanted) as data:
        check_target(data.store, file)
        Outputs(data.store, force).check(file)
        judged = shared.judge_with_progress(data, embedding_model)
        result = latest_result(data) or try_default_experiment(
            judged, wanted, Expansion("checked", True), embedding_model, seed
        )
        Report(judged, choose_for_export(judged), result, seed).write(file, plots, plot_format, force)
    verdict = f"No experiment was run. {result}" if isinstance(result, str) else result.verdict
    if as_json:
        print_json([] if isinstance(result, str) else result.rows, verdict=verdict, file=str(file))
    else:
        print(visible(verdict))
    say(f"Wrote {file}")
