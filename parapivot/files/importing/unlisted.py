"""Utterances that are crawled without joining a corpus. Their hops stay, and serve every corpus."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from parapivot.basics.errors import Abandoned, StoreError
from parapivot.basics.machine import is_running, machine_name, process_name
from parapivot.basics.records import Utterance
from parapivot.files.importing.rows import make_rows, store_messages
from parapivot.store.corpora import (
    UNLISTED,
    Corpus,
    add_corpus,
    dissolve,
    list_corpora,
    save_file,
    save_glossary,
)
from parapivot.store.database import Store
from parapivot.store.matching import replace_rows
from parapivot.store.messages import replace_messages
from parapivot.text.glossary import Glossary


@contextmanager
def unlisted_corpus(
    store: Store, utterances: Sequence[Utterance], language: str, glossary: Glossary, unlabelled: Iterable[str] = ()
) -> Iterator[Corpus]:
    """No list or view shows it, and it is deleted afterwards."""
    here = f"{UNLISTED}{machine_name()} "
    name = f"{here}{process_name()} {uuid4().hex}"
    [rows] = make_rows(store.open(create=True), [utterances], glossary)
    text_ids = store_messages(store, unlabelled)
    with store.writing() as connection:
        # A process that was killed could not delete its own.
        others = [each for each in list_corpora(connection, listed=False) if each.name.startswith(here)]
        dissolve(connection, [each for each in others if not is_running(each.name.split()[-2])])
        corpus = add_corpus(connection, name, language)
        save_glossary(connection, corpus, glossary.terms)
        file_id = save_file(connection, corpus, Path(name), Path(name), {}, {})
        replace_rows(connection, corpus, {file_id: rows})
        replace_messages(connection, file_id, text_ids)
    is_abandoned = False
    try:
        yield corpus
    except Abandoned:
        is_abandoned = True
        raise
    finally:
        if not is_abandoned:
            with suppress(StoreError), store.writing() as connection:
                dissolve(connection, [corpus])
