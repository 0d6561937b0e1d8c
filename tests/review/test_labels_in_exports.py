"""Decisions about labels hold in every format, in place, and in a fresh clone. The examples are model-written."""

import json
import shutil
import zipfile

import openpyxl
import pyarrow.parquet
import pytest

from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import files_in, read_file
from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.store.corpora import choose_corpus
from tests.files.samples import lines, table
from tests.project import UNJUDGED

ROOM, CAB, JOKE = "book a room for me", "call a cab for me", "tell me a joke"
MISFILED, STRAY = "I need a taxi now", "sing me a song"
ORIGINALS = {"hotel": [MISFILED, ROOM, STRAY], "taxi": [CAB], "oos": [JOKE]}
FOLLOWER, MOVED = "I want a taxi now", "book a cab for me"
TRIPS = [(MISFILED, "", "de", FOLLOWER), (ROOM, "", "de", MOVED)]
WEATHER, PIZZA = "how is the weather", "order a pizza"
DECISIONS = [
    Decision(MISFILED, "", "label", labels=("taxi",), was=("hotel",)),
    Decision(STRAY, "", "out_of_scope", was=("hotel",)),
    Decision(ROOM, MOVED, "label", labels=("taxi",)),
    Decision("", WEATHER, "out_of_scope"),
    Decision("", PIZZA, "label", labels=("food",)),
]
OWN = {(ROOM, "hotel"), (CAB, "taxi"), (MISFILED, "taxi"), (JOKE, "oos"), (STRAY, "oos")}
ADDED = {(FOLLOWER, "taxi"), (MOVED, "taxi"), (WEATHER, "oos"), (PIZZA, "food")}
PAIRS = [(text, label) for label, texts in ORIGINALS.items() for text in texts]


def grouped(heading, line, head=""):
    return head + "".join(heading % label + "".join(line % each for each in own) for label, own in ORIGINALS.items())


def task(text, label):
    return {"data": {"text": text}, "annotations": [{"result": [{"from_name": "i", "value": {"choices": [label]}}]}]}


FILES = {
    "plain.csv": table(["text", "label", "answer"], *([text, label, f"{label}!"] for text, label in PAIRS)),
    "cx.csv": table(
        ["Intent Display Name", "Language", "Phrase"],
        *([label, "en", text] if text == ORIGINALS[label][0] else ["", "", text] for text, label in PAIRS),
    ),
    "one-hot.csv": table(
        ["text", *ORIGINALS], *([text, *(int(e == label) for e in ORIGINALS)] for text, label in PAIRS)
    ),
    "cats.jsonl": lines(*({"text": text, "cats": {e: float(e == label) for e in ORIGINALS}} for text, label in PAIRS)),
    "studio.json": json.dumps([task(*each) for each in PAIRS]),
    "luis.json": json.dumps(
        {
            "luis_schema_version": "7.0.0",
            "intents": [{"name": label} for label in ORIGINALS],
            "utterances": [{"text": text, "intent": label} for text, label in PAIRS],
        }
    ),
    "tags.json": json.dumps(
        {"intents": [{"tag": k, "patterns": v, "responses": ["Ok"]} for k, v in ORIGINALS.items()]}
    ),
    "snips.json": json.dumps(
        {"intents": {k: {"utterances": [{"data": [{"text": e}]} for e in v]} for k, v in ORIGINALS.items()}}
    ),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in PAIRS),
    "atis.iob": "".join(f"BOS {text} EOS\tO {'O ' * len(text.split())}{label}\n" for text, label in PAIRS),
    "slots.conll": "".join(
        f"# intent = {label}\n" + "".join(f"{word}\t{label}\tO\n" for word in text.split()) + "\n"
        for text, label in PAIRS
    ),
    "nlu.yml": grouped("- intent: %s\n  examples: |\n", "    - %s\n", "nlu:\n"),
    "listed.yml": grouped("- intent: %s\n  examples:\n", "  - text: %s\n", "nlu:\n"),
    "nlu.md": grouped("\n## intent:%s\n", "- %s\n"),
}
# These have no place for a label that they lack.
CLOSED = ("one-hot.csv", "agent.zip", "agent")


def write(project, name):
    path = project.folder / name
    if name.startswith("agent"):
        with zipfile.ZipFile("agent.zip", "w") as agent:
            for label, texts in ORIGINALS.items():
                agent.writestr(f"intents/{label}.json", json.dumps({"name": label}))
                agent.writestr(
                    f"intents/{label}_usersays_en.json", json.dumps([{"data": [{"text": e}]} for e in texts])
                )
            agent.extractall("agent")
    elif name == "book.xlsx":
        workbook = openpyxl.Workbook()
        for row in [("text", "label"), *PAIRS]:
            workbook.active.append(row)
        workbook.save(path)
    elif name == "data.parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([{"text": a, "label": b} for a, b in PAIRS]), path)
    else:
        project.write(name, FILES[name])
    return path


def rows_in(path, **options):
    paths = [each for each in files_in(path) if "_usersays_" in each.name] if path.is_dir() else [path]
    readings = [read_file(each, ReadOptions(**options)) for each in paths]
    own = sorted((each.text, *each.labels) for reading in readings for each in reading.utterances)
    added = sorted((row.utterance.text, *row.utterance.labels) for reading in readings for row in reading.marked)
    return own, added


def start(project, name, decisions=DECISIONS):
    project("import", path := write(project, name), "--corpus", "mine")
    project.add_trips(TRIPS, "--corpus", "mine")
    with project.store().reading() as connection:
        save_decisions(project.store(), decisions, choose_corpus(connection, "mine"))
    return path


@pytest.mark.parametrize("name", [*FILES, "book.xlsx", "data.parquet", "agent.zip", "agent"])
def test_they_hold_in_the_files_own_format_also_in_place_and_twice(project, name):
    path, added = start(project, name), ADDED - {(PIZZA, "food")} if name in CLOSED else ADDED
    written = set()
    for _ in range(2):
        report = project.json("export", path, "--force", *UNJUDGED)
        assert rows_in(path) == (sorted(OWN), sorted(added))
        assert any("cannot hold" in each for each in report["altered"]) == (name in CLOSED)
        written.add(b"" if path.is_dir() else path.read_bytes())
    assert len(written) == 1 and len(project.sql("SELECT * FROM reviewed")) == len(DECISIONS)
    content = written.pop()
    if name == "plain.csv":
        assert f"{MISFILED},taxi,taxi!".encode() in content and f"{PIZZA},food,,".encode() in content
    if name == "luis.json":
        assert {"name": "food"} in json.loads(content)["intents"]
    if name in ("cx.csv", "nlu.md"):
        assert content.count(b"taxi,en") + content.count(b"intent:taxi") == 1


def test_they_hold_after_an_import_in_other_formats_and_in_a_fresh_clone(either):
    path = start(either, "nlu.yml")
    either("import", path)
    either("review", "--save", "decisions.jsonl")
    assert either.read_lines("decisions.jsonl")[2] == {
        "utterance": MISFILED,
        "was": ["hotel"],
        "decision": "label",
        "labels": ["taxi"],
    }
    clone = "--corpus", "mine", "--db", "clone.db"
    either("import", path, *clone)
    either.add_trips(TRIPS, *clone)
    either("review", "--load", "decisions.jsonl", *clone)
    for name, store in (("a.csv", ()), ("b.jsonl", clone), ("c.yml", clone), ("d.yml", ("--flat",))):
        either("export", name, *UNJUDGED, *store)
        assert rows_in(either.folder / name) == (sorted(OWN), sorted(ADDED))
    assert path.read_text() == FILES["nlu.yml"]
    assert "5 decisions" in either("remove", "mine", "--yes").stderr
    assert either.sql("SELECT count(*) FROM texts") == [(0,)]


def test_what_is_out_of_scope_stays_out_of_a_file_that_has_no_such_label(project):
    path = start(project, "plain.csv")
    path.write_text(path.read_text().replace(",oos,", ",fun,"))
    report = project.json("export", "out.csv", *UNJUDGED)
    own, added = rows_in(project.folder / "out.csv")
    assert not {STRAY, WEATHER} & {text for text, _ in own + added} and len(own + added) == 7
    assert report["altered"]["originals left out, since they were called out of scope in review"] == 1


def test_the_file_has_the_last_word(project):
    path = start(project, "plain.csv")
    project("export", path, "--force", *UNJUDGED)
    rows = path.read_text().replace(f"{MISFILED},taxi", f"{MISFILED},oos").replace(MOVED, "get me a cab").splitlines()
    path.write_text("\n".join(row for row in rows if not row.startswith((PIZZA, WEATHER))) + "\n")
    for _ in range(2):
        project("export", path, "--force", *UNJUDGED)
        own, added = rows_in(path)
        assert (MISFILED, "oos") in own and set(added) - {(FOLLOWER, "oos")} == {("get me a cab", "taxi")}


def test_a_label_that_the_format_cannot_hold_stops_the_export_and_leaves_the_file(project):
    path = start(project, "one-hot.csv", [Decision(ROOM, "", "label", labels=("food",), was=("hotel",))])
    shutil.copy(path, "before.csv")
    assert "under the label food" in project.refuses("export", path, "--force", *UNJUDGED)
    assert path.read_bytes() == project.read("before.csv")
