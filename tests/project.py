"""Drives the command line as a user would."""

import csv
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from typer.testing import CliRunner

from parapivot.cli import app
from parapivot.store.database import Store
from tests.standins.server import KEY
from tests.standins.vendors import VENDORS

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/intents.csv"
# The judge would throw out what the stand-ins make, and takes seconds to load.
NO_JUDGE = ("--no-judge",)
UNJUDGED = (*NO_JUDGE, "--keep", "varied")
TOKEN_PRICES = {"price_per_million_input_tokens": 1, "price_per_million_output_tokens": 4}
TRIP_COLUMNS = ["utterance", "label", "forward_engine", "pivot", "back_engine", "paraphrase"]


def sentences(count, start=0):
    return [f"please send parcel number {number} to my house" for number in range(start, start + count)]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.005)


class Project(ExitStack):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.folder, self.monkeypatch, self.engines = folder, monkeypatch, {}
        monkeypatch.setenv("TEST_KEY", KEY)

    def __call__(self, *arguments, code=0, typed=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def refuses(self, *arguments, code=2):
        """The one message that the command fails with."""
        result = self(*arguments, code=code)
        assert result.stderr.count("Error:") == 1 and "PARAPIVOT_DEBUG" not in result.stderr
        return result.stderr

    def start(self, *arguments, through=(), **options):
        command = [*through, sys.executable, "-m", "parapivot", *list(map(str, arguments))]
        process = subprocess.Popen(
            command, **{"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
        )
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def store(self, **options):
        return self.enter_context(Store(os.environ.get("PARAPIVOT_DB", "parapivot.db"), **options)).open()

    def sql(self, query):
        return [tuple(row.values()) for row in self.json("sql", query)["rows"]]

    def rows(self):
        columns = "corpus, utterance, labels, forward_engine, pivot, back_engine, pivot_text, paraphrase"
        return sorted(self.sql(f"SELECT {columns} FROM paraphrases"))

    def write(self, name, content, encoding="utf-8"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    def write_csv(self, name, rows, header=("text", "label")):
        path = self.write(name, "")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def add_texts(self, texts, *options, name="texts.csv"):
        return self.json("import", self.write_csv(name, [(text, "a") for text in texts]), *options)

    def add_trips(self, trips, *options):
        """Rows of utterance, label, pivot and paraphrase."""
        rows = [(text, label, "mt", pivot, "mt", paraphrase) for text, label, pivot, paraphrase in trips]
        return self.json("import-paraphrases", self.write_csv("trips.csv", rows, TRIP_COLUMNS), *options)

    def configure(self, name, **settings):
        self.engines[name] = self.engines.get(name, {}) | settings
        tables = [
            f"[engines.{name}]\n"
            + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None)
            for name, table in self.engines.items()
        ]
        self.write("parapivot.toml", "\n".join(tables))

    def serve(self, kind, name=None, latency=0.0, **settings):
        service = self.enter_context(VENDORS[kind](latency))
        model = {"model": "chat"} if kind == "openai" else {}
        self.configure(name or kind, **{"kind": kind, "url": service.url, "api_key_env": "TEST_KEY"} | model | settings)
        return service

    def crawl(self, engine="google", pivot="de", *options, code=0):
        return self("crawl", "--engine", engine, "--pivot", pivot, "--max-cost", 1000, *options, code=code)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def read_lines(self, name):
        return [json.loads(line) for line in self.read(name).splitlines()]
