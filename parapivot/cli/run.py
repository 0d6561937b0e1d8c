"""`run`: the main job."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from parapivot.cli import options as o
from parapivot.cli.crawl import end_if_unfinished
from parapivot.cli.experiment import print_result_table, print_verdict
from parapivot.cli.export import describe_export, export_facts, verdict_rows
from parapivot.cli.imports import import_facts
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.rank import print_ranking
from parapivot.cli.terminal import opened
from parapivot.workflows.options import DEFAULT_DB, Choosing, Crawling, Importing, Judging, LogFiles


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="A file or folder of utterances.")],
    crawling: Crawling,
    choosing: Choosing,
    judging: Judging,
    importing: Importing,
    logs: LogFiles,
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="The folder for the training file and the report. [default: parapivot-out/<corpus>]"
        ),
    ] = None,
    all_routes: Annotated[
        bool, Option("--all-routes", help="Send every utterance along every route, even if it has enough.")
    ] = False,
    force: o.Force = False,
    seed: o.Seed = 0,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase a file, test whether that helps, and write a larger training file and a report.

    Stopped at any point, the same command goes on from there.

    Example: parapivot run examples/intents.csv --engine flan-t5 --pivot de,fr,es
    """
    from parapivot.workflows import running

    with opened(db, config) as context:
        done = running.run(context, file, out, logs, importing, crawling, judging, choosing, all_routes, force, seed)
    exported, report, tested = done.exported, done.report, done.report.experiment
    if as_json:
        facts = {"imported": import_facts(done.imported), "verdicts": exported.verdicts, **export_facts(exported)}
        print_json(
            done.pivots,
            **facts,
            experiment=tested and tested.rows,
            verdict=report.verdict,
            advice=tested and tested.advice,
            report=str(report.path),
        )
    else:
        print_ranking(done.pivots, "pivot")
        print()
        print_table(verdict_rows(exported))
        print()
        if tested:
            print_result_table(tested)
    describe_export(exported, choosing.per_utterance)
    say(f"Wrote the report to {report.path}")
    if not as_json:
        print_verdict(tested, report.verdict)
    end_if_unfinished(done.unfinished)
