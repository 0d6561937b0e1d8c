"""Decisions, and the sheet and the file that carry them. The examples are model-written."""

import pytest

import parapivot
from tests.examples import HUMAN, LOST, TRIPS
from tests.project import UNJUDGED
from tests.review.sheets import exported, read_sheet, save_sheet

FLY = "fly {name} to Oslo"


@pytest.fixture
def api(project):
    return parapivot.Project()


def test_a_rejection_holds_for_its_words_on_any_route_and_the_next_best_takes_its_place(either):
    api = parapivot.Project()
    either.add_trips(TRIPS)
    [first] = exported(either, "--per-utterance", 1)
    api.decide(LOST, first, "reject")
    either.add_trips([(LOST, "lost", "zh", first), (LOST, "lost", "hu", first.upper())])
    assert len(exported(either, "--per-utterance", 1)) == 1
    assert first.lower() not in map(str.lower, exported(either))
    assert either.sql("SELECT utterance, paraphrase, decision FROM reviewed") == [(LOST, first, "reject")]
    assert either.sql("SELECT verdict, decision FROM scored_paraphrases WHERE pivot = 'zh'") == [("rejected", "reject")]
    api.decide(LOST, first, "undo")
    assert first.lower() in map(str.lower, exported(either))
    api.decide(LOST, first, "keep")
    assert "1 decision from reviews" in either("remove", "trips", "--yes").stderr
    assert either.sql("SELECT count(*) FROM texts") == [(0,)]


def test_people_beat_every_check_but_the_one_against_test_texts(project, api):
    project.add_trips(TRIPS)
    api.decide(LOST, "The weather is lovely", "keep")
    api.decide(LOST, "My card has been lost", "edit", "My 2 cards are gone")
    api.decide(LOST, "wheres my plastic", "own")
    accepted = {"The weather is lovely", "My 2 cards are gone", "wheres my plastic"}
    assert set(exported(project, "--reviewed")) == set(exported(project, "--per-utterance", 1, "--balance")) == accepted
    assert set(exported(project, "--pivot", "it")) == accepted | {"I have misplaced my card"}
    assert not exported(project, "--reviewed", source=HUMAN) and not exported(project, "--per-utterance", 0)
    assert "own" in {row["pivot"] for row in project.json("show", LOST, *UNJUDGED)["rows"]}
    project.add_texts(["Where's my plastic?"], "--corpus", "trips", "--split", "test")
    assert set(exported(project, "--reviewed")) == accepted - {"wheres my plastic"}


def test_decisions_outlive_a_reimport_and_the_engines_hops(project, api):
    project.serve("google")
    project.add_texts([LOST, HUMAN])
    project.crawl()
    api.decide(LOST, f"{LOST} today", "keep")
    project("discard", "google", "--yes")
    project("import", project.write_csv("other.csv", [(LOST, "relabelled")]), "--corpus", "texts", "--replace")
    assert exported(project) == [f"{LOST} today"]


@pytest.mark.parametrize(
    ("edited", "message"),
    [
        ("get {name} to town", 'drops or repeats the entity "Oslo"'),
        ("get me to Oslo", "drops the placeholder {name}"),
        (FLY, "the utterance itself"),
        ("get {name} to [Oslo](town)", "drops the entity city"),
        ("get {name} to [Oslo](city", "markup is broken"),
    ],
)
def test_an_edit_that_loses_something_is_refused_with_the_reason(project, api, edited, message):
    project.add_trips([("fly {name} to [Oslo](city)", "fly", "de", "take {name} to Oslo")])
    with pytest.raises(parapivot.InputError, match=message.replace("{", ".")):
        api.decide(FLY, "take {name} to Oslo", "edit", edited)
    api.decide(FLY, "take {name} to Oslo", "edit", "get {name} to [Bergen](city)")
    assert exported(project, source=FLY) == ["get {name} to Bergen"]
    assert project.read_lines("out.jsonl")[1]["entities"] == [{"start": 14, "end": 20, "entity": "city"}]


def test_the_decisions_file_is_stable_and_carries_them_to_another_store(project, api):
    project.add_trips(TRIPS)
    for decision in (
        (LOST, "I lost my card", "reject"),
        (HUMAN, "a person, please", "own"),
        (LOST, "My card has been lost", "edit", "My card is gone"),
    ):
        api.decide(*decision)
    project("review", "--save", "decisions.jsonl")
    saved, expected = project.read("decisions.jsonl"), exported(project)
    assert [row["decision"] for row in project.read_lines("decisions.jsonl")] == ["reject", "edit", "own"]
    project.add_trips(TRIPS, "--db", "other.db")
    assert "Load it first" in project.refuses("review", "--save", "decisions.jsonl", "--db", "other.db")
    project("review", "--load", "decisions.jsonl", "--db", "other.db")
    project("review", "--save", "decisions.jsonl", "--db", "other.db")
    assert project.read("decisions.jsonl") == saved and exported(project, "--db", "other.db", "--force") == expected
    assert "line 4: not a decision" in project.refuses(
        "review", "--load", project.write("bad.jsonl", saved + b"<<<<<<< HEAD\n")
    )


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_a_sheet_is_read_back_as_people_save_it(project, name):
    project.add_trips([*TRIPS, ("@desk I have lost my key", "key", "de", "@desk I lost my key ")])
    project("review", "--out", name, *UNJUDGED)
    header, *rows = read_sheet(project.folder / name)
    assert header[:4] == ["utterance", "paraphrase", "decision", "edited"]
    assert name.endswith("xlsx") or not any(cell.startswith("@") for row in rows for cell in row)
    answers = {
        "I lost my card": (" REJECT", ""),
        "My card has been lost": ("", "My card is gone"),
        "@desk I lost my key": ("Keep", ""),
    }
    filled = [
        [row[0], row[1].strip(), *answers.get(row[1].strip("' "), ("", ""))] for row in sorted(rows) if row[0] != HUMAN
    ]
    filled += [[], [HUMAN, "", "", "a person, please"]]
    top = [["Reviewed by Sam"], [each.title() for each in header[:4]]]
    save_sheet(project.folder / name, [*top, *filled, [LOST, "I lost my card", "maybe"], [LOST, "never seen", "keep"]])
    refusal = project.refuses("review", "--apply", name)
    assert (
        f'row {len(filled) + 3}: The decision "maybe"' in refusal and f'row {len(filled) + 4}: "never seen"' in refusal
    )
    assert not project.sql("SELECT * FROM reviewed")
    save_sheet(project.folder / name, [*top, *filled])
    assert project.json("review", "--apply", name)["counts"] == {"reject": 1, "edit": 1, "keep": 1, "own": 1}
    assert project.json("review", "--apply", name)["counts"] == {"unchanged": 4}
    assert set(exported(project)) == {"My card is gone", "I have misplaced my card"}
    assert "has been edited" in project.refuses("review", "--out", name, *UNJUDGED)


def test_a_blind_sample_tells_how_much_of_the_export_is_usable_and_rank_shows_each_pivots_share(project):
    towns = ["Rome", "Paris", "Oslo", "Lima", "Cairo", "Delhi"]
    wordings = {"de": "My card was lost in {}", "fr": "I misplaced my card in {}"}
    project.add_trips(
        [
            (f"I lost my card in {town}", "a", pivot, text.format(town))
            for town in towns
            for pivot, text in wordings.items()
        ]
    )
    project("review", "--sample", 12, "--out", "sample.csv", *UNJUDGED)
    header, *rows = read_sheet(project.folder / "sample.csv")
    assert len(rows) == 12 and "mt:" not in str(rows) and "score" not in header
    save_sheet(
        project.folder / "sample.csv",
        [header, *([*row[:2], "keep" if "misplaced" in row[1] else "reject", *row[3:]] for row in rows)],
    )
    # Wilson's interval for 6 of 12, as scipy.stats.binomtest gives it, is 0.254 to 0.746.
    assert "50% of 12 (95% interval 25% to 75%)" in project("review", "--apply", "sample.csv").stdout
    shares = {row["pivot"]: (row["accepted"], row["reviewed"]) for row in project.json("rank", "--no-meaning")["rows"]}
    assert shares == {"de": (0, 6), "fr": (1, 6)}
    project("report", "r.html", *UNJUDGED)
    assert all(
        part in project.read("r.html").decode() for part in ("source: round trips", "engines: mt:mt", "100% of 6")
    )


def test_a_rejected_wording_does_not_return_under_a_sibling_and_keeping_an_edit_keeps_the_edit(project, api):
    project.add_trips([*TRIPS, ("I've lost my bank card", "lost", "it", "I have misplaced my card")])
    api.decide(LOST, "I have misplaced my card", "reject")
    api.decide(LOST, "I lost my card", "edit", "My card is gone")
    api.decide(LOST, "I lost my card", "keep")
    assert set(exported(project)) == {"My card is gone", "My card has been lost"}
    assert not exported(project, source="I've lost my bank card")
