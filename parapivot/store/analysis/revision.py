"""Telling cheaply whether anything but people's decisions has changed for a corpus."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import func, select

from parapivot.store.corpora import Corpus, list_files, read_glossary
from parapivot.store.database import Store
from parapivot.store.schema import corpus_settings, round_trips, utterances


def revision_of(store: Store, corpus: Corpus, *other_files: Path) -> list[object]:
    """It differs after a crawl or an import, and when one of the corpus's files or of the others is saved."""
    with store.reading() as connection:
        files = list_files(connection, corpus)
        facts: list[object] = [files, read_glossary(connection, corpus)]
        facts += connection.execute(select(corpus_settings).filter_by(corpus_id=corpus.id)).all()
        for table in (round_trips, utterances):
            facts += (connection.scalar(select(of).select_from(table)) for of in (func.count(), func.max(table.c.id)))
    folders = {Path(each.layout["folder"]) for each in files if "folder" in each.layout}
    for path in (*(each.path for each in files), *sorted(folders), *other_files):
        with suppress(OSError):
            status = path.stat()
            facts.append(sorted(path.iterdir()) if path.is_dir() else (path, status.st_mtime_ns, status.st_size))
    return facts
