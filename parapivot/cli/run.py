"""`run`: the main job."""

from parapivot.cli import options as o
from parapivot.cli.crawl import end_if_unfinished
from parapivot.cli.export import describe_alterations, export_facts
from parapivot.cli.imports import import_facts
from parapivot.cli.output import print_json, say
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import RunOptions
from parapivot.workflows.options import DEFAULT_DB


def run(
    options: RunOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add rows to a file, test whether they help, and write a larger training file and a report.

    Stopped at any point, the same command goes on from there.

    Example: parapivot run examples/intents.csv --engine flan-t5 --pivot de,fr,es
    """
    from parapivot.cli.ending import print_ending
    from parapivot.workflows import running

    with opened(db, config) as context:
        done = running.run(context, options)
    exported, report, tested = done.exported, done.report, done.report.experiment
    describe_alterations(exported)
    if as_json:
        facts = {"imported": import_facts(done.imported), "verdicts": exported.verdicts, **export_facts(exported)}
        print_json(
            done.pivots,
            **facts,
            experiment=tested and tested.rows,
            verdict=report.verdict,
            advice=tested and tested.advice,
            audit=done.audit.rows,
            report=str(report.path),
        )
        for line in (exported.summary, f"Wrote the report to {report.path}", *report.overview.findings):
            say(line)
    else:
        print_ending(report, lines_after=2 * bool(done.unfinished))
    end_if_unfinished(done.unfinished)
