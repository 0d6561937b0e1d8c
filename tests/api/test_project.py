"""`Project`'s main methods, on files and on DataFrames."""

import csv

import pandas
import pytest

import parapivot
from parapivot import Project
from tests.project import TRIP_COLUMNS

TEXTS = [*(f"please send parcel number {n}" for n in range(8)), *(f"please close account {n}" for n in range(8))]
LABELS = ["send"] * 8 + ["close"] * 8
TRIPS = [
    (text, label, "mt", "de", "mt", text.replace("please", "could you"))
    for text, label in zip(TEXTS, LABELS, strict=True)
]
UNJUDGED = {"judge": False, "keep": "varied"}


def frame():
    return pandas.DataFrame({"text": TEXTS, "label": LABELS})


def test_run_gives_the_same_rows_for_a_file_and_a_frame_and_buys_only_what_is_new(project):
    google = project.serve("google")
    google.translate = lambda text, source, _: (
        f"{text} ёж" if source == "en" else text[:-3].replace("please", "could you")
    )
    api, how, rows = Project(), {"engine": "google", "pivot": "de", "max_cost": 1, **UNJUDGED}, frame()
    done = api.run(project.write_csv("u.csv", rows.values), **how)
    written = pandas.read_csv("parapivot-out/u/augmented.csv")
    assert done.report.path.exists() and done.report.verdict and "could you close account 3" in set(written.text)
    rows.loc[16] = ["please send a second parcel", "send"]
    assert api.run(rows, **how).imported.totals["added"] == 17 and sum(google.hops().values()) == 34
    again = pandas.read_json("parapivot-out/frame/augmented.jsonl", lines=True)
    assert set(again.text) >= {"could you close account 3", "could you send a second parcel", *rows.text}


@pytest.mark.parametrize("as_frame", [False, True])
def test_imported_paraphrases_are_added_once_and_a_reviewed_sheet_rejects_one(project, as_frame):
    api = Project()
    trips = (
        pandas.DataFrame(TRIPS, columns=TRIP_COLUMNS) if as_frame else project.write_csv("t.csv", TRIPS, TRIP_COLUMNS)
    )
    assert (api.import_paraphrases(trips).added, api.import_paraphrases(trips).already_stored) == (16, 16)
    with pytest.raises(parapivot.InputError, match="out="):
        api.review()
    api.review(out="sheet.csv", **UNJUDGED)
    header, *lines = csv.reader(project.read("sheet.csv").decode("utf-8-sig").splitlines())
    [line] = [each for each in lines if TRIPS[0][-1] in each]
    line[header.index("decision")] = "reject"
    assert api.review(apply=project.write_csv("sheet.csv", lines, header)).counts["reject"] == 1
    api.export("out.csv", **UNJUDGED)
    exported = set(pandas.read_csv("out.csv").text)
    assert TRIPS[0][-1] not in exported and TRIPS[1][-1] in exported


def test_an_edited_frame_is_counted_and_exported_as_an_edited_file_is(either):
    api, first = Project(), frame()
    edited = pandas.concat([first[1:], pandas.DataFrame({"text": ["where is it"], "label": ["send"]})])
    edited.loc[1, "label"] = "close"
    for rows in (first, first, edited):
        as_file = api.import_files(either.write_csv("u.csv", rows.values))
        assert api.import_files(rows).totals == as_file.totals
    assert as_file.totals == {"added": 1, "unchanged": 14, "relabelled": 1, "updated": 0, "retired": 1}
    tested = pandas.DataFrame({"text": ["shut it"], "label": ["close"]})
    assert api.import_files(tested, split="test").splits == {"train": 16, "test": 1, "unlabelled": 0}
    with pytest.raises(parapivot.InputError, match="DataFrame"):
        api.import_files(first, text_column="sentence")
    api.export("out.jsonl", corpus="frame", per_utterance=0, judge=False)
    assert [(row["text"], row["label"]) for row in either.read_lines("out.jsonl")] == list(map(tuple, edited.values))


def test_a_frame_keeps_whole_numbers_lists_and_messages_and_leaves_no_copy(project):
    project.monkeypatch.setenv("PARAPIVOT_CACHE", str(project.folder / "cache"))
    api, numbered = Project(), pandas.DataFrame({"text": ["one", "two", None], "label": [3, None, 4]})
    assert [each.labels for each in api.audit(numbered).utterances] == [("3",), ()]
    listed = pandas.DataFrame({"text": ["moja"], "label": [["a", "b"]]})
    found = api.audit(path=listed, corpus="sw", language="sw", unlabelled=pandas.Series(["habari yako", "asante"]))
    assert found.utterances[0].labels == ("a", "b") and "topics" in found.not_run[-1]
    assert not list(project.folder.rglob("*.jsonl"))
    with pytest.raises(parapivot.InputError, match="one DataFrame at a time"):
        api.import_files(numbered, listed)
