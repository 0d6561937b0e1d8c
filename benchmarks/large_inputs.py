"""A million rows in each format that streams, an experiment on 2,000 labels, and review among a million paraphrases."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.support import clocked, intents, parapivot, report, write_csv
from tests.project import TRIP_COLUMNS

LINES = {
    "csv": ("id,text,label\n", lambda number, text, label: f"{number},{text} {number},{label}\n"),
    "jsonl": (
        "",
        lambda number, text, label: (
            json.dumps({"text": f"{number} {text}", "label": label, "entities": [[0, len(str(number)), "n"]]}) + "\n"
        ),
    ),
    "ft": ("", lambda number, text, label: f"__label__{label} {text} {number}\n"),
    "conll": ("", lambda number, text, label: "".join(f"{word} O\n" for word in text.split()) + f"{number} B-n\n\n"),
}


def queries():
    return [(text, label) for text, label in intents("clinc150", "train") if not set(text) & set(',"#')]


def time_imports(folder):
    rows = queries()
    for extension, (header, line) in LINES.items():
        for count in (100_000, 1_000_000):
            with Path(folder, name := f"{extension}{count}.{extension}").open("w", encoding="utf-8") as file:
                file.write(header)
                file.writelines(line(number, *rows[number % len(rows)]) for number in range(count))
            report(
                f"import, {count:,} rows of {extension}", parapivot("import", name, "--db", f"{name}.db", cwd=folder)
            )
    report(
        "import again, 1,000,000 rows of csv",
        parapivot("import", "csv1000000.csv", "--db", "csv1000000.csv.db", cwd=folder),
    )


def time_many_labels(folder):
    rows = random.Random(0).sample(queries(), 6000)
    rows = [(text, f"label{at // 3}") for at, (text, _) in enumerate(sorted(rows, key=lambda row: row[::-1]))]
    trips = [(*row, "mt", "de", "mt", f"{word} {row[0]}") for row in rows for word in ("hello", "quickly")]
    parapivot("import-paraphrases", write_csv(Path(folder, "labels.csv"), TRIP_COLUMNS, trips), cwd=folder)
    report("experiment, 2,000 labels and 6,000 rows", parapivot("experiment", "--no-judge", cwd=folder))


def time_review(folder, utterances=100_000):
    """The corpus is in a language that no model knows, so that the store is ready in minutes."""
    rows = queries()
    originals = (
        (f"{text} {number}", label) for number in range(utterances) for text, label in [rows[number % len(rows)]]
    )
    trips = ((text, label, "mt", "de", "mt", f"{word} {text}") for text, label in originals for word in "abcdefghij")
    where = ["--db", str(Path(folder, "review.db"))]
    parapivot(
        "import-paraphrases", write_csv(Path(folder, "many.csv"), TRIP_COLUMNS, trips), "--language", "sw", *where
    )
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "parapivot", "review", *where],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as server:
        address, _, token = server.stdout.readline().strip().partition("?token=")
        report(f"review, {10 * utterances:,} paraphrases: first start", time.perf_counter() - started)

        def ask(**body):
            with urlopen(Request(f"{address}sync", json.dumps(body).encode(), {"X-Token": token})) as response:
                return json.load(response)

        cards = [{"id": each} for each in ask(wants_list=True)["list"][-12:]]
        row = ask(cards=cards, filters={"everything": True})["cards"][cards[0]["id"]]["rows"][0]
        keep = {"utterance": row["utterance"], "paraphrase": row["paraphrase"], "decision": "keep"}
        for name, request in (
            ("a page", lambda: ask(cards=cards)),
            (
                "a label, with rejected ones",
                lambda: ask(wants_list=True, filters={"label": rows[0][1], "everything": True}),
            ),
            ("a search that finds nothing", lambda: ask(wants_list=True, filters={"search": "zebra crossing"})),
            ("a search that finds much", lambda: ask(wants_list=True, filters={"search": "the"})),
            ("a decision", lambda: ask(actions=[keep | {"id": str(time.perf_counter())}])),
        ):
            times = [clocked(request)[1] for _ in range(30)]
            print(
                f"  {name}: median {1000 * statistics.median(times):.0f} ms, slowest {1000 * max(times):.0f} ms",
                flush=True,
            )
        started = time.perf_counter()
        while not ask()["standing"]["is_settled"]:
            time.sleep(0.1)
        report("  working out the export again", time.perf_counter() - started)
        server.terminate()


def main():
    for measure in (time_imports, time_many_labels, time_review):
        with tempfile.TemporaryDirectory() as folder:
            measure(folder)
