"""`import` and `import-paraphrases`."""

from typing import TYPE_CHECKING

from parapivot.basics.records import Row
from parapivot.cli import options as o
from parapivot.cli.output import print_result
from parapivot.cli.terminal import opened
from parapivot.workflows.command_options import ImportOptions, ImportParaphrasesOptions
from parapivot.workflows.options import DEFAULT_DB

if TYPE_CHECKING:
    from parapivot.files.importing.files import ImportReport


def import_(
    options: ImportOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add utterances from files or folders.

    A file imported again is matched to its new contents, and only new texts need crawling.

    Example: parapivot import test.csv --corpus bank --split test
    """
    from parapivot.workflows.importing import import_files

    with opened(db) as context:
        report = import_files(context, options)
    rows = [
        {"file": str(path)} | {kind: counts[kind] for kind in report.totals} for path, counts in report.changes.items()
    ]
    if as_json or 1 < len(rows) <= 20:
        print_result(as_json, rows, **import_facts(report))


def import_facts(report: "ImportReport") -> Row:
    counts = (
        "skipped",
        "without_letters",
        "without_labels",
        "with_entities",
        "under_several_labels",
        "in_train_and_test",
    )
    return {
        "corpus": report.corpus.name,
        "language": report.corpus.language,
        **report.totals,
        **{split: report.splits[split] for split in ("train", "test", "unlabelled")},
        **{name: getattr(report, name) for name in counts},
    }


def import_paraphrases(
    options: ImportParaphrasesOptions,
    db: o.Db = DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add paraphrases made elsewhere.

    The columns are utterance and paraphrase, and optionally label. Round trips also have forward_engine, pivot and
    back_engine, and optionally pivot_text.

    Example: parapivot import-paraphrases round-trips.csv
    """
    from parapivot.workflows import importing

    with opened(db) as context:
        report = importing.import_paraphrases(context, options)
    counts = {name: getattr(report, name) for name in ("added", "already_stored", "utterances_added")}
    print_result(as_json, [{"corpus": report.corpus.name, **counts}], skipped=report.skipped)
