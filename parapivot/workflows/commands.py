"""Command lines to suggest, which work on the same store as the one that is running."""

import shlex

from parapivot.crawler.store.corpora import Corpus
from parapivot.workflows.context import Context
from parapivot.workflows.options import DEFAULT_DB


def command_line(context: Context, corpus: Corpus, *words: str) -> str:
    store = context.store
    # A server's address may hold a password.
    db = ["--db", store.name] if store.path and store.name != DEFAULT_DB else []
    return shlex.join(["parapivot", *words, "--corpus", corpus.name, *db])
