"""`audit` as people use it, with the real models."""

import json

import parapivot
from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.workflows.auditing import headlines
from tests.examples import ROWS, STRAY

JOBS = [
    "are you hiring at the moment",
    "how do I apply for a job with you",
    "do you have any job openings",
    "I would like to apply for a job",
    "are there any jobs open at your company",
    "where can I send my job application",
]
PERSONAL = [
    "I want to apply for a job, write to kim@example.org",
    "I am Margaret Whitfield and I want to apply for a job",
]


def of_kind(found, kind):
    return [row for row in found["rows"] if row["kind"] == kind]


def test_a_wrong_label_is_named_until_the_file_is_corrected(either):
    path = either.write_csv("intents.csv", [*ROWS, (STRAY, "track_order")])
    before, found = path.read_bytes(), either.json("audit", path)
    [row] = of_kind(found, "suspect_label")
    assert (row["text"], row["label"], row["is_clear"]) == (STRAY, "track_order", True)
    assert dict(ROWS)[row["resembles"]] == row["suggested"] and "password" in row["suggested"]
    assert either.json("audit") == found and path.read_bytes() == before
    either.write_csv("intents.csv", [*ROWS, (STRAY, row["suggested"])])
    assert not of_kind(either.json("audit"), "suspect_label")


def test_an_example_that_someone_confirmed_is_no_longer_suspect(project):
    api = parapivot.Project()
    found = api.audit(project.write_csv("intents.csv", [*ROWS, (STRAY, "track_order")]))
    assert STRAY in headlines(found)[0] and found.rows == project.json("audit")["rows"]
    save_decisions(project.store(), [Decision(STRAY, "", "keep", was=("track_order",))], found.corpus)
    assert not api.audit().suspects


def test_a_topic_holds_what_no_intent_covers_and_no_personal_data(project):
    strays = [(text, "out_of_scope") for text in ("can I work for you", "tell me a joke", "any vacancies")]
    project("import", project.write_csv("intents.csv", [*ROWS[::2], *strays]))
    logs = project.write("logs.txt", "\n".join([*JOBS, *PERSONAL, *(text for text, _ in ROWS[1::2])]))
    found = project.json("audit", "--unlabelled", logs)
    topic = of_kind(found, "topic")[0]
    assert topic["words"][0] == "job" and set(topic["examples"]) <= set(topic["texts"]) <= set(JOBS)
    assert topic["size"] == len(topic["texts"]) + len(PERSONAL)
    for output in (json.dumps(found).lower(), project("audit").stdout.lower()):
        assert "apply" in output and "kim@" not in output and "whitfield" not in output


def test_without_a_model_it_does_what_it_can_and_says_what_it_could_not(project):
    rows = [(f"{word} {subject}", subject) for subject in ("mzigo", "nenosiri") for word in ("wapi", "nataka", "leta")]
    path, logs = project.write_csv("sw.csv", [*rows, ("wapi mzigo", "nenosiri")]), project.write("l.txt", "habari\n")
    found = project.json("audit", path, "--language", "sw", "--unlabelled", logs)
    assert "spelling alone" in found["not_run"][0] and "topics" in found["not_run"][1]
    assert len(of_kind(found, "conflicting_labels")) == 1 and "topics" not in project("audit").stdout.lower()


def test_a_tiny_file_is_not_called_sound_and_its_text_cannot_drive_the_terminal(project):
    result = project("audit", project.write_csv("tiny.csv", [("hello \x1b[2J there", "greet"), ("bye", "leave")]))
    assert "were not looked for" in result.stderr and "wrong label" not in result.stdout
    assert "Thin labels: 2" in result.stdout and "\x1b" not in result.stdout


def test_options_for_a_file_need_the_file(project):
    assert "Name the file to audit" in project.refuses("audit")
    project.add_texts(["hello there"])
    assert "--label-column" in project.refuses("audit", "--label-column", "intent")


def test_a_real_bots_file_gives_few_suspects_and_its_plain_mistake(project, data):
    found = project.json("audit", data / "hint3/sofmattress_train.csv")
    suspects = {row["text"]: row for row in of_kind(found, "suspect_label")}
    assert len(suspects) < 0.02 * 328 and not any(row["is_clear"] for row in suspects.values())
    assert suspects["I want to check offers"]["suggested"] == "OFFERS"
