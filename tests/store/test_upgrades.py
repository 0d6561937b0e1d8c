"""What each released version stored opens whole, and can be worked with."""

import gzip
import hashlib
import os
import sqlite3
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from parapivot.store.database import Store
from parapivot.store.schema import metadata
from tests.project import NO_JUDGE, ROOT, UNJUDGED

RELEASED = ROOT / "tests/released"
COMMITS = ["9eeec6b", "c146b3d", "f823f9b", "352d4b4", "a404435"]
# Add each migration here when it is released.
MIGRATIONS = {
    "0001": "31604e9a13ff0f3d",
    "0002": "8bc4c5599e23c80a",
    "0003": "de9dccfb10fdc4bb",
    "0004": "5608963995d3d876",
    "0005": "90741da1acb48829",
    "0006": "5cf6065e8493f1eb",
    "0007": "9fad19daaaa115ee",
}


def restore(commit):
    url = os.environ.get("PARAPIVOT_DB")
    dump = gzip.decompress((RELEASED / f"{commit}.{'postgres' if url else 'sqlite'}.sql.gz").read_bytes()).decode()
    with closing(psycopg.connect(url, autocommit=True) if url else sqlite3.connect("parapivot.db")) as connection:
        connection.execute(dump) if url else connection.executescript(f"PRAGMA journal_mode=WAL; {dump}")


def contents(columns=None):
    """Each table's columns and rows, read without upgrading."""
    with Store(os.environ.get("PARAPIVOT_DB", "parapivot.db")) as store, store.reading() as connection:
        found = inspect(connection)
        columns = columns or {
            table: [each["name"] for each in found.get_columns(table) if each["name"] in metadata.tables[table].c]
            for table in set(found.get_table_names()) - {"alembic_version"}
        }
        queries = {table: f"SELECT {', '.join(names)} FROM {table}" for table, names in columns.items()}
        return columns, {
            table: sorted(map(repr, connection.exec_driver_sql(query))) for table, query in queries.items()
        }


def test_no_released_migration_has_been_edited():
    for number, digest in MIGRATIONS.items():
        [path] = (ROOT / "migrations/versions").glob(f"parapivot_{number}_*.py")
        assert hashlib.sha256(path.read_text(encoding="utf-8").encode()).hexdigest()[:16] == digest, path.name


@pytest.mark.parametrize("commit", COMMITS)
def test_a_released_store_is_upgraded_whole_and_every_writing_command_works(either, commit):
    restore(commit)
    columns, before = contents()
    assert all(before.values())
    paraphrases = either.rows()
    assert sum(row[3] == "google" for row in paraphrases) == 22 and contents(columns)[1] == before
    with either.store().reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []

    google = either.serve("google")
    either("crawl")
    either("paraphrase", "a text on the spot", "--engine", "google", "--pivot", "de", *UNJUDGED)
    assert not google.served and either.rows() == paraphrases
    either.add_texts(["one more text"], "--corpus", "intents")
    either("crawl", "--max-cost", 1, "--retry-failed")
    assert sum(len(each.texts) for each in google.served) == 4
    either.add_trips([("one more text", "a", "fr", "another text")])
    either.write("new.txt", "the parcel ||| le colis\nthe box ||| le colis\n")
    either("phrases", "mine", "new.txt", "--pivot", "fr", "--alignments", either.write("links", "0-0 1-1\n" * 2))
    either("phrases", "rewrite", "--no-meaning")
    either("rank", "--no-meaning")
    either("export", "out.csv", *UNJUDGED)
    either("train", "new.model", "--features", "words", *NO_JUDGE)
    either("experiment", "--features", "words", "--no-extras", *UNJUDGED)
    either("crawl", "--forget", "--pivot", "de")
    either("discard", "google", "--yes")
    either("remove", "intents", "--yes")
    assert either.sql("SELECT text FROM texts") == [("a text on the spot",)]


@pytest.mark.parametrize("commit", COMMITS)
def test_a_released_model_file_predicts(project, commit):
    texts = ["--text", "where has my parcel got to", "--text", "please cancel that order"]
    rows = project.json("predict", RELEASED / f"{commit}.model", *texts)["rows"]
    assert [row["labels"] for row in rows] == [["track_order"], ["cancel_order"]]


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("folder_too", [False, True])
def test_a_read_only_store_can_be_read_and_is_left_as_it_is(project, is_old, folder_too):
    restore(COMMITS[-1])
    is_old or project("status")
    project.serve("google")
    store = project.folder / "parapivot.db"
    before = store.read_bytes()
    store.chmod(0o444)
    project.folder.chmod(0o555 if folder_too else 0o755)
    project.callback(project.folder.chmod, 0o755)
    # Root may write anywhere, until it gives that right up.
    plainly = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)
    for command in (["status"], ["sql", "SELECT * FROM paraphrases"], ["crawl", "--dry-run"]):
        assert project.start(*command, through=plainly).wait() == 0
    assert "is read-only" in project.start("crawl", "--forget", through=plainly).communicate()[1].splitlines()[-1]
    assert store.read_bytes() == before and not list(project.folder.glob("*.db-*"))


def test_an_old_sqlite_is_named(project, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 31, 1))
    assert "3.35 or newer" in project.refuses("status", code=1)
