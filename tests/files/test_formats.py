"""Users' own files come back as they came. The examples are model-written."""

import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from ruamel.yaml import YAML

from parapivot.files.exporting import InputFiles, write_export
from parapivot.files.formats.base import Export, ExportRow, ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.store.corpora import choose_corpus
from parapivot.store.utterances import read_utterances
from tests.project import UNJUDGED

OLD, NEW = "book a room in Porto", "please book me a room in Porto"


def lines(*records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def table(*rows, **style):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | style).writerows(rows)
    return text.getvalue()


def pieces(text, start, end, **slot):
    return [
        each
        for each in ({"text": text[:start]}, {"text": text[start:end], **slot}, {"text": text[end:]})
        if each["text"]
    ]


def tags(text, start, end):
    return ["O"] * len(text[:start].split()) + ["B-city"] + ["O"] * len(text[end:].split())


def per_line(make):
    return lambda examples: lines(*(make(*each) for each in examples))


def document(wrap, make):
    return lambda examples: json.dumps(wrap([make(*each) for each in examples]), ensure_ascii=False, indent=2) + "\n"


def text_file(make, head=""):
    return lambda examples: head + "".join(make(*each) for each in examples)


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


def task(text, start, end):
    span = {"start": start, "end": end, "text": text[start:end], "labels": ["city"]}
    results = [{"from_name": "ner", "value": span}, {"from_name": "intent", "value": {"choices": ["hotel"]}}]
    return {"data": {"text": text}, "annotations": [{"result": results}]}


# Each writes a file from examples of a text and its one span, as the format's own tool would.
FILES = {
    "spacy.jsonl": per_line(lambda t, s, e: {"text": t, "intent": "hotel", "entities": [[s, e, "city"]]}),
    "spacy-pairs.json": document(
        list, lambda t, s, e: [t, {"entities": [[s, e, "city"]], "cats": {"hotel": 1.0, "taxi": 0.0}}]
    ),
    "doccano.jsonl": per_line(lambda t, s, e: {"text": t, "label": [[s, e, "city"]], "cats": ["hotel"]}),
    "doccano-2.jsonl": per_line(
        lambda t, s, e: {"text": t, "label": 7, "entities": [{"label": "city", "start_offset": s, "end_offset": e}]}
    ),
    "prodigy.jsonl": per_line(
        lambda t, s, e: {
            "text": t,
            "spans": [{"start": s, "end": e, "label": "city"}],
            "accept": ["hotel"],
            "answer": "accept",
        }
    ),
    "studio.json": document(list, task),
    "studio.csv": lambda examples: table(
        ["text", "label"],
        *(
            [t, json.dumps([task(t, s, e)["annotations"][0]["result"][0]["value"]], ensure_ascii=False)]
            for t, s, e in examples
        ),
    ),
    "rasa.json": document(
        lambda items: {
            "rasa_nlu_data": {"common_examples": items, "regex_features": [{"name": "zip", "pattern": "1+"}]}
        },
        lambda t, s, e: {
            "text": t,
            "intent": "hotel",
            "entities": [{"start": s, "end": e, "entity": "city", "value": "Oporto"}],
        },
    ),
    "slots.json": document(
        list,
        lambda t, s, e: {"text": t, "intents": ["hotel", "book"], "slots": {"city": {"text": t[s:e], "span": [s, e]}}},
    ),
    "clu.json": document(
        lambda items: {
            "projectFileVersion": "2023-04-01",
            "assets": {"intents": [{"category": "hotel"}], "utterances": items},
        },
        lambda t, s, e: {
            "text": t,
            "intent": "hotel",
            "dataset": "Train",
            "entities": [{"category": "city", "offset": utf16(t[:s]), "length": utf16(t[s:e])}],
        },
    ),
    "luis.json": document(
        lambda items: {"luis_schema_version": "7.0.0", "intents": [{"name": "hotel"}], "utterances": items},
        lambda t, s, e: {
            "text": t,
            "intent": "hotel",
            "entities": [{"entity": "city", "startPos": utf16(t[:s]), "endPos": utf16(t[:e]) - 1}],
        },
    ),
    "watson.json": document(
        lambda items: {"intents": [{"intent": "hotel", "examples": items}], "counterexamples": [{"text": "sing"}]},
        lambda t, s, e: {"text": t, "mentions": [{"entity": "city", "location": [s, e]}]},
    ),
    "snips.json": document(
        lambda items: {"intents": {"hotel": {"utterances": items}}, "entities": {}, "language": "en"},
        lambda t, s, e: {"data": pieces(t, s, e, entity="place", slot_name="city")},
    ),
    "hotel_usersays_en.json": document(
        list, lambda t, s, e: {"data": pieces(t, s, e, alias="city", meta="@sys.geo-city"), "isTemplate": False}
    ),
    "patterns.json": document(
        lambda items: {"intents": [{"tag": "hotel", "patterns": items, "responses": ["Done."]}]}, lambda t, *_: t
    ),
    "clinc.json": document(lambda items: {"train": items}, lambda t, *_: [t, "hotel"]),
    "numbers.jsonl": per_line(lambda t, *_: {"sentence": t, "label": 3, "meta": {"checked": True}}),
    "massive.jsonl": per_line(
        lambda t, s, e: {
            "partition": "train",
            "intent": "hotel",
            "utt": t,
            "annot_utt": f"{t[:s]}[city : {t[s:e]}]{t[e:]}",
        }
    ),
    "tokens.jsonl": per_line(lambda t, s, e: {"tokens": t.split(), "tags": tags(t, s, e), "intent": "hotel"}),
    "tags.tsv": lambda examples: table(
        ["text", "slots", "intent"], *([t, " ".join(tags(t, s, e)), "hotel"] for t, s, e in examples), delimiter="\t"
    ),
    "one-hot.csv": lambda examples: table(["text", "hotel", "taxi", "book"], *([t, 1, 0, 1] for t, *_ in examples)),
    "levels.csv": lambda examples: table(
        ["text", "category", "intent", "language"],
        *([t, "TRAVEL", "hotel", "en-gb"] for t, *_ in examples),
        delimiter=";",
    ),
    "tokens.txt": text_file(
        lambda t, s, e: "".join(f"{word} {tag}\n" for word, tag in zip(t.split(), tags(t, s, e), strict=True)) + "\n"
    ),
    "numbered.conll": text_file(
        lambda t, s, e: (
            f"# text = {t}\n# intent = hotel\n"
            + "".join(
                f"{n}\t{w}\thotel\t{g}\n" for n, (w, g) in enumerate(zip(t.split(), tags(t, s, e), strict=True), 1)
            )
            + "\n"
        )
    ),
    "atis.iob": text_file(lambda t, s, e: f"BOS {t} EOS\tO {' '.join(tags(t, s, e))} hotel\n"),
    "fasttext.txt": text_file(lambda t, *_: f"__label__hotel __label__book {t}\r\n"),
    "slots.txt": text_file(lambda t, s, e: f"{t[:s]}[city : {t[s:e]}]{t[e:]}\n"),
    "nlu.md": text_file(
        lambda t, s, e: f"- {t[:s]}[{t[s:e]}](city){t[e:]}\n", "## synonym:Porto\n- Oporto\n\n## intent:hotel\n"
    ),
}
WITHOUT_ENTITIES = {"patterns.json", "clinc.json", "numbers.jsonl", "one-hot.csv", "levels.csv", "fasttext.txt"}
WITHOUT_LABELS = {"studio.csv", "tokens.txt", "slots.txt"}


def example(text):
    return text, text.index("Porto"), text.index("Porto") + 5


def utterances(path, **options):
    return list(read_file(Path(path), ReadOptions(**options)).utterances)


def augmented(project, name, *options, old=OLD, new=NEW, out=None):
    """Imports the file, gives one of its texts a paraphrase, and exports it in its own format."""
    project("import", name, "--corpus", "mine", *options)
    project.add_trips([(old, "", "de", new)], "--corpus", "mine")
    out = out or f"out/{Path(name).name}"
    project.report = project.json("export", out, *UNJUDGED)
    return project.folder / out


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


def write_any(project, name, examples):
    if name == "book.xlsx":
        workbook = openpyxl.Workbook()
        workbook.active.append(["My intents"]), workbook.active.append(["id", "text", "label", "price"])
        for number, (text, *_) in enumerate(examples):
            workbook.active.append([number, text, 7, 9.5])
        workbook.create_sheet("notes").append(["Checked in May", "=1+1"])
        workbook.active["B3"].comment = Comment("Ask Sam", "Kim")
        workbook.save(name)
    elif name == "data.parquet":
        records = [
            {"id": n, "text": t, "label": 7, "entities": [{"start": s, "end": e, "label": "city"}]}
            for n, (t, s, e) in enumerate(examples)
        ]
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), name)
    elif name == "agent.zip":
        with zipfile.ZipFile(name, "w") as agent:
            agent.writestr("agent.json", '{"language": "en"}')
            agent.writestr(
                "intents/book_hotel.json", '{"name": "book/hotel", "responses": [{"messages": [{"speech": ["Ok"]}]}]}'
            )
            agent.writestr("intents/book_hotel_usersays_en.json", FILES["hotel_usersays_en.json"](examples))
            agent.writestr("intents/book_hotel_usersays_de.json", '[{"data": [{"text": "ein Zimmer bitte"}]}]')
    elif name == "nlu.yml":
        project.write(
            name,
            "nlu:\n- intent: hotel\n  examples: |\n"
            + "".join(f"    - {t[:s]}[{t[s:e]}](city){t[e:]}\n" for t, s, e in examples),
        )
    else:
        project.write(name, FILES[name](examples))
    return project.folder / name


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


def test_the_formats_own_libraries_load_our_exports(project, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(project.folder / "cache"))
    import datasets
    import fasttext
    import spacy
    from spacy.training import offsets_to_biluo_tags
    from spacy.training.converters import conll_ner_to_docs

    def export(name):
        return augmented(project, write_any(project, name, [example(OLD)]), "--replace")

    for line in export("spacy.jsonl").read_text().splitlines():
        record = json.loads(line)
        assert offsets_to_biluo_tags(spacy.blank("en")(record["text"]), record["entities"])[-1] == "U-city"
    [document] = conll_ner_to_docs(export("tokens.txt").read_text(), no_print=True)
    assert [each.text for each in document.ents] == ["Porto", "Porto"]
    assert datasets.Dataset.from_json(str(export("numbers.jsonl")))[1] == {
        "sentence": NEW,
        "label": 3,
        "meta": {"checked": True},
    }
    second = datasets.Dataset.from_parquet(str(export("data.parquet")))[1]
    assert (second["id"], second["label"], second["entities"]) == (None, 7, [{"start": 25, "end": 30, "label": "city"}])
    # With fewer threads, fastText leaves part of its weights unset. With no rate of learning, it only reads the file.
    model = fasttext.train_supervised(str(export("fasttext.txt")), dim=10, thread=10, lr=0, verbose=0)
    assert sorted(model.labels) == ["__label__book", "__label__hotel"] and "please" in model.words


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


def test_hugging_faces_numbered_tags_come_back_as_numbers(project):
    import datasets

    names = datasets.Sequence(datasets.ClassLabel(names=["O", "B-city"]))
    features = datasets.Features(tokens=datasets.Sequence(datasets.Value("string")), ner_tags=names)
    datasets.Dataset.from_dict({"tokens": [OLD.split()], "ner_tags": [[0, 0, 0, 0, 1]]}, features).to_parquet(
        "a.parquet"
    )
    second = pyarrow.parquet.read_table(augmented(project, "a.parquet")).to_pylist()[1]
    assert (second["tokens"], second["ner_tags"]) == (NEW.split(), [0] * 6 + [1])


def test_a_paraphrase_whose_label_would_be_a_formula_is_left_out(project):
    assert NEW not in augmented(project, project.write_csv("a.csv", [(OLD, "+hotel")])).read_text()


def test_sentences_that_happen_to_end_like_tags_are_not_conll(project):
    assert len(utterances(project.write("a.txt", "I take vitamin B-12\nblood group O\n"))) == 2
    assert len(utterances(project.write("a.tsv", "text\tlabel\nto\tO\nPorto\tB-city\n"))) == 1
