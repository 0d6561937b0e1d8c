"""The report's verdict is about the rows that it names."""

import pytest

import parapivot
from tests.project import EXAMPLE, UNJUDGED


@pytest.fixture
def corpus(project):
    project.serve("google")
    project("run", EXAMPLE, "--engine", "google", "--pivot", "de", "--max-cost", 1, *UNJUDGED)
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
