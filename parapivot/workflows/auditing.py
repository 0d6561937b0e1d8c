"""Auditing a file or a stored corpus, and putting the top findings into a few lines."""

from dataclasses import fields, replace
from pathlib import Path

from parapivot.analysis.audit.findings import Audit, audit_utterances
from parapivot.basics.errors import InputError
from parapivot.files.formats.registry import OUTPUT_FOLDER
from parapivot.store.analysis.labels import as_relabelled
from parapivot.store.corpora import Corpus
from parapivot.store.settings import save_doubted
from parapivot.store.utterances import live_positions, read_utterances
from parapivot.text.amounts import plural
from parapivot.workflows.audit_options import AuditOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.importing import catch_up_with_files, read_files, store_files
from parapivot.workflows.options import Importing

_ABOUT_LOGS = {"corpus", "language", "speaker", "speaker_column"}
_MOST_HEADLINES, _LONGEST_QUOTED = 4, 50


def audit(context: Context, options: AuditOptions) -> Audit:
    if options.split == "unlabelled":
        raise InputError("`audit` takes the labelled file. Give the unlabelled one with --unlabelled.")
    if options.path:
        corpus = store_files(context, read_files(context, [options.path], options, options), None).corpus
    else:
        corpus = _stored_corpus(context, options)
    found = audit_corpus(context, corpus, options.embedding_model)
    for note in found.not_run:
        context.warn_once(note)
    return found


def _stored_corpus(context: Context, options: AuditOptions) -> Corpus:
    """Brings it up to date with its files, and adds the logs that were named."""
    if not context.store.exists():
        raise InputError("Name the file to audit, as in: parapivot audit intents.csv")
    for each in fields(Importing):
        if getattr(options, each.name) != each.default and each.name not in (
            _ABOUT_LOGS if options.unlabelled else {"corpus"}
        ):
            raise InputError(f"--{each.name.replace('_', '-')} says how to read a file. Name the file too.")
    corpus = context.corpus(options.corpus)
    catch_up_with_files(context, corpus, Path(OUTPUT_FOLDER, corpus.name, "audit"))
    if logs := [options.unlabelled] if isinstance(options.unlabelled, Path) else options.unlabelled:
        as_logs = replace(options, corpus=corpus.name, split="unlabelled", text_column=options.logs_column)
        store_files(context, read_files(context, logs, as_logs), None)
    return corpus


def audit_corpus(context: Context, corpus: Corpus, embedding_model: str | None) -> Audit:
    """Audits the corpus as it is stored."""
    with context.store.reading() as connection:
        utterances = list(read_utterances(connection, corpus).values())
    return audit_utterances(
        context.store, corpus, as_relabelled(context.store, corpus, utterances), embedding_model, context.progress
    )


def hold_back_suspects(context: Context, found: Audit) -> None:
    """Paraphrasing a mislabelled example would multiply the mistake, and pay for it."""
    clear = {each.position for each in found.suspects if each.is_clear}
    with context.store.writing() as connection:
        positions = live_positions(connection, found.corpus) if clear else {}
        doubted = {key: found.utterances[at].labels for key, at in positions.items() if at in clear}
        save_doubted(connection, found.corpus, doubted)
    if clear:
        log.info(
            f"Not paraphrased, since the label is probably wrong: {plural(len(clear), 'example')}. "
            "Mend the file, or confirm the label with: parapivot review"
        )


def headlines(found: Audit) -> list[str]:
    """At most four short lines, each about one kind of finding. A sound corpus gets none."""
    lines = []
    if found.suspects:
        first = found.suspects[0]
        lines.append(
            f"{plural(len(found.suspects), 'example')} may have the wrong label: "
            f"{_quoted(found.utterances[first.position].text)} reads like {first.suggested}."
        )
    if found.topics:
        topic = found.topics[0]
        lines.append(
            f"The logs have {plural(len(found.topics), 'topic')} that no label covers. "
            f"The largest has {topic.size:,} messages, such as {_quoted(topic.examples[0])}."
        )
    if found.conflicts:
        lines.append(
            f"Under more than one label: {plural(len(found.conflicts), 'text')}, "
            f"such as {_quoted(found.conflicts[0].examples[0].text)}."
        )
    if found.confusions:
        worst = found.confusions[0]
        lines.append(
            f"The most confused labels are {' and '.join(worst.labels)}, "
            f"with {worst.mistaken:,} of {worst.out_of:,} examples taken for the other."
        )
    if found.unmarked_values:
        lines.append(
            f"Marked as an entity in some rows only: {plural(len(found.unmarked_values), 'value')}, "
            f"such as {_quoted(found.unmarked_values[0].value)}."
        )
    if found.thin_labels:
        thinnest = found.thin_labels[0]
        lines.append(
            f"Too thin: {plural(len(found.thin_labels), 'label')}, "
            f"such as {thinnest.label} with {plural(thinnest.size, 'example')}."
        )
    return lines[:_MOST_HEADLINES]


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= _LONGEST_QUOTED else f'"{text[: _LONGEST_QUOTED - 3]}..."'
