"""Decisions survive their trips through files and sheets, and leak nothing on the way. Examples are model-written."""

import pytest

import parapivot
from tests.examples import HUMAN, LOST, TRIPS
from tests.project import UNJUDGED
from tests.review.sheets import exported, read_sheet, save_sheet

SAVE, LOAD = ("review", "--save", "d.jsonl"), ("review", "--load", "d.jsonl")
LOSS, GONE = "I lost my card", "My card has been lost"
CARD = "4111 1111 1111 1111"
LEAKY = f"I have lost my card {CARD}"


@pytest.fixture
def api(project):
    project.add_trips(TRIPS)
    return parapivot.Project()


def decided(project, *options):
    rows = project.json("sql", "SELECT paraphrase, coalesce(edited, decision) AS said FROM reviewed", *options)["rows"]
    return {row["paraphrase"]: row["said"] for row in rows}


def test_loading_takes_a_colleagues_changes_and_keeps_newer_decisions(either):
    either.add_trips(TRIPS)
    api = parapivot.Project()
    api.decide(LOST, LOSS, "edit", "My card is gone")
    api.decide(LOST, GONE, "keep")
    api.decide(HUMAN, "a person, please", "own")
    either(*SAVE)
    api.decide(LOST, LOSS, "edit", "My card has vanished")
    api.decide(HUMAN, "a person, please", "undo")
    either.write("d.jsonl", either.read("d.jsonl").replace(b'"keep"', b'"reject"'))
    assert "Load it first" in either.refuses(*SAVE)
    for _ in range(2):
        assert "Kept 2 newer decisions" in either(*LOAD).stderr
        assert decided(either) == {LOSS: "My card has vanished", GONE: "reject"}
    either(*SAVE)
    assert len(either.read_lines("d.jsonl")) == 2 and b"vanished" in either.read("d.jsonl")


def test_a_change_on_both_sides_stops_the_load_until_one_is_chosen(project, api):
    api.decide(LOST, LOSS, "keep")
    project(*SAVE)
    api.decide(LOST, LOSS, "edit", "My card is gone")
    project.write("d.jsonl", project.read("d.jsonl").replace(b'"keep"', b'"reject"'))
    assert "line 1" in project.refuses(*LOAD) and decided(project) == {LOSS: "My card is gone"}
    project(*LOAD, "--force")
    assert decided(project) == {LOSS: "reject"}


def test_a_save_spares_another_corpuss_file_and_an_export(project, api):
    api.decide(LOST, LOSS, "reject")
    project(*SAVE)
    project("export", "out.jsonl", *UNJUDGED)
    before = project.read("d.jsonl"), project.read("out.jsonl")
    project.add_texts(["what time is it"])
    assert "another corpus" in project.refuses(*SAVE, "--corpus", "texts")
    assert "not a decision" in project.refuses("review", "--save", "out.jsonl", "--corpus", "trips")
    assert (project.read("d.jsonl"), project.read("out.jsonl")) == before


def test_a_rejection_covers_the_same_words_spelt_out(project):
    source, short, long = "Please cancel my order", "I'd like to cancel my order", "I would like to cancel my order."
    project.add_trips([(source, "a", "de", short), (source, "a", "fr", long)])
    parapivot.Project().decide(source, short, "reject")
    assert exported(project, source=source) == []


def test_a_kept_paraphrase_keeps_its_route_when_another_is_chosen(project, api):
    pivot = next(pivot for _, _, pivot, text in TRIPS if text == GONE)
    api.decide(LOST, GONE, "keep")
    exported(project, "--pivot", "it")
    assert [row["route"] for row in project.read_lines("out.jsonl") if row["text"] == GONE] == [f"mt:{pivot}:mt"]


def apply_with(project, paraphrase, **cells):
    project("review", "--out", "sheet.csv", "--force", *UNJUDGED)
    header, *rows = read_sheet(project.folder / "sheet.csv")
    row = next(row for row in rows if row[1].startswith(paraphrase))
    for name, cell in cells.items():
        row[header.index(name.rstrip("_"))] = cell
    save_sheet(project.folder / "sheet.csv", [header, *rows])
    return "review", "--apply", "sheet.csv"


def test_a_sheet_never_ignores_a_changed_cell(project, api):
    assert "under `new label`" in project.refuses(*apply_with(project, LOSS, label="stolen", decision="keep"))
    assert "under `edited`" in project.refuses(*apply_with(project, LOSS, paraphrase_="I dropped my card"))
    assert not decided(project)
    project(*apply_with(project, GONE, paraphrase_="My card has been lost.", decision="keep"))
    assert decided(project) == {GONE: "My card has been lost."}


@pytest.mark.parametrize("cells", [{"decision": "reject"}, {"edited": "I have lost my new card"}])
def test_no_file_holds_a_personal_value_that_nobody_accepted(project, cells):
    examples = [(text, "lost") for text in (LOST, LOSS, GONE)] + [(HUMAN, "human"), ("get me an agent", "human")]
    project.write_csv("train.csv", examples)
    project.write("logs.txt", f"{LEAKY}\nlet me talk to an agent\nmy card is lost\n")
    run = "run", "train.csv", *UNJUDGED, "--unlabelled", "logs.txt", "--engine", "none", "--out", "out"
    project(*run)
    assert "still says [hidden]" in project.refuses(*apply_with(project, f"{LOST} [", edited="lost card [hidden]"))
    project(*apply_with(project, f"{LOST} [", **cells))
    assert list(decided(project)) == [LEAKY]
    project(*SAVE)
    saved = project.read("d.jsonl")
    assert project.json(*LOAD)["counts"] == {"unchanged": 1}
    for store in ("parapivot.db", "clone.db"):
        for command in (run, LOAD, run, SAVE, ("review", *UNJUDGED, "--out", "sheet.csv")):
            project(*command, "--db", store, "--force")
        assert (
            project.read("d.jsonl") == saved and cells.get("edited", "") in project.read("out/augmented.csv").decode()
        )
        for name in ("out/augmented.csv", "out/report.html", "d.jsonl", "sheet.csv"):
            assert b"1111 1111" not in project.read(name), name
        waiting = "SELECT verdict FROM scored_paraphrases WHERE paraphrase LIKE '%4111%'"
        assert project.json("sql", waiting, "--db", store)["rows"][0]["verdict"] in ("rejected", "edited")
