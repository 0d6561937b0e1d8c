"""Adding utterances, and round trips made elsewhere."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from parapivot.analysis.choosing.file_decisions import decide_changes, open_changes
from parapivot.analysis.choosing.staying import AcceptedForLabels
from parapivot.basics.errors import InputError
from parapivot.basics.records import Utterance
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.declared import Layout, type_key
from parapivot.files.formats.decoding import NotText
from parapivot.files.formats.value_lists import read_value_lists
from parapivot.files.importing.files import Import, ImportReport, read_import, store_import
from parapivot.files.importing.refreshing import imports_due
from parapivot.files.importing.round_trips import RoundTripReport, import_round_trips
from parapivot.store.analysis.dataset import load_dataset
from parapivot.store.corpora import Corpus, has_travelled, settle_in
from parapivot.store.utterances import each_utterance
from parapivot.text.amounts import plural
from parapivot.text.glossary import Glossary
from parapivot.workflows.command_options import ImportOptions, ImportParaphrasesOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.options import Importing, LogFiles, TextSource
from parapivot.workflows.word_lists import open_glossary

_DECIDED = {"reject": "rejected", "edit": "edited", "own": "kept as you have them"}


def read_options(source: TextSource) -> dict[str, Any]:
    """Returns the reading options that were given."""
    return {
        each.name: value
        for each in fields(ReadOptions)
        if each.name != "language" and (value := getattr(source, each.name, None)) is not None
    }


def read_files(context: Context, paths: Sequence[Path], how: Importing, logs: LogFiles | None = None) -> Import:
    logs, options = logs or LogFiles(), read_options(how)
    log_paths = [logs.unlabelled] if isinstance(logs.unlabelled, Path) else logs.unlabelled or []
    log_options = {"text_column": logs.logs_column} if logs.logs_column else {}
    if how.split != "unlabelled":
        log_options |= {name: options.pop(name) for name in ("speaker_column", "speaker") if name in options}
        if log_options and not log_paths:
            raise InputError("--logs-column, --speaker and --speaker-column go with unlabelled files.")
    job = read_import(context.store, paths, how.corpus, how.language, options, how.replace, log_paths, log_options)
    if how.values:
        job.settings["values"] = _read_values(context, job, how.values, how.encoding)
    if how.out_of_scope is not None:
        label = job.settings["out_of_scope"] = how.out_of_scope.strip()
        if label and not any(label in each.labels for each in _utterances(context, job)):
            log.warning(f'No utterance has the label "{label}" yet, which --out-of-scope names. Check its spelling.')
    return job


def _utterances(context: Context, job: Import) -> Iterator[Utterance]:
    """Yields those of the files that were read, and then those that the corpus already has."""
    for reading in job.readings:
        yield from () if reading.is_unlabelled else reading.utterances
    if job.destination.corpus.id:
        with context.store.reading() as connection:
            stored = [utterance for _, utterance in each_utterance(connection, job.destination.corpus)]
        yield from stored


def _read_values(context: Context, job: Import, path: Path, encoding: str | None) -> Layout:
    types = {entity.entity for each in _utterances(context, job) for entity in each.entities}
    options = ReadOptions(language=job.destination.corpus.language)
    try:
        lists = read_value_lists(path, types, options)
    except NotText:
        # --encoding is meant for the utterances, and would garble a list that is in UTF-8.
        lists = read_value_lists(path, types, replace(options, encoding=encoding))
    keys, by_type = set(map(type_key, types)), lists.get("values", {})
    if used := [f"{len(entries):,} for {name}" for name, entries in by_type.items() if type_key(name) in keys]:
        log.info(f"Values from {path}: {', '.join(used)}.")
    if unused := [name for name in by_type if type_key(name) not in keys]:
        log.warning(
            f"No utterance marks an entity of these types in {path}, so they are not used: {', '.join(unused)}."
        )
    return lists


def store_files(context: Context, job: Import, glossary: Glossary | None) -> ImportReport:
    report = _store(context, job, glossary)
    changes = ", ".join(f"{count:,} {kind}" for kind, count in report.totals.items() if count)
    changes += ", counting unlabelled texts too" * any(each.is_unlabelled for each in job.readings)
    log.info(
        f"Corpus {report.corpus.name} ({report.corpus.language}): {changes}. "
        f"It has {report.splits['train']:,} training and {report.splits['test']:,} test utterances"
        + (f", and {plural(count, 'unlabelled text')}." if (count := report.splits["unlabelled"]) else ".")
    )
    log_skipped(report.skipped)
    if report.inherited:
        log.info(f"The store lacked {report.inherited:,} of the generated rows, and now has them for later exports.")
    for count, what in (
        (report.without_letters, "Without letters, so kept but never translated"),
        (report.without_labels, "Without a label"),
        (report.with_entities, "With entities"),
        (report.under_several_labels, "Under more than one label"),
        (report.in_train_and_test, "In both train and test, so never trained on or exported"),
    ):
        if count:
            log.info(f"{what}: {plural(count, 'text')}.")
    for note in report.notes:
        log.info(note)
    if kinds := _decide(context, report.corpus):
        counts = ", ".join(f"{count:,} {_DECIDED[kind]}" for kind, count in sorted(kinds.items()))
        log.info(f"Your changes to generated rows are now decisions, as in review: {counts}.")
    return report


def _store(context: Context, job: Import, glossary: Glossary | None = None) -> ImportReport:
    accepted = AcceptedForLabels.read(context.store, job.destination.corpus)
    report = store_import(context.store, job, glossary)
    accepted.leave_behind({digest for reading in job.readings for digest in reading.followed})
    return report


def _decide(context: Context, corpus: Corpus) -> Counter[str]:
    if not open_changes(context.store, corpus):
        return Counter()
    return Counter(each.decision for each in decide_changes(load_dataset(context.store, corpus)))


def catch_up_with_files(context: Context, corpus: Corpus, target: Path, is_quiet: bool = False) -> None:
    """Imports again whatever has changed on the disk, for an export to `target`."""
    with context.store.reading() as connection:
        is_unsettled = not context.store.is_read_only and has_travelled(connection)
    if is_unsettled:
        with context.store.writing() as connection:
            settle_in(connection)
    for job in imports_due(context.store, corpus, target):
        if is_quiet:
            _store(context, job)
            _decide(context, corpus)
        else:
            log.info("The corpus's files have changed since they were imported, so they are imported again.")
            store_files(context, job, None)


def import_files(context: Context, options: ImportOptions) -> ImportReport:
    paths = options.path if isinstance(options.path, list) else [options.path]
    return store_files(context, read_files(context, paths, options), open_glossary(options.glossary))


def import_paraphrases(context: Context, options: ImportParaphrasesOptions) -> RoundTripReport:
    report = import_round_trips(context.store, options.path, options.corpus, options.language, options.encoding)
    log_skipped(report.skipped)
    return report


def log_skipped(skipped: Counter[str]) -> None:
    for reason, count in skipped.items():
        log.info(f"Skipped {plural(count, 'row')}: {reason}.")
