"""`export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from parapivot.cli import options as o
from parapivot.cli.output import print_result, say
from parapivot.cli.terminal import opened
from parapivot.crawler.records import Row
from parapivot.crawler.text.amounts import plural
from parapivot.workflows.options import DEFAULT_DB, Choosing, Judging, Subset, Writing

if TYPE_CHECKING:
    from parapivot.analysis.exporting import ExportReport


def export(
    file: Annotated[Path, Argument(metavar="FILE", help="A file, whose extension gives the format, or a folder.")],
    choosing: Choosing,
    subset: Subset,
    judging: Judging,
    writing: Writing,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write the originals and their best paraphrases that pass the checks.

    Example: parapivot export train.jsonl --per-utterance 2 --balance
    """
    from parapivot.workflows import exporting

    with opened(db) as context:
        report = exporting.export(context, file, subset, judging, choosing, writing)
    print_result(as_json, verdict_rows(report), **export_facts(report))
    describe_export(report, choosing.per_utterance)


def verdict_rows(report: "ExportReport") -> list[Row]:
    in_order = sorted(report.verdicts.items(), key=lambda item: (item[0] != "kept", -item[1], item[0]))
    return [{"verdict": verdict, "count": count} for verdict, count in in_order]


def export_facts(report: "ExportReport") -> Row:
    names = ("originals", "kept", "short", "bare", "also_in_test", "altered", "checks_not_run")
    return {"file": str(report.path), **{name: getattr(report, name) for name in names}}


def describe_export(report: "ExportReport", per_utterance: int) -> None:
    if report.also_in_test:
        say(f"Left out {plural(report.also_in_test, 'training utterance')} that the test split also holds.")
    for what, count in report.altered.items():
        say(f"{what[0].upper()}{what[1:]}: {count:,}.")
    if report.short:
        short = plural(report.short, "utterance")
        say(f"Fewer than {per_utterance} paraphrases kept: {short}, {report.bare:,} with none.")
    say(report.summary)
