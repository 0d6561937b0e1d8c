"""Dialogflow CX's CSV of intents, there and back."""

import pytest

from tests.project import UNJUDGED

HEADER = "Intent Display Name,Language,Phrase\n"
TABLE = 'book.table,en-gb,"a table for (four)[@sys.number, guests] at (Luigi (Soho))[@venue, place]"\n'
OTHERS = ",,can we eat here tonight\nbook.table,de,ein Tisch bitte\n,,ist noch etwas frei\nhours,en,when do you open\n"
TRIPS = [
    (
        "a table for (four)[@sys.number, guests] at (Luigi (Soho))[@venue, place]",
        "book.table",
        "de",
        "seats for (four) [@sys.number, visitors] at (Luigi (Soho))[@venue, spot]",
    ),
    ("when do you open", "hours", "de", "when are you open"),
]
SEATS = '"seats for (four)[@sys.number, guests] at (Luigi (Soho))[@venue, place]"\n'


def test_it_comes_back_with_its_columns_its_markup_and_its_other_languages(project):
    project("import", project.write("agent.csv", HEADER + TABLE + OTHERS))
    project.add_trips(TRIPS)
    project("export", "out.csv", *UNJUDGED)
    assert project.read("out.csv").decode() == f"{HEADER}{TABLE},,{SEATS}{OTHERS},,when are you open\n"

    project("import", "out.csv", "--corpus", "again")
    project("export", "again.jsonl", "--corpus", "again", *UNJUDGED)
    rows = project.read_lines("again.jsonl")
    assert [(row["text"], *row["labels"]) for row in rows if not row["source"]] == [
        ("a table for four at Luigi (Soho)", "book.table"),
        ("can we eat here tonight", "book.table"),
        ("when do you open", "hours"),
    ]
    assert [row["text"] for row in rows if row["source"]] == ["seats for four at Luigi (Soho)", "when are you open"]
    assert [tuple(each.values()) for each in rows[0]["entities"]] == [(12, 16, "guests"), (20, 32, "place")]


def test_a_file_that_names_the_intent_in_every_row_goes_on_doing_so(project):
    rows = "hours,en,are you closed today\nhours,en,when do you open\n"
    project("import", project.write("agent.csv", HEADER + rows))
    project.add_trips(TRIPS[1:])
    project("export", "out.csv", *UNJUDGED)
    assert project.read("out.csv").decode() == f"{HEADER}{rows}hours,en,when are you open\n"


def test_only_the_corpus_language_is_sent_and_without_markup(project):
    google = project.serve("google")
    project("import", project.write("agent.csv", HEADER + TABLE + OTHERS))
    project.crawl()
    sent = [text for source, _, text in google.hops() if source == "en"]
    assert len(sent) == 3 and not any("@" in text or "Tisch" in text for text in sent)


def test_a_phrase_with_broken_markup_is_kept_and_named(project):
    content = f'{HEADER}size,en,"a (large) [@size, size] one"\n'
    assert "not paraphrased" in project("import", project.write("agent.csv", content)).stderr
    project("export", "out.csv", *UNJUDGED)
    assert project.read("out.csv").decode() == content


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (",,hello\n", "row 2: no intent is named"),
        ("greet,fr,salut\n", "in fr, and not in en"),
        ("greet,hello you,hi\n", "not a language code"),
    ],
)
def test_what_cannot_be_read_is_named(project, rows, said):
    assert said in project.refuses("import", project.write("agent.csv", HEADER + rows))
