"""Users' own files come back as they came. The examples are model-written."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from parapivot.files.exporting import InputFiles, write_export
from parapivot.files.formats.base import Export, ExportRow
from parapivot.store.corpora import choose_corpus
from parapivot.store.utterances import read_utterances
from tests.files.samples import (
    FILES,
    NEW,
    OLD,
    WITHOUT_ENTITIES,
    WITHOUT_LABELS,
    augmented,
    example,
    lines,
    table,
    utterances,
    write_any,
)
from tests.project import UNJUDGED


def without_marks(text, name):
    if name.endswith((".csv", ".tsv")):
        separator = next(each for each in "\t;," if each in text.partition("\n")[0])
        return table(*(row[:-3] for row in csv.reader(io.StringIO(text), delimiter=separator)), delimiter=separator)
    return text


@pytest.mark.parametrize("name", FILES)
def test_a_paraphrase_is_its_sources_record_with_the_text_and_spans_replaced(project, name):
    project.write(name, FILES[name]([example(OLD)]))
    out = augmented(project, name)
    assert without_marks(out.read_bytes().decode(), name) == FILES[name]([example(OLD), example(NEW)])
    [read] = utterances(name)
    assert read.text == OLD and bool(read.labels) == (name not in WITHOUT_LABELS)
    assert [(each.start, each.end, each.entity) for each in read.entities] == [(15, 20, "city")] * (
        name not in WITHOUT_ENTITIES
    )
    assert utterances(out) == [read]


WORDS = st.lists(
    st.sampled_from(["we", "need", "a", "Zoë's", "🛎", "5", "room", "-1", "NA", '"suite"', "ночь", "O"]), max_size=4
)


@pytest.mark.parametrize("name", [*FILES, "book.xlsx", "data.parquet", "nlu.yml", "agent.zip"])
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4))
def test_with_no_paraphrases_the_export_reads_as_the_input_did(project, name, sides):
    examples = [example(" ".join(["so", *before, "Porto", *after])) for before, after in sides]
    path = write_any(project, name, examples)
    project("import", path, "--language", "en", "--corpus", "mine")
    with project.store().reading() as connection:
        corpus = choose_corpus(connection, "mine")
        originals = list(read_utterances(connection, corpus).values())
    rows = [ExportRow(each, position=at) for at, each in enumerate(originals)]
    inputs, out = InputFiles.of(project.store(), corpus), project.folder / "out" / name
    write_export(inputs, out, Export(rows, [], originals), False, lambda *_: None)
    assert utterances(out) == utterances(path) == originals
    assert [each.text for each in originals] == [text for text, *_ in examples]


def test_a_workbook_keeps_its_title_its_types_and_its_other_sheets(project):
    workbook = openpyxl.load_workbook(augmented(project, write_any(project, "book.xlsx", [example(OLD)])))
    assert [row[:5] for row in workbook.active.values] == [
        ("My intents", None, None, None, None),
        ("id", "text", "label", "price", "weight"),
        (0, OLD, 7, 9.5, 0.75),
        (None, NEW, 7, 9.5, 0.25),
    ]
    assert list(workbook["notes"].values) == [("Checked in May", "=1+1")]
    assert workbook.active["B3"].comment.text == "Ask Sam"


def test_an_agent_comes_back_whole_as_a_zip_and_as_a_folder(either):
    with zipfile.ZipFile(write_any(either, "agent.zip", [example(OLD)])) as before:
        before.extractall("agent")
        expected = {name: before.read(name) for name in before.namelist()}
    expected["intents/book_hotel_usersays_en.json"] = FILES["hotel_usersays_en.json"](
        [example(OLD), example(NEW)]
    ).encode()
    with zipfile.ZipFile(augmented(either, "agent.zip")) as after:
        assert {name: after.read(name) for name in after.namelist()} == expected
    folder = augmented(either, "agent", "--replace")
    assert {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.json")} == expected
    assert {row[2] for row in either.rows()} == {'["book/hotel"]'}
    assert either.json("import", folder, "--corpus", "again")["train"] == 1


def test_an_alexa_sample_is_written_as_alexa_takes_it(project):
    model = {
        "interactionModel": {"languageModel": {"intents": [{"name": "Hotel", "samples": ["book a room in {city}"]}]}}
    }
    out = augmented(
        project,
        project.write("en-US.json", json.dumps(model)),
        old="book a room in {city}",
        new="Please, book me a room in {city}.",
    )
    assert (
        json.loads(out.read_text())["interactionModel"]["languageModel"]["intents"][0]["samples"][1]
        == "Please book me a room in {city}"
    )


def test_a_file_without_a_header_gets_none_and_keeps_its_encoding(project):
    project.write("in.csv", f"{OLD},hôtel\r\n", "cp1252")
    out = augmented(project, "in.csv", "--no-header", "--encoding", "cp1252")
    assert out.read_bytes() == f"{OLD},hôtel\r\n{NEW},hôtel\r\n".encode("cp1252")
    assert len(utterances(out, header=False, encoding="cp1252")) == 1
    project("export", out, "--per-utterance", 0, *UNJUDGED)
    assert out.read_bytes() == project.read("in.csv") and not list(out.parent.glob("*.sources"))


def test_row_ids_and_cells_that_restate_the_text_do_not_follow(project):
    record = {
        "id": 4,
        "_task_hash": 1,
        "text": OLD,
        "lower": OLD.lower(),
        "tokens": [{"text": w} for w in OLD.split()],
        "label": "hotel",
        "lang": "en",
    }
    out = augmented(project, project.write("in.jsonl", lines(record)))
    assert project.read_lines(out) == [record, {"id": None, "text": NEW, "lower": None, "label": "hotel", "lang": "en"}]
    project("export", "flat.jsonl", "--flat", *UNJUDGED)
    assert [(row["labels"], row["lang"], row["id"]) for row in project.read_lines("flat.jsonl")] == [
        (["hotel"], "en", 4),
        (["hotel"], "en", None),
    ]


def test_the_users_cells_stay_as_typed_and_we_add_no_formula(project):
    rows = [["@desk " + OLD, "hotel", "=1+1"], ["'=typed", "other", ""], ["@desk my bill is wrong", "bill", ""]]
    project.write_csv("in.csv", rows, ["text", "label", "note"])
    project("import", "in.csv", "--corpus", "mine")
    project.add_trips([(rows[2][0], "", "de", "@desk my bill is incorrect")], "--corpus", "mine")
    out = augmented(project, "in.csv", old=rows[0][0], new=f"{NEW} @desk")
    written = list(csv.reader(out.read_text().splitlines()))[1:]
    assert [row[:3] for row in written if not row[4]] == rows
    assert [row[:5] for row in written if row[4]] == [[f"{NEW} @desk", "hotel", "'=1+1", "0.25", "'" + rows[0][0]]]
    assert {"verdict": "unfit_for_format", "count": 1} in project.report["rows"]
    assert utterances(out) == utterances("in.csv")


def test_a_rasa_folder_comes_back_as_a_folder_and_loses_nothing(project):
    broken = ['call me [Ada]{"entity": "name")', "it is [Ada] (name)", "under [Ada](name"]
    files = {
        "nlu.yml": "nlu:\n- intent: name\n  examples: |\n"
        + "".join(f"    - {line}\n" for line in broken)
        + "    no dash\n",
        "more/faq.yml": f"nlu:\n- intent: faq/hotel\n  examples: |\n    - {OLD}\n"
        "responses:\n  utter_faq/hotel:\n  - text: Yes.\n",
        "stories.yml": 'version: "3.1"\n- story: broken\n',
        "cities.txt": "Porto\nBraga\n",
    }
    for name, content in files.items():
        project.write(f"data/{name}", content)
    google = project.serve("google")
    run = ("run", "data", "--engine", "google", "--pivot", "de", "--without", "name", *UNJUDGED)
    said = project(*run, "--max-cost", 1).stderr
    assert all(
        part in said
        for part in ("cities.txt has no labels", "stories.yml, line 2", "3 (line 4, line 5, line 6)", "1 (line 7)")
    )
    assert {text for source, _, text in google.hops() if source == "en"} == {OLD}
    folder = project.folder / "parapivot-out/data/augmented"
    written = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.*")}
    assert written.pop("more/faq.yml.sources")
    faq = YAML(typ="safe").load(written.pop("more/faq.yml"))
    assert faq["nlu"][1]["examples"] == f"- {OLD} today\n" and faq["responses"]
    assert written == {name: content for name, content in files.items() if "faq" not in name}
    project("export", "one.yml", *UNJUDGED)
    assert "text: Yes." in project.read("one.yml").decode()
    (project.folder / "data/nlu.yml").unlink()
    project(*run)
    assert not (folder / "nlu.yml").exists()


def test_the_export_is_the_file_as_it_was_imported_even_if_that_has_gone(either):
    content = FILES["rasa.json"]([example(OLD)])
    either("import", either.write("in.json", content))
    (either.folder / "in.json").unlink()
    either("export", "out.json", *UNJUDGED)
    assert either.read("out.json").decode() == content


@pytest.mark.parametrize("name", ["o.conll", "o.parquet", "o.ft", "o.txt", "o.yml", "o.csv", "o.xlsx"])
def test_another_format_keeps_the_entities(project, name):
    project.write("in.jsonl", FILES["spacy.jsonl"]([example(OLD)]))
    out = augmented(project, "in.jsonl", out=name)
    read = utterances(out, skip_generated=False)
    assert [[each.text[span.start : span.end] for span in each.entities] for each in read] == [["Porto"]] * 2
    assert len(utterances(out)) == 1


def test_a_paraphrase_whose_label_would_be_a_formula_is_left_out(project):
    assert NEW not in augmented(project, project.write_csv("a.csv", [(OLD, "+hotel")])).read_text()
