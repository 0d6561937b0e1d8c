"""Where a corpus was exported to, so that a report can say which file it is about."""

from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import delete, select

from parapivot.store.corpora import Corpus
from parapivot.store.database import Store
from parapivot.store.schema import exports


def note_export(store: Store, corpus: Corpus, path: Path) -> None:
    key = {"corpus_id": corpus.id, "path": str(path.resolve())}
    with store.writing() as connection:
        connection.execute(delete(exports).filter_by(**key))
        connection.execute(exports.insert().values(**key, written_at=datetime.now(UTC).isoformat()))


def exported_paths(store: Store, corpus: Corpus) -> list[Path]:
    """The exports that are still on disk, the newest first."""
    query = select(exports.c.path).filter_by(corpus_id=corpus.id).order_by(exports.c.written_at.desc())
    with store.reading() as connection:
        return [path for path in map(Path, connection.scalars(query)) if path.exists()]
