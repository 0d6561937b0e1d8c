"""`export`."""

from typing import TYPE_CHECKING

from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_result, say
from parapivot.cli.terminal import opened
from parapivot.text.amounts import plural
from parapivot.workflows.command_options import ExportOptions
from parapivot.workflows.options import DEFAULT_DB

if TYPE_CHECKING:
    from parapivot.analysis.choosing.exporting import ExportReport


def export(
    options: ExportOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write the originals and the best new rows that pass the checks.

    Example: parapivot export train.jsonl --per-utterance 2 --balance
    """
    from parapivot.workflows import exporting

    with opened(db) as context:
        report = exporting.export(context, options)
    print_result(as_json, _verdict_rows(report), **export_facts(report))
    describe_alterations(report)
    if report.short:
        short = plural(report.short, "utterance")
        say(f"Fewer than {options.per_utterance} added rows: {short}, {report.bare:,} with none.")
    say(report.summary)


def _verdict_rows(report: "ExportReport") -> list[Row]:
    in_order = sorted(report.verdicts.items(), key=lambda item: (item[0] != "kept", -item[1], item[0]))
    return [{"verdict": verdict, "count": count} for verdict, count in in_order]


def export_facts(report: "ExportReport") -> Row:
    names = ("originals", "kept", "short", "bare", "also_in_test", "altered", "checks_not_run", "sources")
    return {"file": str(report.path), **{name: getattr(report, name) for name in names}}


def describe_alterations(report: "ExportReport") -> None:
    if report.also_in_test:
        say(f"Left out {plural(report.also_in_test, 'training utterance')} that the test split also holds.")
    for what, count in report.altered.items():
        say(f"{what[0].upper()}{what[1:]}: {count:,}.")
