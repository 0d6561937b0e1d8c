"""What the `experiment` command finds, and when it refuses. The corpora are made up."""

import json
import random
import re

import pytest

from tests.made_up import made_up_word, synonyms
from tests.plain_pipeline import plain_pipeline
from tests.project import EXAMPLE, NO_JUDGE, UNJUDGED
from tests.tasks import task_of


@pytest.mark.parametrize(
    ("either", "misleading", "verdict"),
    [("sqlite", False, ": train on the augmented file."), ("postgres", True, ": keep your original.")],
    indirect=["either"],
)
def test_the_command_ends_with_a_plain_verdict_that_is_saved_and_repeatable(either, misleading, verdict):
    either.add_trips(synonyms(misleading))
    command = ["experiment", *UNJUDGED, "--features", "ngrams", "--no-checks"]
    output = either(*command).stdout
    assert verdict in output.splitlines()[-1]
    assert either(*command).stdout == output != either(*command, "--seed", 1).stdout
    assert either.sql("SELECT verdict FROM experiments ORDER BY id")[0] == (output.splitlines()[-1],)


def test_the_papers_grid_equals_a_plain_pipelines(project):
    def padded(text):
        """Texts of one length make the labels' scores tie exactly, and rounding would pick the winner."""
        generator = random.Random(text)
        return " ".join([text, *generator.sample([f"filler{n}" for n in range(30)], generator.randint(1, 6))])

    project.add_trips([(padded(text), *rest) for text, *rest in synonyms()])
    result = project.json("experiment", "--protocol", "paper", "--features", "ngrams", *NO_JUDGE)
    ours = {row["condition"]: row["macro_f1"] for row in result["rows"]}
    theirs = plain_pipeline(task_of(project))
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=0.005)
    assert {
        "oversampled",
        "pivot:zh",
        "engines:mt:mt",
        "all",
        "family:Romance",
        "combination",
        "ngrams:weighted",
    } <= set(ours)
    assert ours["all"] > ours["pivot:de"] > ours["none"]
    assert set(result["findings"]["best_pivot_by_label"]) == {"a", "b", "c"}
    assert {point["size"] for point in result["curves"]} == {10}


@pytest.mark.parametrize("command", [["experiment", *UNJUDGED], ["train", "m", *NO_JUDGE]], ids=str)
@pytest.mark.parametrize(
    ("labels", "message"), [("ab" * 4, "Too few examples"), ("a" * 30, "needs two"), ([""] * 30, "no labels")]
)
def test_too_little_data_gets_a_message(project, command, labels, message):
    project.add_trips([(f"text {index}", label, "de", f"words {index}") for index, label in enumerate(labels)])
    assert message in project.refuses(*command)


def test_a_half_finished_crawl_gets_a_message_and_finished_routes_can_be_chosen(project):
    project.serve("google")
    project("import", EXAMPLE)
    project.crawl()
    project("crawl", "--engine", "google", "--pivot", "fr", "--max-cost", 0.25, code=1)
    assert "crawl is unfinished" in project.refuses("experiment", *UNJUDGED, code=1)
    assert project.json("experiment", "--pivot", "de", "--no-extras", *UNJUDGED)["settings"]["routes"] == [
        "google:de:google"
    ]


@pytest.mark.parametrize(("dialogues", "outcome"), [(2, "cannot tell"), (30, "helps")])
def test_a_test_split_of_few_dialogues_gives_no_verdict(project, dialogues, outcome):
    project.add_trips(synonyms()[:90])
    rows = [
        (f"new {text}", label, f"d{index % dialogues}") for index, (text, label, _, _) in enumerate(synonyms()[90::3])
    ]
    project(
        "import", project.write_csv("t.csv", rows, ("text", "label", "group")), "--corpus", "trips", "--split", "test"
    )
    assert project.json("experiment", "--features", "words", "--no-checks", *UNJUDGED)["outcome"] == outcome

    project("import", project.write_csv("t.csv", [(row[0], row[1].upper()) for row in rows]))
    assert "labels that their training side lacks" in project.refuses("experiment", *UNJUDGED)


def test_a_slot_tagger_shows_paraphrases_that_damage_the_slots(project):
    generator, trips = random.Random(0), []
    for verb in ("ring", "pay") * 40:
        name, *others = (made_up_word(generator) for _ in range(4))
        # In each, the value has moved to the end, and an unmarked word stands in its place.
        trips += [
            (f"{verb} [{name}](who) now or later", verb, "de", f"{verb} {each} now or later {name}") for each in others
        ]
    project("import", project.write_csv("u.csv", [trip[:2] for trip in trips[::3]]))
    project.add_trips(trips)
    lines = [
        {"utterance": re.sub(r"\[|\]\(who\)", "", text), "paraphrase": other, "decision": "keep"}
        for text, _, _, other in trips
    ]
    project("review", "--load", project.write("kept.jsonl", "\n".join(map(json.dumps, lines))))
    slots = project.json("experiment", "--features", "words", "--no-extras", *UNJUDGED)["advice"][-1]
    assert (slots["kind"], slots["without"]) == ("slots", 1)
    assert slots["with"] < 1 and slots["action"] == "keep original"
