"""Spans, splits and labels that are easy to misread. The examples are model-written."""

import json

import pytest

from tests.files.samples import NEW, OLD, augmented, lines, utterances
from tests.project import UNJUDGED


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("🛎🛎 a room in Porto now", 15, 20), ("Porto is where I stay", 1, 6), ("in Porto now", 3, 7)],
)
def test_a_span_that_is_off_is_mended_from_its_value_and_counted(project, text, start, end):
    record = {
        "text": text,
        "intent": "a",
        "entities": [{"start": start, "end": end, "entity": "city", "value": "Porto"}],
    }
    assert "moved onto them: 1 (line 1)" in project("import", project.write("in.jsonl", lines(record))).stderr
    project("export", "out.jsonl", *UNJUDGED)
    [span] = project.read_lines("out.jsonl")[0]["entities"]
    assert text[span["start"] : span["end"]] == "Porto"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", lines(*[{"text": OLD, "intent": "a", "entities": [[16, 20, "city"]]}] * 2), "2 (line 1, line 2)"),
        ("a.jsonl", lines({"text": OLD, "intent": "a", "slots": {"city": "Porto"}}), "slots looks like entities"),
        (
            "a.jsonl",
            lines({"text": OLD, "intent": "a", "found": [{"start": 4, "stop": 4, "kind": "city"}]}),
            "found looks like entities",
        ),
        (
            "a.jsonl",
            lines({"tokens": OLD.split(), "intent": "a", "ner_tags": [0, 0, 0, 0, 3]}),
            "ner_tags looks like entities",
        ),
    ],
)
def test_spans_that_are_not_understood_are_named_with_the_option_that_settles_it(project, name, content, message):
    refusal = project.refuses("import", project.write(name, content))
    assert message in refusal and "--no-entities" in refusal
    original, paraphrase, *_ = project.read_lines(augmented(project, name, "--no-entities"))
    assert original == json.loads(content.splitlines()[0])
    assert (
        not any(paraphrase.get(key) for key in ("entities", "slots", "found", "ner_tags"))
        and paraphrase["intent"] == "a"
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.lu", "# hotel\n- a room\n", "LUDown"),
        ("a.json", '{"trainingPhrases": []}', "Dialogflow CX"),
        ("a.json", '{"resource": {"intents": []}}', "Amazon Lex"),
        ("a.yml", "type: intent\nname: hotel\n", "Snips"),
        ("a.zip", "no archive", "not a zip archive"),
        ("a.csv", "text,bus,train\nby rail,0,1\nby road,1,0\n", "could be a label"),
        ("a.txt", "to O\nPorto B-city\nnow o\n", 'line 1: the tag "o" is not known'),
        ("a.parquet", "no table", "not a sound Parquet"),
        ("a.csv", "text,label,set\na,b,train\nc,d,holdout\n", "looks like a split"),
        ("a.tsv", "text\tslots\nin Porto now\tO B-city\n", "row 2: it has 3 tokens"),
    ],
)
def test_what_is_not_read_is_refused_by_name(project, name, content, message):
    assert message in project.refuses("import", project.write(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"text,label,is_test\n{OLD},hotel,0\nmy bill is wrong,bill,1\n"),
        (
            "a.json",
            json.dumps(
                {
                    "name": "x",
                    "sentences": [{"text": OLD, "training": True}, {"text": "my bill is wrong", "training": False}],
                }
            ),
        ),
    ],
)
def test_a_flag_marks_the_test_split(project, name, content):
    assert "bill" not in augmented(project, project.write(name, content)).read_text()
    project("export", f"all-{name}", "--with-test", *UNJUDGED)
    assert [each.split for each in utterances(f"all-{name}")] == ["train", "test"]


@pytest.mark.parametrize(
    ("labels", "note"),
    [
        (["late#lost", "lost#late", "late"], "--label-separator '#'"),
        (["refund", "Refund", "refund."], '"Refund", "refund", "refund."'),
    ],
)
def test_labels_that_look_like_a_mistake_are_kept_and_named(project, labels, note):
    assert note in project("import", project.write_csv("a.csv", [(f"text {each}", each) for each in labels])).stderr
    assert project.sql("SELECT count(DISTINCT labels) FROM utterances") == [(3,)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines({"id": 1, "text": OLD, "label": "hotel", "data": {"channel": "web"}})),
        (
            "a.jsonl",
            lines(
                {
                    "text": OLD,
                    "label": "hotel",
                    "audio": {"offset": 0, "start": 1.5},
                    "sents": [{"start": 0, "end": 20}],
                }
            ),
        ),
        ("a.csv", f"text,label,mentions,slots\n{OLD},hotel,@sam,3\n"),
        ("a.json", json.dumps({"training data": [{"text": OLD, "label": "hotel"}]})),
        ("a.json", json.dumps([{"data": {"text": OLD, "intent": "hotel"}}])),
        (
            "a.json",
            json.dumps(
                [
                    {
                        "data": {"body": OLD},
                        "annotations": [
                            {"was_cancelled": True, "result": []},
                            {"result": [{"from_name": "a", "value": {"taxonomy": [["hotel"]]}}]},
                        ],
                    }
                ]
            ),
        ),
    ],
)
def test_what_only_resembles_spans_or_a_dialect_is_read_for_what_it_is(project, name, content):
    out = augmented(project, project.write(name, content))
    assert [(each.text, each.labels, each.entities) for each in utterances(out, skip_generated=False)] == [
        (OLD, ("hotel",), ()),
        (NEW, ("hotel",), ()),
    ]


def test_entities_that_first_show_late_in_a_file_are_found(project):
    project.write("a.jsonl", lines(*[{"text": "hello", "ents": []}] * 2001, {"text": OLD, "ents": [[15, 20, "city"]]}))
    assert project.read_lines(augmented(project, "a.jsonl"))[-1]["ents"] == [[25, 30, "city"]]


def test_sentences_that_happen_to_end_like_tags_are_not_conll(project):
    assert len(utterances(project.write("a.txt", "I take vitamin B-12\nblood group O\n"))) == 2
    assert len(utterances(project.write("a.tsv", "text\tlabel\nto\tO\nPorto\tB-city\n"))) == 1
