"""`import` and `import-paraphrases`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from crawler.cli import options as o
from crawler.cli.output import plural, print_json, print_result, print_table, say

if TYPE_CHECKING:
    from crawler.importing import ImportReport

_CHANGES = ("added", "unchanged", "relabelled", "updated", "retired")


def import_files(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders.")],
    corpus: o.CorpusName = None,
    language: o.Language = None,
    text_column: o.TextColumn = None,
    label_column: o.LabelColumn = None,
    group_column: o.GroupColumn = None,
    label_separator: o.LabelSeparator = None,
    header: o.Header = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    split: o.SplitName = None,
    validation: o.Validation = None,
    replace: o.Replace = False,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add utterances from files or folders.

    A file imported again is matched to its new contents, and only new texts need crawling.

    Example: parapivot import test.csv --corpus bank --split test
    """
    from crawler.importing import read_import, store_import
    from crawler.store.database import Store

    options = o.given(
        text_column=text_column,
        label_column=label_column,
        group_column=group_column,
        label_separator=label_separator,
        header=header,
        sheet=sheet,
        encoding=encoding,
        split=split,
        validation=validation,
    )
    with Store(db) as store:
        report = store_import(store, read_import(store, files, corpus, language, options, replace))
    rows = [{"file": str(path)} | {kind: counts[kind] for kind in _CHANGES} for path, counts in report.changes.items()]
    if as_json:
        print_json(rows, **import_facts(report))
    elif 1 < len(rows) <= 20:
        print_table(rows)
    describe_import(report)


def import_facts(report: "ImportReport") -> dict[str, Any]:
    totals = sum(report.changes.values(), Counter[str]())
    return {
        "corpus": report.corpus.name,
        "language": report.corpus.language,
        **{kind: totals[kind] for kind in _CHANGES},
        **{split: report.splits[split] for split in ("train", "test")},
        "skipped": report.skipped,
        "without_letters": report.without_letters,
        "without_labels": report.without_labels,
        "with_entities": report.with_entities,
        "under_several_labels": report.under_several_labels,
        "in_train_and_test": report.in_train_and_test,
    }


def describe_import(report: "ImportReport") -> None:
    facts = import_facts(report)
    changes = ", ".join(f"{facts[kind]:,} {kind}" for kind in _CHANGES if facts[kind])
    say(
        f"Corpus {facts['corpus']} ({facts['language']}): {changes}. "
        f"It has {facts['train']:,} training and {facts['test']:,} test utterances."
    )
    _say_skipped(report.skipped)
    for count, what in (
        (report.without_letters, "Without letters, so kept but never translated"),
        (report.without_labels, "Without a label"),
        (report.with_entities, "With entities"),
        (report.under_several_labels, "Under more than one label"),
        (report.in_train_and_test, "In both train and test, so never trained on or exported"),
    ):
        if count:
            say(f"{what}: {plural(count, 'text')}.")
    for note in report.notes:
        say(note)


def _say_skipped(skipped: Counter[str]) -> None:
    for reason, count in skipped.items():
        say(f"Skipped {plural(count, 'row')}: {reason}.")


def import_paraphrases(
    file: Annotated[Path, Argument(metavar="FILE", help="CSV, TSV, xlsx or JSON Lines.")],
    corpus: o.CorpusName = None,
    language: o.Language = None,
    encoding: o.Encoding = None,
    db: o.Db = o.DEFAULT_DB,
    as_json: o.AsJson = False,
) -> None:
    """Add round trips made elsewhere.

    The columns are utterance, forward_engine, pivot, back_engine and paraphrase, and optionally label and
    pivot_text.

    Example: parapivot import-paraphrases round-trips.csv
    """
    from crawler.importing_round_trips import import_round_trips
    from crawler.store.database import Store

    with Store(db) as store:
        report = import_round_trips(store, file, corpus, language, encoding)
    row = {
        "corpus": report.corpus.name,
        "added": report.added,
        "already_stored": report.already_stored,
        "utterances_added": report.utterances_added,
    }
    print_result(as_json, [row], skipped=report.skipped)
    _say_skipped(report.skipped)
