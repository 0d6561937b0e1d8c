"""Paraphrases found among unlabelled texts. The examples are model-written."""

import csv
import json
import random
import shlex

import pytest

import parapivot
from parapivot.analysis.experiments.folds import cross_validation, paper_folds
from parapivot.analysis.finding import logs
from parapivot.analysis.finding.personal import personal_spans
from tests.logs import LOGS, STRAYS, TRAIN, found_for, found_in, with_logs
from tests.project import NO_JUDGE, UNJUDGED
from tests.tasks import task_of


def test_messages_that_say_the_same_become_paraphrases_and_strays_do_not(either):
    assert with_logs(either)["unlabelled"] == len(LOGS) + len(STRAYS)
    found = found_in(either)
    assert len(found) > 10 and set(found) <= set(LOGS)
    assert sum(LOGS[text] == label for text, label in found.items()) > 0.9 * len(found)
    scores = either.sql("SELECT usable FROM scored_paraphrases WHERE pivot = 'found' AND verdict = 'kept'")
    assert len(scores) == len(found) and all(0.4 < score <= 1 for (score,) in scores)
    assert [row["pivot"] for row in either.json("rank")["rows"]] == ["found"]
    assert either.json("import", either.write("logs.txt", STRAYS[0]))["retired"] == len(LOGS) + len(STRAYS) - 1
    assert not found_in(either)
    either("remove", "train", "--yes")
    assert either.sql("SELECT count(*) FROM texts") == [(0,)]


def test_logs_never_reach_an_engine_and_their_labels_are_ignored(project):
    google = project.serve("google")
    project.write_csv("train.csv", TRAIN)
    project.write_csv("logs.csv", [(text, "wrong") for text in LOGS])
    done = project.json(
        "run",
        "train.csv",
        "--unlabelled",
        "logs.csv",
        "--engine",
        "google",
        "--pivot",
        "de",
        "--max-cost",
        1,
        "--without",
        "name",
        *UNJUDGED,
    )
    project("crawl", "--with-test", "--max-cost", 1)
    assert {text for source, _, text in google.hops() if source == "en"} == {text for text, _ in TRAIN}
    assert "wrong" not in project.read(done["file"]).decode().replace("wrong ", "")
    assert "not crawled" in project.refuses("crawl", "--engine", "google", "--pivot", "found")
    best = done["advice"][0]["best"]
    assert best["sources"] in ("round trips", "found texts", "round trips and found texts")
    project(*shlex.split(best["command"])[1:])
    assert {
        row["route"] for row in csv.DictReader(project.read(shlex.split(best["command"])[2]).decode().splitlines())
    } == {"", *best["routes"]}
    assert "words:found texts" in {
        row["condition"] for row in project.json("train", "m", "--features", "words", *NO_JUDGE)["rows"]
    }
    assert "none:found:none" in {row["route"] for row in project.json("advise", *NO_JUDGE)["rows"]}
    pilot = project.json("advise", "--engine", "google", "--pivot", "fr", "--max-cost", 1, *NO_JUDGE)["rows"]
    assert {row["route"] for row in pilot} == {"none:found:none", "google:fr:google"}


def test_engine_none_runs_on_the_logs_alone(project):
    project.write_csv("train.csv", TRAIN)
    done = project.json(
        "run", "train.csv", "--engine", "none", "--unlabelled", project.write("logs.txt", "\n".join(LOGS)), *UNJUDGED
    )
    assert done["kept"] > 10 and done["advice"][0]["gain"] > 0
    texts, labels = zip(*TRAIN, strict=True)
    assert (
        sum(bool(row.source) for row in parapivot.augment(texts, labels, unlabelled=list(LOGS), engine="none"))
        == done["kept"]
    )


def test_no_test_text_is_found_and_each_fold_finds_from_its_own_rows_alone(project):
    tested = list(LOGS.items())[::3]
    with_logs(project, [text.upper() for text, _ in TRAIN])
    project("import", project.write_csv("test.csv", tested), "--corpus", "train", "--split", "test")
    assert not set(found_in(project)) & {*dict(tested), *(text.upper() for text, _ in TRAIN)}

    task = task_of(project)
    fold = cross_validation(task, task.train, 2, 1, seed=0)[0]
    texts = found_for(project, fold)
    assert len(texts) > 5 and not texts & {TRAIN[position][0].upper() for position in fold.test}
    project(
        "import",
        project.write_csv(
            "train.csv", [(t, TRAIN[0][1] if at in fold.test else label) for at, (t, label) in enumerate(TRAIN)]
        ),
    )
    found_in(project)
    assert found_for(project, fold) == texts


@pytest.mark.parametrize(
    ("text", "is_personal"),
    [
        (f"it is {each}", True)
        for each in (
            "jo.b@mail.example",
            "+44 7700 900123",
            "4111-1111-1111-1111",
            "GB29NWBK60161331926819",
            "my card ending in 4821",
            "jo at mail dot com",
            "Endung 4242",
            "иван@почта.рф",
            "jo＠mail.example",
        )
    ]
    + [(each, False) for each in ("send $2,500 at 10:30", "my card was charged £120", "in 3 to 5 days")],
)
def test_what_may_identify_somebody(text, is_personal):
    assert bool(personal_spans([text], "en")[0]) == is_personal


def test_personal_data_waits_for_a_person(project):
    private = "I want to cancel my order, call me on 07700 900123"
    with_logs(project, [private])
    assert private not in found_in(project)
    [(source, verdict)] = project.sql(
        "SELECT utterance, verdict FROM scored_paraphrases WHERE paraphrase LIKE '%900123'"
    )
    project("report", "r.html", *UNJUDGED)
    assert verdict == "personal_data" and "900123" not in project.read("r.html").decode()
    parapivot.Project().decide(source, private, "keep")
    assert private in found_in(project)


def test_a_found_text_has_its_entities_marked_or_waits(project):
    texts = [
        "book a flight to [Oslo](city)",
        "I need a flight to [Rome](city)",
        "get me a plane ticket to [Lima](city)",
        "what is my balance",
        "show my balance",
    ]
    rows = parapivot.augment(
        texts,
        ["fly"] * 3 + ["bank"] * 2,
        engine="none",
        without="values,name",
        unlabelled=["I need a plane ticket to oslo", "book a flight to Quito"],
    )
    assert [(row.text, [(each.start, each.entity) for each in row.entities]) for row in rows if row.source] == [
        ("I need a plane ticket to oslo", [(25, "city")])
    ]


def test_among_more_messages_than_fit_in_memory_the_few_in_scope_are_found(project, monkeypatch):
    monkeypatch.setattr(logs, "MOST_IN_A_SHORTLIST", 60)
    generator = random.Random(0)
    with_logs(project, [f"{generator.choice(STRAYS)} {number}" for number in range(300)])
    found = found_in(project)
    assert found and set(found) <= set(LOGS)


def test_a_rejected_message_stays_out_under_any_utterance_and_out_of_every_fold(project):
    with_logs(project)
    found_in(project)
    pairs = project.sql("SELECT utterance, paraphrase FROM paraphrases")
    lines = (json.dumps({"utterance": source, "paraphrase": text, "decision": "reject"}) for source, text in pairs)
    project("review", "--load", project.write("rejected.jsonl", "\n".join(lines)))
    project("import", project.write_csv("train.csv", [(f"{text} now", label) for text, label in TRAIN]))
    assert not set(found_in(project)) & {text for _, text in pairs}
    task = task_of(project)
    assert not found_for(project, cross_validation(task, task.train, 5, 1, seed=0)[0]) & {text for _, text in pairs}


def test_the_papers_folds_find_no_test_text_either(project):
    with_logs(project, [text for text, _ in TRAIN])
    found_in(project)
    fold = paper_folds(task_of(project), 0)[0]
    assert not found_for(project, fold) & {TRAIN[position][0] for position in fold.test}
