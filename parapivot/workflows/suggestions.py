"""Command lines to suggest, which work on the same store as the one that is running."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from parapivot.store.corpora import Corpus
from parapivot.workflows.context import Context
from parapivot.workflows.options import DEFAULT_DB, Choosing, Judging


def command_line(context: Context, corpus: Corpus, *words: str) -> str:
    store = context.store
    # A server's address may hold a password.
    db = ["--db", store.name] if store.path and store.name != DEFAULT_DB else []
    return shlex.join(["parapivot", *words, "--corpus", corpus.name, *db])


def export_command(
    context: Context, corpus: Corpus, path: Path, judging: Judging, choosing: Choosing, routes: Sequence[str] | None
) -> str:
    words = ["export", str(path), *_changed(Choosing, choosing), *_changed(Judging, judging)]
    return command_line(context, corpus, *words, *(["--route", ",".join(routes)] if routes else []))


def _changed(group: type[Choosing | Judging], options: Choosing | Judging) -> Iterator[str]:
    """The words for those of a group's options that differ from their defaults."""
    for field in fields(group):
        if (value := getattr(options, field.name)) != field.default:
            yield ("--no-" if value is False else "--") + field.name.replace("_", "-")
            if not isinstance(value, bool):
                yield str(value)
