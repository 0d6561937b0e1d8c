"""`export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from analysis.cli import shared
from crawler.cli import options as o
from crawler.cli.output import plural, print_result, say

if TYPE_CHECKING:
    from analysis.exporting import ExportReport


def export(
    file: Annotated[Path, Argument(metavar="FILE", help="The format follows the extension.")],
    per_utterance: shared.PerUtterance = 4,
    balance: shared.Balance = False,
    with_test: o.WithTest = False,
    force: shared.Force = False,
    engine: o.Engines = None,
    pivot: o.Pivots = None,
    route: o.Routes = None,
    embedding_model: shared.EmbeddingModel = None,
    corpus: o.CorpusName = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Write the originals and their best paraphrases that pass the checks.

    Example: parapivot export train.jsonl --per-utterance 2 --balance
    """
    from analysis import exporting
    from analysis.targets import check_target
    from crawler.formats.registry import format_of

    format_of(file)
    wanted = shared.route_filter(engine, pivot, route)
    with shared.opened_dataset(db, corpus, wanted, needs_paraphrases=False) as data:
        check_target(data.store, file, force)
        shared.warn_if_unfinished(data, wanted)
        judged = shared.judge_with_progress(data, embedding_model)
        selection = exporting.choose_for_export(judged, per_utterance, balance)
        report = exporting.export(judged, selection, file, per_utterance, with_test, force)
    print_result(as_json, verdict_rows(report), **export_facts(report, file), checks_not_run=judged.not_run)
    describe_export(report, file, per_utterance)


def verdict_rows(report: "ExportReport") -> list[dict[str, Any]]:
    in_order = sorted(report.verdicts.items(), key=lambda item: (item[0] != "kept", -item[1], item[0]))
    return [{"verdict": verdict, "count": count} for verdict, count in in_order]


def export_facts(report: "ExportReport", path: Path) -> dict[str, Any]:
    counts = {name: getattr(report, name) for name in ("originals", "kept", "short", "bare", "also_in_test")}
    return {"file": str(path), **counts, "altered": report.altered}


def describe_export(report: "ExportReport", path: Path, per_utterance: int) -> None:
    if report.also_in_test:
        say(f"Left out, being test texts too: {plural(report.also_in_test, 'training utterance')}.")
    for what, count in report.altered.items():
        say(f"{what[0].upper()}{what[1:]}: {count:,}.")
    if report.short:
        short = plural(report.short, "utterance")
        say(f"Fewer than {per_utterance} paraphrases kept: {short}, {report.bare:,} with none.")
    say(f"Wrote {plural(report.originals, 'original')} and {plural(report.kept, 'paraphrase')} to {path}")
