"""`run` pays only for what it needs."""

import pytest

from tests.project import NO_JUDGE, UNJUDGED, sentences

ENDINGS = {"de": " today", "fr": " now", "he": "", "zh": " again"}
RUN = ["run", "texts.csv", *UNJUDGED, "--engine", "google", "--pivot", "he,de,fr,zh", "--per-utterance", 2]


@pytest.fixture
def google(project, monkeypatch):
    """Hebrew gives only copies, and so does German for one text in ten."""
    monkeypatch.setattr("parapivot.workflows.thrift.SAMPLE_SIZE", 20)
    service = project.serve("google")

    def translate(text, source, target):
        if source == "en":
            return f"{text} ёж"
        return text[:-3] + ("." if source == "he" or (source == "de" and "7 to" in text) else ENDINGS[source])

    service.translate = translate
    project.write_csv("texts.csv", [(text, "a") for text in sentences(100)])
    return service


def sent(google, pivot):
    return sum(target == pivot for _, target, _ in google.hops())


def test_each_utterance_stops_when_it_has_enough_and_the_ranking_stays_fair(either, google):
    assert "--max-cost" in either.refuses(*RUN) and not google.served
    report = either.json(*RUN, "--max-cost", 1)
    assert report["kept"] == 200 and {row["count"] for row in report["rows"]} == {20}
    assert [sent(google, pivot) for pivot in ("he", "de", "fr", "zh")] == [20, 20, 100, 100]

    requests, written = len(google.served), either.read("parapivot-out/texts/augmented.csv")
    either(*RUN)
    assert len(google.served) == requests and either.read("parapivot-out/texts/augmented.csv") == written
    assert {row["count"] for row in either.json("rank")["rows"]} == {20}

    assert {row["count"] for row in either.json(*RUN, "--max-cost", 1, "--all-routes")["rows"]} == {100}
    assert set(google.hops().values()) == {1} and sent(google, "he") == 100


def test_a_run_that_the_ceiling_stops_goes_on_and_asks_for_more_routes_when_it_needs_more(project, google):
    project(*RUN, "--max-cost", 0.2, code=1)
    assert project.json(*RUN, "--max-cost", 1)["kept"] == 200 and sent(google, "de") == 20
    assert project.json(*RUN, "--max-cost", 1, "--per-utterance", 3)["kept"] == 290
    assert sent(google, "de") == 100 and sent(google, "he") <= 30 and set(google.hops().values()) == {1}


def test_the_papers_protocol_refuses_routes_that_only_some_took(project, google):
    project.write_csv("texts.csv", [(text, "ab"[index % 2]) for index, text in enumerate(sentences(100))])
    project(*RUN, "--max-cost", 1, "--per-utterance", 1)
    command = ["experiment", *NO_JUDGE, "--protocol", "paper", "--no-extras"]
    assert "parapivot crawl --route" in project.refuses(*command)
    project("crawl", "--max-cost", 1)
    project(*command)


def test_another_order_of_routes_buys_nothing_for_utterances_that_have_enough(project, google):
    command = ["run", "texts.csv", *UNJUDGED, "--engine", "google", "--per-utterance", 1, "--max-cost", 1, "--pivot"]
    project(*command, "fr,zh")
    project(*command, "zh,fr")
    assert [sent(google, pivot) for pivot in ("fr", "zh")] == [100, 20]
    project("crawl", "--retry-failed")
    assert sent(google, "zh") == 20
    assert project.json("advise", *NO_JUDGE)["pilot"] == 20

    project("crawl", "--max-cost", 1)
    project("crawl", "--forget", "--pivot", "zh")
    assert {row["count"] for row in project.json("rank", "--no-meaning")["rows"]} == {100}


def test_it_says_beforehand_when_the_routes_cannot_give_enough(project, google):
    assert "at most 4 paraphrases, and not the 5" in project.refuses(*RUN, "--per-utterance", 5)


def test_a_refused_run_leaves_nothing_for_the_next_to_buy(project, google):
    project(*RUN, "--max-cost", 1, "--per-utterance", 1)
    requests = len(google.served)
    assert "--max-cost" in project.refuses(*RUN, "--per-utterance", 3)
    project("crawl", "--retry-failed", "--max-cost", 1)
    project(*RUN, "--max-cost", 1, "--per-utterance", 1)
    assert len(google.served) == requests


def test_what_a_stopped_run_wanted_is_not_bought_for_a_run_that_wants_less(project, google):
    project(*RUN, "--max-cost", 1, "--per-utterance", 1)
    requests = len(google.served)
    project(*RUN, "--max-cost", 0, code=1)
    project(*RUN, "--max-cost", 1, "--per-utterance", 1)
    assert len(google.served) == requests


def test_asking_for_none_buys_nothing_and_asking_for_reviewed_ones_buys_no_more_than_usual(project, google):
    assert project.json(*RUN, "--per-utterance", 0)["kept"] == 0 and not google.served
    assert project.json(*RUN, "--max-cost", 1, "--reviewed")["kept"] == 0
    assert [sent(google, pivot) for pivot in ("he", "de", "fr", "zh")] == [20, 20, 100, 100]
