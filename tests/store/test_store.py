"""Migrations, refusing what is not ours, and read-only queries."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from hashlib import blake2b

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from parapivot.store.database import Store
from parapivot.store.schema import REVISION, metadata
from parapivot.store.texts import fetch_texts, intern_texts
from tests.project import EXAMPLE, ROOT, UNJUDGED


def test_the_migrated_schema_equals_the_models(either):
    either.add_texts(["a"])
    with either.store().reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert ScriptDirectory.from_config(Config(ROOT / "alembic.ini")).get_heads() == [REVISION]


def test_a_store_of_the_first_release_opens_whole_and_pays_for_nothing_again(either):
    store, config = (
        either.enter_context(Store(os.environ.get("PARAPIVOT_DB", "parapivot.db"))),
        Config(ROOT / "alembic.ini"),
    )
    store.prepare_file()
    with store.writing() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "parapivot_0002")
        for each in ("my card broke", "meine Karte brach", "my card failed"):
            row = {"digest": blake2b(each.encode(), digest_size=16).digest(), "text": each}
            connection.execute(text("INSERT INTO texts (digest, text) VALUES (:digest, :text)"), row)
        connection.exec_driver_sql(
            "INSERT INTO directions (identity, source_language, target_language) "
            "VALUES ('google', 'en', 'de'), ('google', 'de', 'en')"
        )
        connection.exec_driver_sql("INSERT INTO hops VALUES (1, 1, 2), (2, 2, 3)")
        connection.exec_driver_sql(f"INSERT INTO leases VALUES (1, 1, 1, 1, 'far', 'away', {time.time()})")
    assert "older parapivot is crawling" in either.refuses("status", code=1)
    with store.writing() as connection:
        connection.exec_driver_sql("DELETE FROM leases")
    service = either.serve("google")
    either.add_texts(["a new text first", "my card broke"])
    either.crawl()
    assert ("my card broke", "my card failed") in either.sql("SELECT utterance, paraphrase FROM paraphrases")
    assert len(service.served) == 2 and either.sql("SELECT count(*) FROM translations") == [(4,)]


def test_a_text_has_one_id_across_writers_undone_work_and_keying(either, monkeypatch):
    monkeypatch.setattr("parapivot.store.texts._MOST_WITHOUT_KEYS", 7)
    either.add_texts(["a"])
    writers, generator, known = [either.store(), either.store()], random.Random(0), {}
    for _ in range(150):
        wanted = [f'é "{generator.randrange(200)}"\\\n🙏' for _ in range(generator.randrange(5))]
        with generator.choice(writers).writing() as connection:
            ids = intern_texts(connection, wanted)
            assert fetch_texts(connection, ids.values()) == {key: each for each, key in ids.items()}
            if generator.random() < 0.3:
                connection.rollback()
            else:
                assert all(known.setdefault(each, key) == key for each, key in ids.items())
    assert either.sql("SELECT count(*) FROM texts") == [(len(known) + 1,)]


def test_alembic_builds_a_store_from_the_checkout(project):
    environment = os.environ | {"PARAPIVOT_DB": str(project.folder / "parapivot.db")}
    subprocess.run([sys.executable, "-m", "alembic", "upgrade", "head"], cwd=ROOT, env=environment, check=True)
    assert project.json("status")["corpora"] == []


def test_any_sqlite_client_reads_the_view(project):
    project.add_trips([("hello there", "greet", "Hebrew", "hi there")])
    with closing(sqlite3.connect("parapivot.db")) as client:
        assert client.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        cursor = client.execute("SELECT * FROM paraphrases")
        assert dict(zip([column[0] for column in cursor.description], cursor.fetchone(), strict=True)) == {
            "corpus": "trips",
            "utterance_id": 1,
            "utterance": "hello there",
            "labels": '["greet"]',
            "forward_engine": "mt",
            "pivot": "he",
            "back_engine": "mt",
            "pivot_text": None,
            "paraphrase": "hi there",
            "round_trip_id": 1,
        }


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not a parapivot store"),
        ("CREATE TABLE mine (a)", "not a parapivot store"),
        ("CREATE TABLE alembic_version AS SELECT 'ab12' AS version_num", "not a parapivot store"),
        ("CREATE TABLE alembic_version AS SELECT 'parapivot_9999' AS version_num", "newer parapivot"),
    ],
)
def test_a_file_that_is_not_our_store_is_refused_and_left_alone(project, script, message):
    path = project.write("other.db", "" if script else "some notes " * 100)
    if script:
        with closing(sqlite3.connect(path)) as client:
            client.executescript(script)
    before = path.read_bytes()
    assert message in project.refuses("import", EXAMPLE, "--db", path)
    assert message in project.refuses("status", "--db", path)
    assert path.read_bytes() == before


def test_reading_commands_create_no_store(project):
    for arguments in (["status"], ["rank"], ["crawl"], ["sql", "SELECT 1"], ["export", "out.csv", *UNJUDGED]):
        assert "no store" in project.refuses(*arguments)
    assert list(project.folder.iterdir()) == []


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM utterances",
        "WITH gone AS (SELECT 1) DELETE FROM utterances RETURNING id",
        "COMMIT; DELETE FROM utterances",
        "DROP VIEW paraphrases",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'copy.db' AS other",
        "SELECT nothing FROM nowhere",
    ],
)
def test_a_query_cannot_write(either, query):
    either.add_texts(["a"])
    assert "query failed" in either.refuses("sql", query)
    assert either.sql("SELECT count(*) FROM utterances") == [(1,)]
    assert not (either.folder / "copy.db").exists()


def test_a_query_is_taken_literally_and_its_text_stays_text(either):
    either.add_texts(["50% :off \x1b[31m[bold]now"])
    assert either.sql("SELECT text, text FROM texts WHERE text LIKE '%:off%'") == [("50% :off \x1b[31m[bold]now",) * 2]
    assert "\\x1b[31m[bold]now" in either("sql", "SELECT text FROM texts").stdout


def test_a_database_password_is_never_shown(project, postgres_url):
    url = postgres_url.replace("@", ":hunter2@", 1) + "_missing"
    assert "hunter2" not in project.refuses("status", "--db", url, code=1)


def test_a_store_from_an_earlier_revision_is_upgraded_with_its_rows(project):
    environment = os.environ | {"PARAPIVOT_DB": str(project.folder / "parapivot.db")}
    subprocess.run(
        [sys.executable, "-m", "alembic", "upgrade", "parapivot_0001"], cwd=ROOT, env=environment, check=True
    )
    with closing(sqlite3.connect("parapivot.db")) as client, client:
        client.execute("INSERT INTO corpora (name, language) VALUES ('old', 'de')")
    assert project.sql("SELECT name, version_num FROM corpora, alembic_version") == [("old", REVISION)]
