"""Records a release's formats: python -m tests.released.record CHECKOUT COMMIT

CHECKOUT holds that release's code. It needs the servers of .ci/servers, and pg_dump.
"""

import gzip
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import create_engine, inspect, make_url

from tests.project import EXAMPLE
from tests.standins.server import KEY
from tests.standins.vendors import Google

HERE = Path(__file__).parent


def fill(checkout, folder, db):
    """Runs the release's own commands, until every table has rows."""

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": checkout, "PARAPIVOT_DB": db, "GOOGLE_API_KEY": KEY}
        subprocess.run([sys.executable, "-m", "parapivot", *arguments], cwd=folder, env=environment, check=True)

    lines = EXAMPLE.read_text().splitlines()
    labels = list(dict.fromkeys(line.rpartition(",")[2] for line in lines[1:]))[:2]
    rows = [row for label in labels for row in [line for line in lines if line.endswith(label)][:11]]
    (folder / "intents.csv").write_text("\n".join([lines[0], *rows, f"send it to [Oslo](city),{labels[0]}", ""]))
    (folder / "pairs.txt").write_text("my parcel ||| mon colis\nmy package ||| mon colis\n")
    (folder / "links.txt").write_text("0-0 1-1\n0-0 1-1\n")
    with Google() as google:
        google.script = lambda texts: "empty" if len(google.served) == 0 else None
        (folder / "parapivot.toml").write_text(f'[engines.google]\nurl = "{google.url}"\n')
        (folder / "terms.txt").write_text("Acme\n")
        glossary = ["--glossary", "terms.txt"] if any(Path(checkout).glob("*/text/glossary.py")) else []
        run("run", "intents.csv", "--engine", "google", "--pivot", "de", "--max-cost", "1", "--out", "out", *glossary)
        if Path(checkout, "parapivot/review").exists():
            (folder / "logs.txt").write_text("where has my parcel got to\nplease cancel that order\n")
            run("import", "logs.txt", "--corpus", "intents", "--split", "unlabelled")
            decision = '{"utterance": "send it to Oslo", "paraphrase": "post it to Oslo", "decision": "own"}'
            (folder / "decisions.jsonl").write_text(decision)
            run("review", "--load", "decisions.jsonl")
            run("rank")
            run("export", "out/again.csv")
        run("paraphrase", "a text on the spot", "--engine", "google", "--pivot", "de", "--max-cost", "1")
    run("train", "intents.model", "--features", "full")
    if Path(checkout, "analysis/phrases").exists():
        run("phrases", "mine", "pairs.txt", "--pivot", "fr", "--alignments", "links.txt")
    engine = create_engine(make_url(db).set(drivername="postgresql+psycopg") if "://" in db else f"sqlite:///{db}")
    with engine.begin() as connection:
        # What a killed crawl leaves.
        connection.exec_driver_sql(
            "INSERT INTO leases SELECT 1000, min(id), 1, 5, 'elsewhere', '1@0.0', 0 FROM directions"
        )
        tables = inspect(connection).get_table_names()
        if "parallel_corpora" in tables:
            connection.exec_driver_sql("UPDATE parallel_corpora SET machine = 'elsewhere'")
        empty = [table for table in tables if not connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()]
        assert not empty, empty
    engine.dispose()


def save(dump, folder, name):
    (HERE / name).write_bytes(gzip.compress(dump.replace(str(folder), "/data").encode(), mtime=0))


def main(checkout, commit):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        fill(checkout, folder, str(folder / "parapivot.db"))
        with closing(sqlite3.connect(folder / "parapivot.db")) as connection:
            save("\n".join(connection.iterdump()), folder, f"{commit}.sqlite.sql.gz")
        shutil.copyfile(folder / "intents.model", HERE / f"{commit}.model")
        # One store does not overwrite what another wrote.
        shutil.rmtree(folder / "out")
        (folder / "intents.model").unlink()
        server = os.environ["PARAPIVOT_TEST_POSTGRES"]
        url = f"{server.rpartition('/')[0]}/released_{commit}"
        subprocess.run(["createdb", "--maintenance-db", server, f"released_{commit}"], check=True)
        fill(checkout, folder, url)
        dump = subprocess.run(["pg_dump", "--inserts", "--no-owner", url], check=True, capture_output=True, text=True)
        save(
            re.sub(r"(?m)^(\\|--|SET |SELECT pg_catalog.set_config).*\n", "", dump.stdout),
            folder,
            f"{commit}.postgres.sql.gz",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
