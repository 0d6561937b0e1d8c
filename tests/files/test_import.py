"""Files as people save them, and which corpus they join."""

import gzip
import json
import zipfile

import openpyxl
import pytest

from parapivot.basics.records import Entity
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.tables.switchboard import remove_markup, standard_act

ROWS = [("café, s’il vous plaît", "NA"), ('is "24/7" help free; or not', "007"), ("null", "no"), ("two\nlines", "x")]
CLEAN = 'text,label\n"café, s’il vous plaît",NA\n"is ""24/7"" help free; or not",007\nnull,no\n"two\nlines",x\n'
SEMICOLONS = 'Text;Intent\ncafé, s’il vous plaît;NA\n"is ""24/7"" help free; or not";007\nnull;no\n"two\nlines";x\n'
OBJECTS = [{"text": text, "label": label} for text, label in ROWS]


def read(path, **options):
    return [(each.text, *each.labels) for each in read_file(path, ReadOptions(**options)).utterances]


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("u.csv", CLEAN, "utf-8"),
        ("u.csv", CLEAN, "utf-8-sig"),
        ("u.csv", CLEAN, "utf-16"),
        ("U.CSV", SEMICOLONS, "utf-16-le"),
        ("u.csv", "sep=;\n" + SEMICOLONS, "utf-8"),
        ("u.csv", "Intents, January\n\n;\n" + SEMICOLONS + ";\n\n", "utf-8"),
        ("u.csv", "Text\n\n" + CLEAN.replace("\nnull", "\n,\n\nnull"), "utf-8"),
        ("u.csv", CLEAN.replace("text,label", " UTTERANCES , Category "), "utf-8"),
        (
            "u.tsv",
            'text\tlabel\ncafé, s’il vous plaît\tNA\nis "24/7" help free; or not\t007\nnull\tno\n"two\nlines"\tx',
            "utf-8",
        ),
        ("u.csv.gz", gzip.compress(CLEAN.encode()), None),
        ("u.jsonl", "\r\n\r\n".join(map(json.dumps, OBJECTS)), "utf-8-sig"),
        ("u.json", json.dumps(OBJECTS, indent=2), "utf-8"),
        ("u.json", json.dumps({"data": OBJECTS}), "utf-16"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(project, name, content, encoding):
    assert read(project.write(name, content, encoding)) == ROWS


def test_a_code_page_must_be_named_and_holds_until_the_file_is_saved_as_unicode(project):
    path = project.write("u.csv", "text\nгде мой заказ\n", "cp1251")
    assert "line 2 is not text in utf-8" in (refusal := project.refuses("import", path)) and "--encoding" in refusal
    project("import", path, "--encoding", "cp1251", "--language", "ru")
    assert project.json("import", path)["unchanged"] == 1
    assert project.json("import", project.write("u.csv", "text\nгде мой заказ\n"))["unchanged"] == 1
    assert project.sql("SELECT text FROM texts") == [("где мой заказ",)]


def test_a_workbook_with_a_title_numbers_and_a_sheet_of_notes(project):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Some notes"])
    sheet = workbook.create_sheet("data")
    for row in (["My intents"], [], ["Query", "Class"], ["hello", 7], [4821, True], ["padded", 7]):
        sheet.append(row)
    sheet["B6"].number_format = "000"
    workbook.save("u.xlsx")
    assert read(project.folder / "u.xlsx") == [("hello", "7"), ("4821", "TRUE"), ("padded", "007")]


def test_options_name_what_cannot_be_found(project):
    path = project.write("u.csv", "id,words,kinds\n1,hello,a|b\n")
    assert read(path, text_column="Words", label_column="kinds", label_separator="|") == [("hello", "a", "b")]
    assert read(project.write("v.csv", "hello,a\nbye,b\n"), header=False) == [("hello", "a"), ("bye", "b")]
    assert read(project.write("w.tsv", 'text\n"24/7" help\n')) == [('"24/7" help',)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("u.csv", "", "holds no utterances"),
        ("u.csv", "text,label\n", "holds no utterances"),
        ("u.csv", "words,kind\nhi,a\n", "Its columns are: words, kind"),
        ("u.csv", "text,query\nhi,a\n", "text and query could each be"),
        ("u.csv", "text,label,intent\nhi,a,b\n", "--label-column"),
        ("u.csv", "text,label\nfine,a\nhi, there,a\n", "row 3: more cells"),
        ("u.csv", 'text,label\nfine,a\n"open,a\nnext,b\n', "row 3: a quoted cell"),
        ("u.csv", "text,split\nhi,holdout\n", 'row 2: the split "holdout"'),
        ("u.csv", "text\n" + "a" * 30_001, "the limit is 30,000"),
        ("u.csv", b"\x89PNG\r\n\x1a\n\0\0\x81", "is not text"),
        ("u.csv.gz", b"not zipped", "Cannot read"),
        ("u.jsonl", '{"text": "a"}\n{"text": \n', "line 2: not valid JSON"),
        ("u.jsonl", '{"text": "a\\ud800"}', "surrogate"),
        ("u.jsonl", '{"text": "a", "entities": [{"start": 0, "end": 9, "entity": "e"}]}', "within the text"),
        ("u.json", "[" * 100_000, "nested too deeply"),
        ("u.xlsx", "text\nhi\n", "not an xlsx"),
        ("u.yml", "nlu: [\n", "not valid YAML"),
        ("u.yml", "stories: []\n", "not a Rasa NLU file"),
        ("u.txt", "hi\ta\nbye\tb\n", "looks like a table"),
        ("u.yml", "nlu:\n- intent: a\n  examples: >\n    - one\n    - two\n", "joins its lines"),
        ("u.yml", "nlu:\n- intents: a\n  examples: |\n    - one\n", "Check its spelling"),
        ("u.csv", "text\ncafé\n".encode() + b"na\xefve\n", "line 3 is not text in utf-8"),
        ("u.csv", "where is my new card,question\nhello,greet\n", "--no-header"),
        ("u.doc", "hi", "format of u.doc is not known"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_one_message_and_imports_nothing(project, name, content, message):
    project.write("good.csv", CLEAN), project.write(name, content)
    assert message in project.refuses("import", "good.csv", name)
    assert "no file or folder" in project.refuses("import", "missing.csv")
    assert not (project.folder / "parapivot.db").exists()


def test_bombs_are_refused(project):
    with (
        zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open("sheet", "w") as part,
    ):
        for _ in range(513):
            part.write(bytes(1 << 20))
    assert "unpacks to more than 512 MB" in project.refuses("import", "bomb.xlsx")
    block = "- &a\n  intent: a\n  examples: |\n" + f"    - {'word ' * 4000}\n" * 10
    project.write("bomb.yml", "nlu:\n" + block + "- *a\n" * 5000)
    assert "aliases" in project.refuses("import", "bomb.yml")


def test_rasa_entities_in_both_syntaxes_and_words_that_yaml_would_convert(project):
    content = """nlu:
- intent: no
  examples: |
    - fly to [Oslo](city) on [Monday]{"entity": "day", "role": "out"}
    - from [NYC](city:New York)
- intent: 007
  examples:
  - text: null
    metadata: {mood: dry}
"""
    first, second, third = read_file(project.write("u.yml", content), ReadOptions()).utterances
    assert (first.text, first.labels) == ("fly to Oslo on Monday", ("no",))
    assert first.entities == (Entity(7, 11, "city"), Entity(15, 21, "day", {"role": "out"}))
    assert second.entities == (Entity(5, 8, "city", {"value": "New York"}),)
    assert (third.text, third.labels) == ("null", ("007",))


def test_a_markdown_link_is_not_an_entity(project):
    assert read(project.write("u.txt", "see [this](https://example.org)\n\n")) == [("see [this](https://example.org)",)]


def test_switchboard_markup_and_tags():
    marked = "{D Well, } [ it's, + <cough> it's ] (( fine )) #really#. -/ *[[a typist's note]]"
    assert remove_markup(marked) == "Well, it's, it's fine really."
    tags = ["sd^e", "qy^d", "qr", "nn^e", "b@", "am", "^q", "sv;sd", "o"]
    assert list(map(standard_act, tags)) == ["sd", "qy^d", "qy", "ng", "b", "aap_am", "^q", "sv", 'fo_o_fw_"_by_bc']


@pytest.mark.parametrize(
    ("folder", "stored", "skipped"),
    [
        ("negochat", 1484, 2140),
        ("switchboard", 9932, 1009),
        ("banking77", 13083, 0),
        ("clinc150", 20600, 3100),
        ("rasa", 578, 0),
    ],
)
def test_the_public_corpora_import_whole(project, data, folder, stored, skipped):
    report = project.json("import", data / folder)
    assert (report["added"], sum(report["skipped"].values())) == (stored, skipped)
    if folder == "negochat":
        counts = "SELECT min(json_array_length(labels), 2), count(*) FROM utterances GROUP BY 1"
        assert project.sql(counts) == [(0, 110), (1, 1264), (2, 110)]
        assert project.sql("SELECT count(DISTINCT group_name) FROM utterances") == [(105,)]


def test_the_split_comes_from_the_option_or_the_contents_and_is_remembered(project):
    project.write("test.csv", "text,label\nhello,a\nbye,b\n")
    assert project.json("import", "test.csv")["test"] == 0
    assert project.json("import", "test.csv", "--split", "test")["test"] == 2
    assert project.json("import", "test.csv")["test"] == 2
    project.write("more.csv", "text,label,split\nHello!,b,train\nmaybe,a,dev\n")
    report = project.json("import", "more.csv", "--corpus", "test")
    assert (report["in_train_and_test"], report["under_several_labels"], sum(report["skipped"].values())) == (1, 1, 1)


def test_a_file_from_another_folder_joins_or_replaces_only_when_told(either):
    either.add_texts(["one"], name="a/train.csv")
    either.write_csv("b/train.csv", [("two", "a")])
    assert "--corpus" in either.refuses("import", "b/train.csv")
    assert either.json("import", "b/train.csv", "--corpus", "train")["train"] == 2
    assert either.json("import", "b/train.csv", "--replace")["train"] == 1
    (either.folder / "b").rename(either.folder / "moved")
    assert either.json("import", "moved/train.csv", "--corpus", "train")["unchanged"] == 1


def test_a_file_that_leaves_a_folder_is_retired(project):
    (
        project.write("data/a.txt", "one\n"),
        project.write("data/deep/b.txt", "two\n"),
        project.write("data/README.txt", "hi\n"),
    )
    assert project.json("import", "data")["train"] == 2
    (project.folder / "data/a.txt").unlink()
    assert project.json("import", "data")["retired"] == 1


def test_the_kth_round_trip_belongs_to_the_kth_copy_and_a_second_import_adds_nothing(either):
    trips = [
        ("okay", "a", "de", "fine"),
        ("okay", "a", "fr", "right"),
        ("okay", "a", "de", "fine"),
        ("okay", "b", "de", "ok"),
    ]
    assert either.add_trips(trips)["rows"][0]["utterances_added"] == 3
    assert either.add_trips(trips)["rows"][0]["added"] == 0
    assert either.sql("SELECT utterance_id, pivot FROM paraphrases ORDER BY round_trip_id") == [
        (1, "de"),
        (1, "fr"),
        (2, "de"),
        (3, "de"),
    ]
    assert either.sql("SELECT count(*) FROM hops") == [(0,)]


def test_round_trips_join_the_users_own_utterances_without_multiplying_them(project):
    project.add_texts(["okay"])
    report = project.add_trips([("okay", "old label", "de", "fine"), ("okay", "old label", "de", "good")])
    assert report["rows"] == [{"corpus": "texts", "added": 2, "already_stored": 0, "utterances_added": 0}]
    assert {row[2] for row in project.rows()} == {'["a"]'}


def test_bad_round_trips_are_refused(project):
    project.write("t.csv", "utterance,pivot,paraphrase\na,de,b\n")
    assert "no column forward_engine, back_engine" in project.refuses("import-paraphrases", "t.csv")
    project.write("t.csv", "utterance,forward_engine,pivot,back_engine,paraphrase\na,x,xx,x,b\n")
    assert 'row 2: "xx" is not a language' in project.refuses("import-paraphrases", "t.csv")


def test_habits_of_spreadsheets_and_pandas(project):
    assert read(project.write("a.tsv", 'text\tlabel\n"hello\ta\nit is 15"\tb\n')) == [
        ('"hello', "a"),
        ('it is 15"', "b"),
    ]
    assert read(project.write("b.csv", "text,labels\nuse arr[0](x),\"['a', 'b']\"\n")) == [("use arr[0](x)", "a", "b")]
    assert len(read(project.write("c.csv", "text,source\nchat,\nhello,chat\n"))) == 2
    assert project.json("import", project.write("d.csv", "text,set\none,Train\ntwo,Test\n"))["test"] == 1
    workbook = openpyxl.Workbook()
    for row in (["intent", "text"], ["greet", "hi"], [None, "hello"], [None, "alone"]):
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A3")
    workbook.save("e.xlsx")
    assert read(project.folder / "e.xlsx") == [("hi", "greet"), ("hello", "greet"), ("alone",)]


def test_round_trips_with_entity_markup_find_their_utterance(project):
    project("import", project.write("u.yml", "nlu:\n- intent: a\n  examples: |\n    - fly to [Oslo](city)\n"))
    project.add_trips([("fly to [Oslo](city)", "", "de", "go to [Oslo](city)")])
    assert [(row[0], row[1], row[-1]) for row in project.rows()] == [("u", "fly to Oslo", "go to Oslo")]


@pytest.mark.parametrize(
    "text",
    [
        "Ich habe meine Karte verloren\nWo ist mein Paket\nBitte sperren Sie das Konto\n"
        "Wie hoch sind die Gebühren heute",
        "Я потерял свою карту вчера\nГде моя посылка сейчас\nПожалуйста закройте этот счёт\n"
        "Какая у вас комиссия за перевод денег",
    ],
)
def test_texts_that_are_plainly_not_english_need_their_language_named(project, text):
    assert "--language" in project.refuses("import", project.write("t.txt", text))
    assert project.json("import", "t.txt", "--language", "en")["added"] == 4


@pytest.mark.parametrize(
    "more", [r'"note": {"a": ["\ud83d"]}', r'"\ud83d": 1', r'"entities": [{"start": 0, "end": 1, "entity": "\ud83d"}]']
)
def test_half_a_surrogate_pair_in_any_field_is_named(project, more):
    assert "surrogate" in project.refuses("import", project.write("u.jsonl", f'{{"text": "hello", {more}}}'))
