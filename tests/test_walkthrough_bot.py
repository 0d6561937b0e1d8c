"""The walkthrough for the owner of a live bot says what its commands do."""

import csv
import shlex
import shutil

from tests.manual import blocks
from tests.project import ROOT

MISLABELLED = "I forgot my password and need a new one"


def table(project, name):
    return list(csv.DictReader(project.read(name).decode("utf-8-sig").splitlines()))


def fill_in_the_sheet(project):
    rows = table(project, "review.csv")
    for row in rows:
        if not row["paraphrase"]:
            row["new label"] = "reset_password" if row["utterance"] == MISLABELLED else "gift_card"
        row["decision"] = {"doubtful": "keep", "personal_data": "reject"}.get(row["verdict"], "")
    project.write_csv("review.csv", [row.values() for row in rows], rows[0])
    return sum(bool(row["decision"]) for row in rows)


def test_the_walkthrough(project):
    shutil.copytree(ROOT / "examples/bot", project.folder, dirs_exist_ok=True)
    printed = {}
    for line in "".join(blocks("docs/walkthrough-bot.md", "sh")).splitlines():
        _, *command = shlex.split(line)
        if "--apply" in command:
            waiting = fill_in_the_sheet(project)
        printed.setdefault(command[0], " ".join(project(*command).stdout.split()))
    assert MISLABELLED in printed["audit"] and "gift" in printed["audit"] and "should settle it" in printed["run"]
    assert f"{waiting} doubtful rows wait" in printed["run"] and f"the {waiting} rows held back" in printed["run"]
    labels = {row["text"]: row["label"] for row in table(project, "train.csv")}
    assert (labels[MISLABELLED], labels["do you sell gift cards"]) == ("reset_password", "gift_card")
    assert labels["my package is late"] == "track_order" and not any("07700" in text for text in labels)
    assert not labels.keys() & {row["text"] for row in table(project, "test.csv")}
    assert printed["predict"].index("gift_card") < printed["predict"].index("(no label)")
