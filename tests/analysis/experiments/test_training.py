"""The model that `train` chooses and saves. The corpora are made up."""

import random
import zipfile

import pytest

from tests.made_up import made_up_word, synonyms
from tests.project import NO_JUDGE, UNJUDGED


def test_rare_and_several_labels_are_learnt_and_the_model_holds_no_pickle(project):
    generator = random.Random(0)
    kinds = [("apples", "a"), ("bricks", "b"), ("apples and bricks", '["a", "b"]')]
    trips = [(f"{made_up_word(generator)} {text}", label, "de", f"some {text}") for text, label in kinds * 15]
    project.add_trips([*trips, ("a lone zebra", "rare", "de", "one zebra")])
    assert project.json("experiment", "--no-extras", *UNJUDGED)["rows"][-1]["micro_f1"] > 0.9
    trained = project.json("train", "m.model", "--features", "full", *NO_JUDGE)
    assert {row["condition"] for row in trained["rows"]} == {
        "full:none",
        "full:weighted",
        "full:varied",
        "full:checked",
    }
    assert trained["chosen"] == max(trained["rows"], key=lambda row: row["macro_f1"])["condition"]
    assert all(name.endswith(".npy") for name in zipfile.ZipFile("m.model").namelist())

    for path in project.folder.glob("parapivot.db*"):
        path.unlink()
    project.write("new.txt", "red apples\nbricks and apples\na lone zebra\n")
    assert [row["labels"] for row in project.json("predict", "m.model", "new.txt")["rows"]] == [
        ["a"],
        ["a", "b"],
        ["rare"],
    ]
    [row] = project.json("predict", "m.model", "more bricks")["rows"]
    assert (row["text"], row["labels"]) == ("more bricks", ["b"])
    assert "Cannot read" in project.refuses("predict", "m.model", "missing.csv")
    assert "not a model" in project.refuses("predict", "new.txt", "hello")
    assert not (project.folder / "parapivot.db").exists()


@pytest.mark.parametrize(("misleading", "chosen"), [(False, "words:weighted"), (True, "words:none")])
def test_train_uses_paraphrases_only_if_they_validate(project, misleading, chosen):
    project.add_trips(synonyms(misleading))
    project(
        "import",
        project.write_csv("t.csv", [(f"new {trip[0]}", trip[1]) for trip in synonyms()[::9]]),
        "--corpus",
        "trips",
        "--split",
        "test",
    )
    trained = project.json("train", "m", "--features", "words", *NO_JUDGE)
    assert trained["chosen"] == chosen and trained["test"]["micro_f1"] > 0.9
