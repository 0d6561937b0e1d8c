"""The same sentence with other entity values."""

import json
import random

import pytest

from parapivot.analysis.sources.base import Scene
from parapivot.analysis.sources.values import OtherValues
from parapivot.analysis.values.lists import lists_of
from parapivot.analysis.values.swapping import Swapper
from parapivot.basics.records import VALUES_ROUTE, Utterance
from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from parapivot.files.formats.spans.markup import parse_markup, render_markup
from parapivot.store.corpora import choose_corpus
from parapivot.store.utterances import read_utterances
from parapivot.text.glossary import Glossary
from parapivot.text.wording import plain_form
from tests.files.declaring import DOCUMENTS
from tests.project import NO_JUDGE

FLIGHT = 'fly from [Oslo]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}'


def row(marked, label="a"):
    text, entities = parse_markup(marked)
    return Utterance(text, (label,), entities)


def made(first, *others, language="en", listed=(), glossary=()):
    """The rows for the first utterance. Every entity's type is `x`, unless its markup says another."""
    train = [each if isinstance(each, Utterance) else row(each) for each in (first, *others)]
    lists = lists_of([{"values": {"x": [[each] for each in listed]}}])
    return {each.text for each in Swapper(train, lists, language, Glossary(glossary)).variants(train[0], 20)}


@pytest.mark.parametrize(
    ("language", "examples", "listed", "expected"),
    [
        ("en", ["buy a [pear](x)"], ["apple", "plums", "unicorn"], {"buy an apple"}),
        ("en", ["An [apple](x) please"], ["pear"], {"A pear please"}),
        ("en", ["a table for [4](x) people"], ["1", "one", "six", "$5"], {"a table for six people"}),
        ("en", ["[Pizza](x) is good", "I want [soup](x)"], [], {"Soup is good"}),
        ("en", ["I want [soup](x)", "[Pizza](x) please"], [], {"I want pizza"}),
        ("en", ["wake me at [5 pm](x)"], ["at 6 am", "tomorrow", "Monday", "7 am"], {"wake me at 7 am"}),
        ("en", ["will it rain [today](x)"], ["yesterday", "tomorrow"], {"will it rain tomorrow"}),
        ("en", ["is it [sunny](x)", "will it [rain](x)"], ["umbrella", "windy"], {"is it windy"}),
        ("en", ["my [savings](x) account"], ["joint accounts", "bonds"], {"my bonds account"}),
        ("en", ["rate it [4](x) of [5](y)"], ["3", "7"], {"rate it 3 of 5"}),
        ("en", ["is there a [storm](x)"], ["snowy", "flood"], {"is there a flood"}),
        ("en", ["tell [Ann](x) that she won"], ["Bob"], set()),
        ("en", ["is [Oslo](x) far? I like Oslo"], ["Rome"], set()),
        (
            "de",
            ["spiele das [Lied](x)", "spiele den [Film](x)", "zeig das [Album](x)"],
            ["Serie"],
            {"spiele das Album"},
        ),
        ("de", ["Wetter in [Bonn](x)", "Wetter in der [Schweiz](x)"], ["Kiel"], {"Wetter in Kiel"}),
        ("fr", ["un vol de [Lyon](x)"], ["Orly", "Nice"], {"un vol de Nice"}),
        ("fr", ["un vol d'[Orly](x)"], ["Agen", "Nice"], {"un vol d'Agen"}),
        ("ru", ["билет в [Москву](x)", "лечу в [Ригу](x)", "я в [Риге](x)"], ["Прага"], {"билет в Ригу"}),
        ("zh", ["我要去[北京](x)玩"], ["上海"], {"我要去上海玩"}),
    ],
)
def test_a_value_goes_only_where_it_reads_well(language, examples, listed, expected):
    assert made(*examples, language=language, listed=listed) == expected


def test_no_value_stands_twice_and_a_glossary_term_stays():
    rows = made("fly from [Oslo](x) to [Rome](x)", listed=["Oslo", "Rome", "Bern"])
    assert rows and all(len(set(each.split())) == 5 for each in rows)
    assert made("pay with [Acme](x)", listed=["Visa"], glossary=["acme"]) == set()


def test_a_value_that_makes_another_label_stays_out():
    now = [row(text, "now") for text in ("weather for [today](x)", "weather for [tonight](x)")]
    later = [row(text, "later") for text in ("weather for [next week](x)", "the weather for [tomorrow](x)")]
    assert made(*now, *later) == {"weather for tonight"}
    works = [row(text, "search") for text in ("find the [novel](x)", "find the [saga](x)")]
    times = [row(f"find the [{name}](x) for [Ritz](place)", "times") for name in ("schedule", "timetable")]
    assert made(*times, *works, listed=["album"]) == {"find the timetable for Ritz"}
    tracking = [row(text, "track") for text in ("track my parcel", "track the order")]
    assert made(row("[cancel](x) my order", "stop"), *tracking, listed=["track", "void"]) == {"void my order"}


def test_an_edit_changes_few_other_rows_and_the_order_of_rows_changes_none():
    generator = random.Random(0)
    names = sorted({"B" + "".join(generator.choices("aeiolnrst", k=6)) for _ in range(200)})
    train = [row(f"call [{name}](x) about item {number}") for number, name in enumerate(names)]

    def rows_of(rows):
        swapper = Swapper(rows, lists_of([]), "en")
        return {new.text for each in rows for new in swapper.variants(each, 4)}

    before = rows_of(train)
    assert len(before) == 4 * len(train) and before == rows_of(train[::-1])
    assert len(before - rows_of([row("call [Zed](x) about it"), *train[1:]])) < 0.03 * len(before)


def supplier_of(project):
    store = project.store()
    with store.reading() as connection:
        corpus = choose_corpus(connection, None)
        utterances = list(read_utterances(connection, corpus).values())
    return OtherValues().suppliers(Scene(store, corpus, utterances, None, lambda *_: None))[VALUES_ROUTE]


def test_a_fold_sees_no_value_of_a_tested_utterance(project):
    project.add_texts(["fly to [Oslo](city)", "a trip to [Rome](city)", "go to [Bern](city)"])
    supplier, forbidden = supplier_of(project), {plain_form("go to Bern")}
    assert {each.text for each in supplier.find([0, 1], forbidden)} == {"fly to Rome", "a trip to Oslo"}
    assert supplier.tainted(["fly to Bern", "fly to Rome"], [0, 1], forbidden) == {"fly to Bern"}


def test_a_paraphrase_that_passes_gets_other_values_too(project):
    project.add_texts(["I want to fly to [Oslo](city)", "a trip to [Rome](city)"])
    before = supplier_of(project).digest
    texts = ("I would like to fly to Oslo", "I do not want to fly to Oslo")
    project.add_trips([("I want to fly to Oslo", "a", "de", text) for text in texts])
    supplier = supplier_of(project)
    assert supplier.digest != before
    assert [each.text for each in supplier.find([0, 1], ()) if each.basis_id] == ["I would like to fly to Rome"]


def spans(name, start, end, last=0):
    return [
        {name: "city", "role": "from", start: 9, end: 13 - last},
        {name: "city", "role": "to", start: 17, end: 21 - last},
    ]


PLAIN = "fly from Oslo to Rome"
FILES = {
    "nlu.yml": f"nlu:\n- intent: fly\n  examples: |\n    - {FLIGHT}\n",
    "nlu.md": f"## intent:fly\n- {FLIGHT}\n",
    "bot.tsv": f"text\tintent\n{FLIGHT}\tfly\n",
    "bot.jsonl": json.dumps({"text": PLAIN, "intent": "fly", "entities": spans("entity", "start", "end")}),
    "luis.json": json.dumps(
        DOCUMENTS["luis"]
        | {"utterances": [{"text": PLAIN, "intent": "fly", "entities": spans("entity", "startPos", "endPos", 1)}]}
    ),
    "bot.conll": "# intent = fly\nfly O\nfrom O\nOslo B-city\nto O\nRome B-city\n",
    "cx.csv": 'Intent Display Name,Language,Phrase\nfly,en,"fly from (Oslo)[@geo, city] to (Rome)[@geo, city]"\n',
    "fly_usersays_en.json": json.dumps(
        [
            {
                "data": [
                    {"text": "fly from "},
                    {"text": "Oslo", "alias": "city"},
                    {"text": " to "},
                    {"text": "Rome", "alias": "city"},
                ]
            }
        ]
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_rows_come_back_from_every_format_and_are_not_imported_again(project, name):
    project.write("cities.yml", "city:\n  New York: [NYC]\n")
    project("import", project.write(name, FILES[name]), "--values", "cities.yml")
    project("export", name, "--force", "--pivot", "values", *NO_JUDGE)
    written = project.read(name)
    original, *rows = read_file(project.folder / name, ReadOptions(skip_generated=False)).utterances
    assert len(rows) >= 2
    for each in rows:
        first, second = (each.text[entity.start : entity.end] for entity in each.entities)
        assert each.text == f"fly from {first} to {second}" and {first, second} != {"NYC", "New York"}
        assert [e.attributes.get("role") for e in each.entities] == [
            e.attributes.get("role") for e in original.entities
        ]
    if name == "nlu.yml":
        assert any('"value": "New York"' in render_markup(each.text, each.entities) for each in rows)
    assert (b'"value"' in written) == (name == "nlu.yml")
    assert project.json("import", name)["train"] == 1
    project("export", name, "--force", "--pivot", "values", *NO_JUDGE)
    assert project.read(name) == written


def test_a_value_that_another_column_repeats_stays(project):
    rows = [("fly to [Oslo](city)", "fly", "Booked for Oslo"), ("go to [Rome](city)", "fly", "Booked")]
    project("import", project.write_csv("bot.csv", rows, ("text", "intent", "answer")))
    assert [each.text for each in supplier_of(project).find([0, 1], ())] == ["go to Oslo"]


def test_run_needs_no_engine_and_keeps_what_a_person_did_to_its_rows(project):
    def write(*examples):
        project.write(
            "nlu.yml", "nlu:\n- intent: fly\n  examples: |\n" + "".join(f"    - {each}\n" for each in examples)
        )

    def exported():
        project("run", "nlu.yml", "--engine", "none", "--pivot", "values", *NO_JUDGE)
        return project.read("parapivot-out/nlu/augmented.yml").decode()

    write("fly to [Oslo](city)", "a trip to [Rome](city)", "go to [Bern](city)")
    assert "fly to [Bern](city)" in (first := exported()) and exported() == first
    write("fly to [Oslo](city)", "a trip to [Rome](city)", "go to [Riga](city)")
    assert "Bern" not in (second := exported()) and "fly to [Riga](city)" in second
    project("export", "nlu.yml", "--force", *NO_JUDGE)
    text = project.read("nlu.yml").decode().replace("    - fly to [Riga](city)\n", "")
    project.write("nlu.yml", text.replace("go to [Oslo](city)", "go on to [Oslo](city)"))
    assert "fly to [Riga]" not in (last := exported()) and "go to [Oslo]" not in last
    assert "go on to [Oslo](city)" in last and project.json("import", "nlu.yml")["train"] == 3
