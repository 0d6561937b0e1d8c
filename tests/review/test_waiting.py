"""What waits for a person, and what a decision on a topic covers. The examples are model-written."""

import csv
from pathlib import Path

from parapivot.analysis.audit.topics import Topic
from parapivot.analysis.reviewing.cards import Cards
from parapivot.analysis.reviewing.queue import Doubts, Filters, Queue
from parapivot.workflows.context import Context
from parapivot.workflows.options import Selecting
from parapivot.workflows.reviewing import make_plan

DOUBTFUL = "What is the weather like on the moon?"


def sheet(project):
    project("review", "--out", "sheet.csv", "--force")
    return list(csv.DictReader(project.read("sheet.csv").decode("utf-8-sig").splitlines()))


def test_a_text_that_several_utterances_gave_waits_once_and_is_decided_once(project):
    project.serve("openai").translate = lambda *_: f'2. "{DOUBTFUL}"'
    rows = [("Cancel my order", "cancel"), ("Stop my order", "cancel"), ("Where is my parcel", "track")]
    project("import", project.write_csv("a.csv", rows))
    project("crawl", "--engine", "openai", "--pivot", "written")
    assert project.sql("SELECT count(*) FROM paraphrases") == [(3,)]
    for decision in ("keep", "reject"):
        [row] = [each for each in sheet(project) if each["paraphrase"] == DOUBTFUL]
        project("review", "--apply", project.write_csv("b.csv", [(row | {"decision": decision}).values()], row))
    assert [each["decided earlier"] for each in sheet(project) if each["paraphrase"] == DOUBTFUL] == ["reject"]


def test_a_topic_says_how_many_of_its_messages_a_decision_leaves_out(project):
    project.add_texts(["Cancel my order", "Where is my parcel"])
    plan = make_plan(Context(project.store()), Selecting(), Path("out.csv"))
    queue = Queue(Doubts(topics=[Topic(("gift",), 120, (), tuple(f"gift card {at}" for at in range(50)))]))
    card = Cards(plan, {}, queue, Filters()).describe(next(iter(queue.topics)), is_open=True)
    assert len(card["rows"]) == 50 and card["head"]["reason"].endswith("the 50 listed, and not for the other 70")
