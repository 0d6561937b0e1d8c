"""What an export holds, in every format. The examples are model-written."""

import csv
from collections import Counter

import openpyxl
import pytest
from ruamel.yaml import YAML

from parapivot.files.formats.base import ReadOptions
from parapivot.files.formats.registry import read_file
from tests.examples import HUMAN, LOST, TRIPS
from tests.project import EXAMPLE, UNJUDGED

RASA = """# The assistant's examples
version: "3.1"
nlu:
- intent: no  # a comment
  metadata:
    tone: null
  examples: |
    - fly to [Oslo](city) on [Monday]{"entity": "day", "role": "out"}
    - 007
- synonym: Oslo
  examples: |
    - Christiania
# Patterns
- regex: code
  examples: |
    - \\d{4}
- lookup: city
  examples: |
    - Bergen
"""


def verdicts(project):
    return dict(project.sql("SELECT pivot, verdict FROM scored_paraphrases WHERE utterance_id = 1"))


def test_originals_and_passing_paraphrases_with_weights_sources_and_verdicts(either):
    either.add_trips(TRIPS)
    report = either.json("export", "out.jsonl", "--per-utterance", 5, *UNJUDGED)
    rows = either.read_lines("out.jsonl")
    assert rows[0] == {"text": LOST, "labels": ["lost"], "entities": [], "weight": 0.75, "source": None, "route": None}
    of_first = [row for row in rows if row["source"] == LOST]
    assert len(of_first) == 3 and sum(row["weight"] for row in of_first) == pytest.approx(0.25)
    assert {row["labels"][0] for row in of_first} == {"lost"}
    assert verdicts(either) == {
        "de": "kept",
        "fr": "duplicate",
        "es": "kept",
        "it": "kept",
        "fi": "meaning_lost",
        "ro": "copy",
    }
    assert (report["kept"], report["short"]) == (4, 2)

    either("export", "out.jsonl", "--per-utterance", 1, *UNJUDGED)
    assert Counter(verdicts(either).values())["not_needed"] == 2
    assert either.sql("SELECT reason FROM scored_paraphrases WHERE pivot = 'fi'") == [("meaning_lost",)]


def test_nothing_equal_to_a_test_text_is_exported(project):
    project.add_trips(TRIPS)
    project.add_texts(["my card has been lost.", HUMAN], "--corpus", "trips", "--split", "test")
    assert project.json("export", "out.jsonl", *UNJUDGED)["also_in_test"] == 1
    assert verdicts(project)["es"] == "equals_test"
    assert {row["source"] or row["text"] for row in project.read_lines("out.jsonl")} == {LOST}
    project("export", "out.jsonl", "--with-test", *UNJUDGED)
    assert Counter(row["split"] for row in project.read_lines("out.jsonl"))["test"] == 2


def test_a_paraphrase_nearer_to_another_label_is_rejected(project):
    project.add_trips(
        [
            ("How do I activate my new card", "activate", "de", "How do I order my new card"),
            ("How do I activate my new card", "activate", "fr", "How can I activate my new card"),
            ("How can I order a new card", "order", "de", "How can I get a new card"),
        ]
    )
    project("export", "out.csv", *UNJUDGED)
    assert verdicts(project) == {"de": "nearer_other_label", "fr": "kept"}


def test_balance_favours_thin_classes(project):
    many = [
        (f"{LOST} in {town}", "lost", "de", f"I lost my card in {town}")
        for town in ("Rome", "Paris", "Oslo", "Lima", "Cairo", "Delhi")
    ]
    project.add_trips([*many, TRIPS[-1]])
    project("export", "out.jsonl", "--balance", *UNJUDGED)
    assert Counter(row["labels"][0] for row in project.read_lines("out.jsonl")) == {"lost": 6, "agent": 2}


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.xlsx", "o.json", "o.jsonl", "o.txt", "o.yml", "o.csv.gz"])
def test_an_export_is_repeatable_and_reads_back_as_its_originals(project, name):
    texts = [
        LOST,
        "=1+1",
        "@bank help",
        "'=quoted",
        "<script>",
        "NA",
        "007",
        "-",
        'is "24/7" help free, or not',
        "<r>a</r>",
    ]
    texts += [] if name in ("o.txt", "o.yml") else ["two\nlines\r\n", " ", "\tbell\x07 _x0041_"]
    project.add_texts(texts)
    project.add_trips([(text, "a", pivot, paraphrase) for text, _, pivot, paraphrase in TRIPS[:4]])
    project("export", name, *UNJUDGED)
    first = (project.folder / name).read_bytes()
    project("export", name, *UNJUDGED)
    assert (project.folder / name).read_bytes() == first
    reading = read_file(project.folder / name, ReadOptions())
    assert [each.text for each in reading.utterances] == texts
    assert reading.skipped.total() + len(reading.marked) == 3
    assert {each.labels for each in reading.utterances} == {() if name == "o.txt" else ("a",)}
    assert not any(each.extra for each in reading.utterances)


def test_no_spreadsheet_would_run_a_cell(project):
    project.write_csv("u.csv", [("=1+1", "@a"), ("plain", "-1")])
    project("import", "u.csv")
    assert "no spreadsheet runs them: 2" in project("export", "o.csv", "--flat", *UNJUDGED).stderr
    assert [row[:2] for row in csv.reader((project.folder / "o.csv").read_text().splitlines())][1:] == [
        ["'=1+1", "'@a"],
        ["plain", "-1"],
    ]
    project("export", "o.xlsx", *UNJUDGED)
    cell = openpyxl.load_workbook("o.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_table_keeps_its_separator_its_names_and_its_other_columns(project):
    project.write("u.csv", f"id;Intent;Query;source\n7;lost;{LOST};web\n")
    project("import", "u.csv")
    project.add_trips(TRIPS[:1])
    project("export", "o.csv", *UNJUDGED)
    assert project.read("o.csv") == project.read("u.csv") + b";lost;I lost my card;web\n"
    [marks] = project.read_lines("o.csv.sources")
    assert marks.items() >= {"text": "I lost my card", "weight": 0.25, "source": LOST, "route": "mt:de:mt"}.items()
    project("export", "o.csv", "--flat", *UNJUDGED)
    assert (project.folder / "o.csv").read_text().splitlines() == [
        "id;Intent;Query;input_source;weight;source;route",
        f"7;lost;{LOST};web;0.75;;",
        f";lost;I lost my card;web;0.25;{LOST};mt:de:mt",
    ]


def test_rasa_comes_back_whole_with_entities_found_again(project):
    google = project.serve("google")
    google.translate = lambda text, source, _: text if source == "en" else "On QRS I fly to XYZ"
    project.write("nlu.yml", RASA)
    project("run", "nlu.yml", "--engine", "google", "--pivot", "de", "--without", "values", "--max-cost", 1, *UNJUDGED)
    assert {text for _, _, text in google.hops()} == {"fly to XYZ on QRS"}
    written = (project.folder / "parapivot-out/nlu/augmented.yml").read_text()
    assert written.startswith(RASA)
    block = YAML(typ="safe", pure=True).load("%YAML 1.1\n---\n" + written)["nlu"][-1]
    assert (block["intent"], block["metadata"]["generated_by"]) == ("no", "parapivot")
    assert block["examples"] == '- On [Monday]{"entity": "day", "role": "out"} I fly to [Oslo](city)\n'

    project("export", "o.jsonl", *UNJUDGED)
    assert project.read_lines("o.jsonl")[1]["entities"] == [
        {"start": 3, "end": 9, "entity": "day", "role": "out"},
        {"start": 19, "end": 23, "entity": "city"},
    ]
    project.write("nlu.yml", written)
    project("run", "nlu.yml", "--engine", "google", "--pivot", "de", "--without", "values", *UNJUDGED)
    assert (project.folder / "parapivot-out/nlu/augmented.yml").read_text() == written


def test_rasa_files_merge_and_a_test_file_stays_out(project):
    project.write("a.yml", RASA)
    project.write(
        "b.yml", "# Second file\nnlu:\n# Its first block\n- intent: bye\n  examples: |\n    - so long\n    - farewell\n"
    )
    project.write("c.yml", "nlu:\n- intent: bye\n  examples: |\n    - farewell\n    - held out\n")
    project("import", "a.yml", "b.yml")
    project("import", "c.yml", "--corpus", "a", "--split", "test")
    project("export", "o.yml", *UNJUDGED)
    written = (project.folder / "o.yml").read_text()
    assert all(part in written for part in ("# Second file", "# Its first block", "so long", "# Patterns"))
    assert "farewell" not in written and "held out" not in written


def test_an_input_is_never_overwritten_unasked_and_a_failed_export_leaves_the_old_file(project):
    project.write("u.txt", "no label here\n")
    project("import", "u.txt")
    assert "is an input file" in project.refuses("export", "./u.txt", *UNJUDGED)
    project("export", "u.txt", "--force", *UNJUDGED)
    project.write("o.yml", "old")
    assert "needs an intent" in project.refuses("export", "o.yml", *UNJUDGED)
    assert (project.folder / "o.yml").read_text() == "old" and not list(project.folder.glob(".*"))


def test_german_is_checked_and_an_unknown_language_is_reported_as_not_run(project):
    source = "Ich habe meine Karte verloren"
    project.add_trips(
        [(source, "a", "en", "Meine Karte ist verloren gegangen"), (source, "a", "fr", "Das Wetter ist heute schön")],
        "--language",
        "de",
    )
    assert project.json("export", "o.csv", *UNJUDGED)["checks_not_run"] == [
        "opposite",
        "swapped_speaker",
        "changed_question",
        "changed_tense",
        "broken_grammar",
        "obscenity",
        "judge",
    ]
    assert verdicts(project) == {"en": "kept", "fr": "meaning_lost"}

    project.add_trips(
        [("Nimepoteza kadi yangu", "a", "en", "Kadi yangu imepotea")], "--language", "sw", "--corpus", "sw"
    )
    assert "not run" in project("rank", "--corpus", "sw").stdout
    assert "meaning_lost" in project.json("export", "o.csv", "--corpus", "sw", *UNJUDGED)["checks_not_run"]
    assert project.sql("SELECT meaning, not_run LIKE '%negation%' FROM scored_paraphrases WHERE corpus = 'sw'") == [
        (None, 1)
    ]


@pytest.mark.parametrize("most_judged", [1, 100])
def test_show_marks_changed_words_and_gives_each_verdict(project, monkeypatch, most_judged):
    monkeypatch.setattr("parapivot.workflows.showing._MOST_JUDGED", most_judged)
    project.add_trips(TRIPS)
    lines = project("show", "lost my", *UNJUDGED).stdout.splitlines()
    assert lines[0] == f"1: {LOST}  (lost)"
    assert any(line.split()[0] == "kept" and line.endswith("I have «misplaced» my card") for line in lines)
    assert len(project.json("show", 1, *UNJUDGED)["rows"]) == 6
    assert "No utterance" in project.refuses("show", "zebra", *UNJUDGED)


def test_paraphrase_uses_the_stores_hops_and_joins_no_corpus(either):
    google = either.serve("google")
    command = ["paraphrase", LOST, *UNJUDGED, "--engine", "google", "--pivot", "de", "--max-cost", 1]
    assert [(row["paraphrase"], row["verdict"]) for row in either.json(*command)["rows"]] == [(f"{LOST} today", "kept")]
    assert "«today»" in either(*command).stdout
    assert either.rows() == either.json("status")["rows"] == []
    either.add_texts([LOST])
    either.crawl()
    assert len(google.served) == 2 and len(either.rows()) == 1


def test_run_touches_only_its_own_corpus_and_routes(project, no_experiment):
    google = project.serve("google")
    project.add_texts(["another corpus"])
    project("crawl", "--engine", "google", "--pivot", "de", "--max-cost", 0, code=1)
    project("run", EXAMPLE, "--engine", "google", "--pivot", "fr", "--max-cost", 1, *UNJUDGED)
    result = project.json(
        "run", EXAMPLE, "--engine", "google", "--pivot", "de", "--max-cost", 1, "--out", "mine", *UNJUDGED
    )
    assert [row["pivot"] for row in result["rows"] if row["keeps_meaning"]] == ["de"]
    assert "google:fr" not in (project.folder / "mine/augmented.csv").read_text()
    assert ("en", "de", "another corpus") not in google.hops()


@pytest.mark.parametrize("name", ["o.csv", "o.xlsx", "o.jsonl"])
@pytest.mark.parametrize("header", ["text,label,Source", "text,label,sources", "Source,label,note", "text,route,note"])
def test_columns_named_like_an_exports_own_do_not_turn_paraphrases_into_originals(project, header, name):
    text, label, _ = header.split(",")
    (project.folder / "trips.csv").write_text(f"{header}\n{LOST},lost,web\n")
    project("import", "trips.csv", "--text-column", text, "--label-column", label)
    (project.folder / "more.csv").write_text(
        f"utterance,label,forward_engine,pivot,back_engine,paraphrase\n{LOST},lost,a,es,a,My card has been lost\n"
    )
    project("import-paraphrases", "more.csv", "--corpus", "trips")
    assert project.json("export", name, *UNJUDGED)["kept"] == 1
    named = {"label_column": label} if name == "o.csv" else {}
    reading = read_file(project.folder / name, ReadOptions(text_column="text" if name == "o.jsonl" else text, **named))
    assert [(each.text, each.labels) for each in reading.utterances] == [(LOST, ("lost",))]


def test_a_negative_number_with_a_decimal_comma_is_not_escaped(project):
    (project.folder / "in.csv").write_text(f"text;label;amount\n{LOST};lost;-1,5\n")
    project("import", "in.csv")
    project("export", "out.csv", *UNJUDGED)
    assert ";lost;-1,5;" in (project.folder / "out.csv").read_text()
