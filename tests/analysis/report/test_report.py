"""What the report holds, and that its verdict is about the rows that it names."""

import re

import pytest
from markupsafe import escape

import parapivot
from tests.examples import FEW_ROWS
from tests.made_up import synonyms
from tests.project import UNJUDGED


@pytest.fixture
def corpus(project):
    project.serve("google")
    project(
        "run",
        project.write_csv("intents.csv", FEW_ROWS),
        "--engine",
        "google",
        "--pivot",
        "de",
        "--max-cost",
        1,
        *UNJUDGED,
    )
    return project


def count_experiments(project):
    return project.sql("SELECT count(*) FROM experiments")[0][0]


def test_an_experiment_with_other_options_never_gives_the_verdict(corpus):
    expected = corpus.json("report", "r.html", *UNJUDGED)["verdict"]
    assert count_experiments(corpus) == 1
    for options in (["--per-utterance", 0], ["--shots", 2], ["--no-checks"]):
        assert (
            corpus.json("experiment", *UNJUDGED, "--features", "words", "--no-extras", *options)["verdict"] != expected
        )
        assert corpus.json("report", "r.html", *UNJUDGED)["verdict"] == expected
    assert count_experiments(corpus) == 4 and b"Another experiment" in corpus.read("r.html")


def test_it_says_when_review_has_outdated_the_file_and_spares_a_users_picture(corpus):
    export = "parapivot-out/intents/augmented.csv"
    assert f"about the rows in {export}" in corpus("report", "r.html", *UNJUDGED).stdout
    [pair] = corpus.sql("SELECT utterance, paraphrase FROM scored_paraphrases WHERE verdict = 'kept' LIMIT 1")
    parapivot.Project().decide(*pair, "reject")
    picture = corpus.write("plots/curves-macro.png", "mine")
    assert (
        "has been edited" in corpus.refuses("report", "r.html", "--plots", "plots", *UNJUDGED)
        and picture.read_text() == "mine"
    )
    said = corpus("report", "r.html", *UNJUDGED).stdout
    assert f"does not apply to {export}" in said and f"does not apply to {export}" in corpus.read("r.html").decode()
    corpus(*said.rpartition("Write them with: parapivot ")[2].split())
    assert f"about the rows in {export}" in corpus("report", "r.html", *UNJUDGED).stdout


TOWNS = "Rome Paris Oslo Lima Cairo Delhi Bern Riga Quito Seoul Tokyo Accra".split()  # noqa: SIM905


def test_the_report_is_self_contained_keeps_text_as_text_and_shows_no_stale_result(either):
    hostile = "<script>alert(1)</script> $x^$"
    either.add_trips(
        [(f"{hostile} {text}", hostile + label, pivot, paraphrase) for text, label, pivot, paraphrase in synonyms()]
    )
    verdict = either.json("experiment", "--features", "ngrams", *UNJUDGED)["verdict"]
    assert either.json("report", "r.html", "--plots", "plots", "--plot-format", "pdf", *UNJUDGED)["verdict"] == verdict
    page = (either.folder / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert "http" not in re.sub(r'http-equiv|base64,[^"]*', "", page)
    assert page.count('<img src="data:image/svg+xml') == page.count("src=") == 4
    assert page.index(str(escape(verdict))) < page.index("<table")
    assert [path.read_bytes()[:4] for path in (either.folder / "plots").iterdir()] == [b"%PDF"] * 5

    either.add_trips([("one more", "a", "de", "another")], "--corpus", "trips")
    either("report", "r.html", *UNJUDGED)
    assert either.sql("SELECT count(*) FROM experiments") == [(2,)]


def test_the_report_explains_each_reason_and_lists_every_kept_paraphrase(project):
    kept = [(f"I lost my card in {town}", "lost", "de", f"My card was lost in {town}") for town in TOWNS]
    project.add_trips([*kept, (kept[0][0], "lost", "de", "I lost my 2 cards")])
    project("report", "r.html", *UNJUDGED)
    page = re.sub("</?mark>", "", project.read("r.html").decode())
    assert all(paraphrase in page for *_, paraphrase in kept) and "It changes a number" in page and "<img" not in page
