"""`run` pays only for what it needs."""

import re

import pytest

from parapivot.store.analysis.decisions import Decision, save_decisions
from parapivot.workflows import datasets
from tests.project import NO_JUDGE, UNJUDGED, sentences

ENDINGS = {"de": " today", "fr": " now", "he": "", "zh": " again", "fi": " soon", "hu": " quickly"}
GOOGLE = ["run", "texts.csv", *UNJUDGED, "--without", "name", "--engine", "google"]
RUN = [*GOOGLE, "--pivot", "he,de,fr,zh", "--per-utterance", 2]
PAID = [*RUN, "--max-cost", 1]
SAMPLE = 10


def write(project, texts):
    project.write_csv("texts.csv", [(text, "a") for text in texts])


@pytest.fixture
def google(project, monkeypatch):
    """Hebrew gives only copies, and so does German for every other text. Texts about letters always come back so."""
    # Drawing the report would take most of these tests' time.
    monkeypatch.setattr("parapivot.analysis.report.page.Report.write", lambda *_, **__: None)
    service = project.serve("google")

    def translate(text, source, target):
        if source == "en":
            return f"{text} ёж"
        is_odd = int(text.split()[4]) % 2
        return text[:-3] + ("." if "letter" in text or (source == "de" and is_odd) else ENDINGS[source])

    service.translate = translate
    write(project, sentences(60))
    return service


def sent(google, pivot):
    return sum(target == pivot for _, target, _ in google.hops())


def test_each_utterance_stops_when_it_has_enough_and_the_ranking_stays_fair(either, google):
    assert "--max-cost" in either.refuses(*RUN) and not google.served
    assert "Left out 100 of 240" in either(*PAID).stderr
    assert [sent(google, pivot) for pivot in ("he", "de", "fr", "zh")] == [SAMPLE, SAMPLE, 60, 60]

    requests, written = len(google.served), either.read("parapivot-out/texts/augmented.csv")
    report = either.json(*RUN)
    assert report["kept"] == 120 and {row["count"] for row in report["rows"]} == {SAMPLE}
    assert len(google.served) == requests and either.read("parapivot-out/texts/augmented.csv") == written

    assert {row["count"] for row in either.json(*PAID, "--all-routes")["rows"]} == {60}
    assert set(google.hops().values()) == {1} and sent(google, "he") == 60


def test_a_route_that_adds_almost_none_is_given_up_and_named(project, google):
    write(project, sentences(150))
    said = project(*GOOGLE, "--pivot", "he,fr", "--max-cost", 1).stderr
    assert sent(google, "fr") == 150 and sent(google, "he") <= 60
    assert "Almost none came from google:he:google. To make them all, give --all-routes." in said


def test_an_utterance_that_gets_nothing_is_given_up_and_only_a_changed_one_is_bought_for(project, google):
    stubborn = [text.replace("parcel", "letter") for text in sentences(3, start=100)]
    command = [*GOOGLE, "--pivot", "he,de,fr,zh,fi,hu", "--per-utterance", 5, "--max-cost", 1]
    write(project, texts := [*sentences(60), *stubborn])
    project(*command)
    assert sum("letter" in text for _, target, text in google.hops() if target != "en") < 6 * len(stubborn)

    for changed, edited in (
        ([], texts),
        (sentences(1, 60), [*texts, *sentences(1, 60)]),
        (sentences(5, 70), texts[5:]),
    ):
        before = set(google.hops())
        write(project, dict.fromkeys([*edited, *changed]))
        project(*command)
        assert {text.removesuffix(" ёж") for _, _, text in google.hops().keys() - before} == set(changed)


def test_a_row_that_a_person_turns_down_is_replaced(project, google):
    project(*PAID)
    [(text,), *_] = project.sql("SELECT utterance FROM paraphrases GROUP BY 1 HAVING count(*) = 2 ORDER BY 1")
    store, before = project.store(), set(google.hops())
    save_decisions(store, [Decision(text, f"{text} now", "reject")])
    project(*PAID)
    assert {each.removesuffix(" ёж") for _, _, each in google.hops().keys() - before} == {text}


def test_the_estimate_gives_the_likely_cost_and_the_most_of_what_may_still_be_sent(project, google):
    def dollars(said):
        return list(map(float, re.search(r"likely cost is \$([\d.]+), and \$([\d.]+) if", said).groups()))

    likely, most = dollars(project.refuses(*RUN))
    assert likely < most == pytest.approx(4 * 2 * sum(map(len, sentences(60))) * 20e-6, rel=0.01)
    project(*PAID)
    write(project, sentences(61))
    assert dollars(project.refuses(*RUN))[1] == pytest.approx(4 * 2 * len(sentences(61)[-1]) * 20e-6, rel=0.02)


def test_each_row_is_checked_once_however_many_routes_there_are(project, google, monkeypatch):
    checked, check = [], datasets.check
    monkeypatch.setattr(datasets, "check", lambda data, *rest: checked.append(len(data)) or check(data, *rest))
    project(*GOOGLE, "--pivot", "de,fr,zh,fi,hu", "--per-utterance", 5, "--max-cost", 1)
    *while_buying, for_the_export = checked
    assert len(while_buying) > 4 and sum(while_buying) <= for_the_export


def test_a_run_that_the_ceiling_stops_goes_on_and_asks_for_more_routes_when_it_needs_more(project, google):
    project(*RUN, "--max-cost", 0.1, code=1)
    assert project.json(*PAID)["kept"] == 120 and sent(google, "de") == SAMPLE
    assert project.json(*PAID, "--per-utterance", 3)["kept"] == 150
    assert sent(google, "de") == 60 and set(google.hops().values()) == {1}


def test_the_papers_protocol_refuses_routes_that_only_some_took(project, google):
    project.write_csv("texts.csv", [(text, "ab"[index % 2]) for index, text in enumerate(sentences(100))])
    project(*PAID, "--per-utterance", 1)
    command = ["experiment", *NO_JUDGE, "--protocol", "paper", "--no-extras"]
    assert "parapivot crawl --route" in project.refuses(*command)
    project("crawl", "--max-cost", 1)
    project(*command)


def test_another_order_of_routes_buys_nothing_for_utterances_that_have_enough(project, google):
    command = [*GOOGLE, "--per-utterance", 1, "--max-cost", 1, "--pivot"]
    project(*command, "fr,zh")
    project(*command, "zh,fr")
    project("crawl", "--retry-failed")
    assert [sent(google, pivot) for pivot in ("fr", "zh")] == [60, SAMPLE]
    assert project.json("advise", *NO_JUDGE)["pilot"] == SAMPLE

    project("crawl", "--max-cost", 1)
    project("crawl", "--forget", "--pivot", "zh")
    assert {row["count"] for row in project.json("rank", "--no-meaning")["rows"]} == {60}


def test_it_says_beforehand_when_the_routes_cannot_give_enough(project, google):
    assert "at most 4 paraphrases, and not the 5" in project.refuses(*RUN, "--per-utterance", 5)


def test_what_a_refused_or_stopped_run_wanted_is_not_bought_later(project, google):
    project(*PAID, "--per-utterance", 1)
    requests = len(google.served)
    assert "--max-cost" in project.refuses(*RUN, "--per-utterance", 3)
    project("crawl", "--retry-failed", "--max-cost", 1)
    project(*RUN, "--max-cost", 0, code=1)
    project(*PAID, "--per-utterance", 1)
    assert len(google.served) == requests


def test_asking_for_none_buys_nothing_and_asking_for_reviewed_ones_buys_no_more_than_usual(project, google):
    assert project.json(*RUN, "--per-utterance", 0)["kept"] == 0 and not google.served
    assert project.json(*PAID, "--reviewed")["kept"] == 0
    assert [sent(google, pivot) for pivot in ("he", "de", "fr", "zh")] == [SAMPLE, SAMPLE, 60, 60]
