"""A sample of each format, and its trip through import and export. The examples are model-written."""

import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow.parquet
from openpyxl.comments import Comment

from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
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
