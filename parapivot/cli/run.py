"""`run`: the main job."""

from parapivot.cli import options as o
from parapivot.cli.crawl import end_if_unfinished
from parapivot.cli.experiment import print_result_table, print_verdict
from parapivot.cli.export import describe_export, export_facts, verdict_rows
from parapivot.cli.imports import import_facts
from parapivot.cli.output import print_json, print_table, say
from parapivot.cli.rank import print_ranking
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import RunOptions
from parapivot.workflows.options import DEFAULT_DB


def run(
    options: RunOptions,
    config: o.Config = None,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Paraphrase a file, test whether that helps, and write a larger training file and a report.

    Stopped at any point, the same command goes on from there.

    Example: parapivot run examples/intents.csv --engine flan-t5 --pivot de,fr,es
    """
    from parapivot.workflows import auditing, running

    with opened(db, config) as context:
        done = running.run(context, options)
    exported, report, tested = done.exported, done.report, done.report.experiment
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
    else:
        print_ranking(done.pivots, "pivot")
        print()
        print_table(verdict_rows(exported))
        print()
        if tested:
            print_result_table(tested)
    describe_export(exported, options.per_utterance)
    say(f"Wrote the report to {report.path}")
    if not as_json:
        print_verdict(tested, report.verdict)
    for line in auditing.headlines(done.audit):
        say(line)
    end_if_unfinished(done.unfinished)
