"""Routes, sharing, and paying only for what is missing."""

import json
from itertools import product

import pytest

from tests.project import UNJUDGED, sentences
from tests.standins.server import translate

PAPER_PIVOTS = ["pt", "fr", "de", "he", "ru", "ar", "fi", "zh", "hu"]
PAPER_ENGINES = ["google", "microsoft", "yandex"]


def test_the_papers_81_routes_bill_the_minimum_and_a_second_run_sends_nothing(either):
    services = {name: either.serve(name) for name in PAPER_ENGINES}
    texts = [*sentences(40), "thanks 🙏 now close my account"]
    either.add_texts([*texts, texts[0]])
    either.crawl(",".join(PAPER_ENGINES), ",".join(PAPER_PIVOTS))

    pivot_texts = {
        (pivot, translate(name, text, "en", pivot)) for name, pivot, text in product(services, PAPER_PIVOTS, texts)
    }
    assert len(pivot_texts) < 3 * 9 * len(texts)
    for service in services.values():
        needed = [*texts * 9, *(text for _, text in pivot_texts)]
        assert service.billed == sum(map(service.characters, needed))
        assert service.violations == []
    rows = either.rows()
    assert len(rows) == 81 * 42
    for _, text, _, forward, pivot, back, pivot_text, paraphrase in rows:
        assert pivot_text == translate(forward, text, "en", pivot)
        assert paraphrase == translate(back, pivot_text, pivot, "en")
    spend = {row["engine"]: row["characters"] for row in either.json("status")["spend"]}
    assert spend == {name: service.billed for name, service in services.items()}

    calls = [service.calls for service in services.values()]
    either("crawl")
    either.crawl(",".join(PAPER_ENGINES), ",".join(PAPER_PIVOTS))
    assert [service.calls for service in services.values()] == calls


def test_chosen_routes_are_kept_and_never_crossed_with_earlier_ones(either):
    either.serve("google"), either.serve("yandex")
    either.add_texts(sentences(3))
    either("crawl", "--route", "google:German:yandex", "--max-cost", 1)
    either.crawl("google,yandex", "fr", "--same-engine")
    either("crawl")
    expected = {("google", "de", "yandex"), ("google", "fr", "google"), ("yandex", "fr", "yandex")}
    assert {row[3:6] for row in either.rows()} == expected

    either("crawl", "--forget", "--pivot", "fr")
    assert [row["pivot"] for row in either.json("status")["rows"]] == ["de"]
    assert len(either.rows()) == 9


def test_an_edited_file_costs_only_its_new_texts_and_leaves_nothing_stale(either):
    google = either.serve("google")
    either.write_csv("u.csv", [("keep me", "a"), ("relabel me", "a"), ("drop me", "a")])
    either("import", "u.csv")
    either.crawl()
    either.write_csv("u.csv", [("a new one", "a"), ("relabel me", "b"), ("keep me", "a")])
    report = either.json("import", "u.csv")
    assert [report[key] for key in ("added", "relabelled", "retired", "unchanged")] == [1, 1, 1, 1]
    google.served.clear()
    either("crawl", "--max-cost", 1)
    assert [each.texts for each in google.served if each.source == "en"] == [["a new one"]]
    assert [row[1:3] for row in either.rows()] == [
        ("a new one", '["a"]'),
        ("keep me", '["a"]'),
        ("relabel me", '["b"]'),
    ]
    assert either.json("rank", "--no-meaning")["count"] == 3

    either.write_csv("u.csv", [("drop me", "c")])
    either("import", "u.csv")
    assert [row[1:3] for row in either.rows()] == [("drop me", '["c"]')]


def test_a_second_corpus_or_a_second_name_costs_nothing(either):
    google = either.serve("google")
    either.add_texts(sentences(5))
    either.crawl()
    calls = google.calls
    either.configure("twin", **either.engines["google"])
    either.add_texts(sentences(5), name="other.csv")
    assert "other, texts" in either.refuses("crawl", "--engine", "twin", "--pivot", "de")
    either("crawl", "--engine", "twin", "--pivot", "de", "--corpus", "other")
    assert google.calls == calls
    assert len(either.rows()) == 10


def test_two_names_for_one_identity_share_the_work(project):
    first, second = project.serve("google", latency=0.02), project.serve("google", "spare", latency=0.02)
    project.add_texts(sentences(600))
    project.crawl("google,spare")
    assert set((first.hops() + second.hops()).values()) == {1}
    assert len(project.rows()) == 4 * 600


def test_a_changed_identity_is_announced_and_remade_and_changing_back_is_free(either):
    old = either.serve("libretranslate", "mt")
    either.add_texts(sentences(3))
    either.crawl("mt")
    either("rank")
    before = either.rows()
    new = either.serve("libretranslate", "mt")
    new.translate = lambda text, *_: f"new {text}"
    assert "has changed" in either("crawl", "--dry-run").stderr
    assert either.rows() == before
    assert "has changed" in either("crawl").stderr
    assert [row[-1][:7] for row in either.rows()] == ["new new"] * 3

    calls = old.calls
    either.configure("mt", url=old.url)
    either("crawl")
    assert (either.rows(), old.calls) == (before, calls)


def test_test_utterances_and_texts_without_letters_are_not_sent(project):
    google = project.serve("google")
    project.add_texts([" ", "--", "4821", "🙏", "a real one"])
    project.add_texts(["held out"], "--corpus", "texts", "--split", "test", name="test.csv")
    project.crawl()
    assert [text for source, _, text in google.hops() if source == "en"] == ["a real one"]
    project("export", "out.jsonl", *UNJUDGED)
    assert [row["text"] for row in project.read_lines("out.jsonl") if not row["source"]] == [
        " ",
        "--",
        "4821",
        "🙏",
        "a real one",
    ]
    project.crawl("google", "de", "--with-test")
    assert {row[1] for row in project.rows()} == {"a real one", "held out"}


def test_return_hops_start_before_forward_hops_end(project):
    google = project.serve("google", latency=0.01, texts_per_request=5, concurrency=2)
    project.add_texts(sentences(100))
    project.crawl()
    directions = [each.source for each in google.served]
    assert "en" in directions[directions.index("de") :]
    assert google.most_in_flight <= 2


def test_a_slow_engine_does_not_hold_up_another(project):
    slow, quick = project.serve("libretranslate", latency=0.2, concurrency=1), project.serve("yandex")
    project.add_texts(sentences(80))
    project.crawl("libretranslate,yandex", "de", "--same-engine")
    assert quick.served[-1].at < slow.served[len(slow.served) // 2].at


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--engine", "gogle", "--pivot", "de"], 'Did you mean "google"'),
        (["--engine", "google", "--pivot", "he,zh,xx"], '"xx" is not a language'),
        (["--engine", "google", "--pivot", "en"], "cannot be a pivot"),
        (["--engine", "google", "--pivot", "de,Swahili"], "No route can go through sw"),
        (["--engine", "google"], "need their pivots named"),
        (["--engine", "flan-t5", "--pivot", "Hungarian"], "flan-t5 has en with de fr"),
        (["--engine", "deepl", "--pivot", "de"], "DEEPL_AUTH_KEY"),
        (["--route", "google:de"], "is not a route"),
    ],
)
def test_a_wrong_choice_is_refused_before_anything_is_sent_or_stored(project, options, message):
    google = project.serve("google")
    project.add_texts(sentences(2))
    assert message in project.refuses("crawl", *options, "--max-cost", 1)
    assert google.served == []
    assert project.sql("SELECT (SELECT count(*) FROM requests), (SELECT count(*) FROM engines)") == [(0, 0)]


def test_impossible_routes_are_skipped_and_listed(project):
    project.serve("google")
    project.serve("apertium").languages = {"eng": "en", "deu": "de"}
    project.add_texts(sentences(2))
    result = project.crawl("google,apertium", "de,es")
    assert "Skipping google:es:apertium: apertium has no es to en" in result.stderr
    assert len(project.json("status")["rows"]) == 5


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[engines.google]\nrequest_per_second = 3", 'Did you mean "requests_per_second"'),
        ("[engine.google]\nconcurrency = 3", 'unknown key "engine"'),
        ("[engines.google]\nconcurrency = 0", "concurrency"),
        ("[engines.mine]\nurl = 'http://127.0.0.1'", "set kind"),
        ("[engines.google]\napi_key_env = 'AIzaSyTopSecret'", "never the key itself"),
        ("[engines.google]\napi_key_env = 'a3f9c2d4a3f9c2d4a3f9c2d4a3f9c2d4'", "never the key itself"),
        ("[engines.google]\napi_key = 'AIzaSyTopSecret'", 'unknown key "api_key"'),
        ("[engines.google]\nurl = 'http://me:TopSecret@127.0.0.1'", "no password"),
        ("[engines.google", "not valid TOML"),
    ],
)
def test_a_wrong_config_is_an_error_that_repeats_no_secret(project, config, message):
    project.write("parapivot.toml", config)
    error = project.refuses("engines")
    assert message in error and "TopSecret" not in error


def test_engines_lists_readiness_limits_and_languages(project):
    project.serve("yandex", characters_per_minute=600_000)
    rows = {
        row["engine"]: row for row in project.json("engines", "--check", "--engine", "yandex,google,flan-t5")["rows"]
    }
    assert rows["yandex"]["limits"][2:] == ["20 requests/second", "600,000 characters/minute"]
    assert "hu" in rows["yandex"]["languages"].split()
    assert [row["ready"] for row in rows.values()] == [True, False, True]
    assert "opus-mt" in project("engines").stdout


def test_json_output_is_one_object(project):
    project.serve("google")
    project.add_texts(sentences(2))
    result = json.loads(project.crawl("google", "de", "--json").stdout)
    assert [(row["done"], row["left"]) for row in result["rows"]] == [(2, 0)]


def test_a_finished_crawl_tells_of_earlier_routes_that_are_not(project):
    project.serve("google")
    project.add_texts(sentences(3))
    project("crawl", "--engine", "google", "--pivot", "fr", "--max-cost", 0, code=1)
    assert (
        "earlier lack 3 paraphrases" in project("crawl", "--engine", "google", "--pivot", "de", "--max-cost", 1).stderr
    )
    assert "earlier" not in project("crawl", "--max-cost", 1).stderr


def test_an_engine_filter_means_the_routes_that_use_no_other(project):
    project.serve("google"), project.serve("yandex")
    project.add_texts(sentences(2))
    project.crawl("google,yandex")
    assert [
        row["route"] for row in project.json("rank", "--no-meaning", "--by", "route", "--engine", "google")["rows"]
    ] == ["google:de:google"]
    result = project("crawl", "--forget", "--engine", "google")
    assert "Forgot 1 route" in result.stderr and "--route google:de:yandex,yandex:de:google" in result.stderr
