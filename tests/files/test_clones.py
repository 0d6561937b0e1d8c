"""A project that was cloned without its store, or copied with it. The examples are model-written."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.store.corpora import choose_corpus
from tests.files.test_in_place import (
    DELETED,
    HUMAN,
    LOST,
    NLU,
    REWORDED,
    UNTOUCHED,
    clone,
    decisions,
    rows,
    snapshot,
    start,
    without,
)
from tests.project import UNJUDGED

WRITE = ("crawl", "--engine", "openai", "--pivot", "written")
FOUND, FLIGHT = "i lost my bank card", "Book a flight to [Oslo](city)"


def export(project, *options):
    return project.json("export", "data", "--force", *UNJUDGED, *options)


def decide(project, *made):
    with project.store().reading() as connection:
        corpus = choose_corpus(connection, "data")
    save_decisions(project.store(), made, corpus)


@pytest.mark.parametrize("name", ["nlu.yml", "nlu.csv"])
def test_a_clone_keeps_its_generated_rows_until_they_or_their_utterances_are_deleted(project, name):
    start(project, name)
    before, path = snapshot(), Path("data", name)
    clone(project)
    assert "lacked 4 of the generated rows" in project("import", "data").stderr
    export(project)
    assert snapshot() == before and not decisions(project)
    assert project.json("rank", *UNJUDGED)["rows"] == []
    without(path, DELETED)
    path.write_text(path.read_text().replace(HUMAN, "Hi", 1))
    export(project)
    assert decisions(project) == [("reject", DELETED)]
    assert (REWORDED, "lost") in rows(path) and not {(DELETED, "lost"), (UNTOUCHED, "agent")} & rows(path)


def test_a_clone_keeps_the_rows_of_every_source_and_pays_for_no_label_twice(project):
    chat, path = project.serve("openai"), Path("data/nlu.yml")
    project.write(path, NLU + f"  - intent: book_flight\n    examples: |\n      - {FLIGHT}\n")
    project("import", "data", "--values", project.write("values.yml", "city: [Lisbon, Madrid]"))
    project("import", project.write("logs.txt", f"{FOUND}\n"), "--corpus", "data", "--split", "unlabelled")
    project(*WRITE[:-1], "written,values,name")
    sources, before = export(project)["sources"], snapshot()
    assert len(sources) == 4
    shutil.copy("parapivot.toml", project.write("clone/parapivot.toml", ""))
    clone(project)
    project("import", "data")
    assert export(project)["sources"] == sources and snapshot() == before

    chat.briefs.clear()
    path.write_text(path.read_text() + "  - intent: weather\n    examples: |\n      - Is it raining?\n")
    project("import", "data")
    project(*WRITE)
    assert {LOST, HUMAN, "Is it raining?"} & {example for _, example in chat.briefs} == {"Is it raining?"}
    path.write_text(path.read_text().replace("intent:   lost  #", "intent: agent #"))
    export(project)
    assert not {text for text, _ in rows(path) if text == FOUND or text.startswith(f"{LOST}, wording")}


def test_what_people_accepted_holds_in_a_clone_without_their_decisions_and_with_them(project):
    odd, typed, moved = "Bananas are yellow", "my plastic is gone", "Somebody stole my card"
    path = start(project, "nlu.yml", trips=[(LOST, "", "de", odd), (LOST, "", "fr", moved)])
    made = [
        Decision(LOST, odd, "keep"),
        Decision(LOST, typed, "own"),
        Decision(LOST, moved, "label", labels=("theft",)),
    ]
    decide(project, *made)
    export(project)
    project("review", "--save", "data/.decisions.jsonl")
    before, path = snapshot(), Path("data/nlu.yml")
    assert {(odd, "lost"), (typed, "lost"), (moved, "theft")} <= rows(path)
    clone(project)
    assert project.json("import", "data")["train"] == 2
    export(project)
    assert path.read_bytes() == before[str(path)]
    project("review", "--load", "data/.decisions.jsonl")
    decide(project, Decision(LOST, odd, "reject"))
    export(project)
    assert {(odd, "lost"), (typed, "lost"), (moved, "theft")} - rows(path) == {(odd, "lost")}


@pytest.mark.parametrize("knows_its_place", [True, False])
@pytest.mark.parametrize("is_moved", [True, False])
def test_a_store_that_travelled_follows_the_files_beside_it(project, tmp_path_factory, is_moved, knows_its_place):
    old, new = start(project, "nlu.yml"), tmp_path_factory.mktemp("copy")
    if not knows_its_place:
        with closing(sqlite3.connect("parapivot.db")) as store, store:
            store.execute("UPDATE files SET layout = json_remove(layout, '$.store')")
    shutil.copytree(project.folder, new, dirs_exist_ok=True)
    shutil.rmtree("data") if is_moved else without(old, DELETED)
    without(new / "data/nlu.yml", REWORDED)
    project.monkeypatch.chdir(new / "data")
    project.monkeypatch.setenv("PARAPIVOT_DB", "../parapivot.db")
    project("export", ".", "--force", *UNJUDGED)
    assert decisions(project) == [("reject", REWORDED)] and (DELETED, "lost") in rows(Path("nlu.yml"))
    assert project.sql("SELECT path FROM exports") == [(str(new / "data"),)]
    assert project.json("import", ".", "--corpus", "data")["train"] == 2


def test_a_store_that_was_moved_alone_keeps_to_its_files(project):
    path = start(project, "nlu.yml")
    Path("parapivot.db").rename(project.write("stores/a.db", ""))
    project.write("stores/data/report.html", "")
    project.monkeypatch.setenv("PARAPIVOT_DB", "stores/a.db")
    without(path, DELETED)
    export(project)
    assert decisions(project) == [("reject", DELETED)]
