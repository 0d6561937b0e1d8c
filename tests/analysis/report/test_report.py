"""The report's verdict is about the rows that it names."""

import re
import shlex

import pytest

import parapivot
from tests.project import EXAMPLE, UNJUDGED
from tests.review.conftest import browser  # noqa: F401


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


def test_run_and_its_page_say_what_was_added_whether_to_train_and_what_next(project, browser):  # noqa: F811
    label = "a_label_with_a_very_long_name_that_has_no_place_to_break_in_it"
    rows = [(f"please {verb} {count}", name) for verb, name in (("pay", label), ("call", "b")) for count in range(12)]
    project("import", project.write_csv("bot.csv", rows))
    trips = [(*row, "de", row[0].replace("please", "could you please")) for row in rows[1:]]
    project.add_trips([*trips, *((*row, "fr", row[0]) for row in rows)], "--corpus", "bot")
    project.serve("google").translate = lambda text, source, _: f"{text} ёж" if source == "en" else text[:-3]
    how = ("--engine", "google", "--pivot", "es", "--max-cost", 1, "--without", "name", *UNJUDGED)
    ending = project("run", "bot.csv", *how).stdout
    assert "Added 0 rows to your 24" in ending and "no difference" in ending and "--pivot es" in ending

    done = parapivot.Project().report("r.html", judge=False, keep="varied", without="name")
    assert done.overview.sources == {"round trips": 23} and done.overview.bare == 1
    project(*shlex.split(done.exports.command)[1:])
    project("report", "r.html", "--without", "name", *UNJUDGED)
    page = project.enter_context(browser.new_context(viewport={"width": 375, "height": 740})).new_page()
    page.goto((project.folder / "r.html").as_uri())
    added, verdict, steps = page.locator(".question").all()
    assert re.search("23 rows to your 24, in parapivot-out/bot/augmented.csv.*23 from round", added.inner_text(), re.S)
    assert done.overview.answer in verdict.inner_text() and steps.locator("li").first.bounding_box()["y"] < 700
    assert "same words as its utterance" in page.locator("#nothing ~ p").nth(1).inner_text()
    assert "please pay 0" in page.locator(".many").inner_text() and page.get_by_text("The best is German.").count()
    for medium, width in (("screen", 375), ("print", 680)):
        page.emulate_media(media=medium)
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == width
