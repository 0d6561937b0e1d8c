"""The checks of language and fluency outside English, with the real model. The examples are model-written."""

import pytest

from parapivot.analysis.judging.language import faults_of_language, faults_of_paraphrases, needs_review
from parapivot.store.analysis.decisions import Decision, save_decisions

CARD = "Ich habe meine Karte verloren"


def test_a_text_must_be_in_its_language_and_read_well():
    expected = {
        "Wie wird das Wetter morgen in Hamburg?": None,
        "Ich möchte meine Kreditkartenabrechnungsübersicht sehen.": None,
        "Ich möchte {amount} an info@example.org senden.": None,
        "Wie wird das weather tomorrow?": "pivot_language",
        "Ich möchte meine Krzarte sperren.": "unknown_tokens",
        "Ich habe meinem Karte verlieren.": "reads_badly",
        "": None,
        "👍 42": None,
    }
    assert dict(zip(expected, faults_of_language(list(expected), "de"), strict=True)) == expected
    assert faults_of_language(["Où est ma carte ?", "Où est my carte ?"], "fr") == [None, "pivot_language"]
    assert faults_of_language(["Where is my card", "Ich Karte haben"], "en") == [None, None]
    assert len(faults_of_language([f"{CARD}. " * 200], "de")) == 1


def test_the_users_own_words_are_no_fault():
    text = "Ich möchte das Lied Tomorrow hören."
    assert faults_of_language([text], "de") == ["pivot_language"]
    assert faults_of_language([text], "de", ["Spiele Tomorrow"]) == [None]
    assert faults_of_paraphrases([("Spiele Tomorrow", text)], "de") == [None]


def test_an_export_leaves_out_foreign_and_broken_german_whatever_its_pivot(project):
    texts = {
        "en": "Meine Karte ist verloren gegangen",
        "direct": "Ich habe meine Karte lost",
        "fr": "Ich habe meinem Karte verlieren",
    }
    project.add_trips([(CARD, "a", pivot, text) for pivot, text in texts.items()], "--language", "de")
    project("export", "out.csv")
    verdicts = dict(project.sql("SELECT pivot, verdict FROM scored_paraphrases"))
    assert verdicts == {"en": "kept", "direct": "pivot_language", "fr": "reads_badly"}


@pytest.mark.parametrize(
    ("identity", "language", "waits"),
    [
        ("google", "ja", False),
        ("openai https://api.openai.com/v1 {}", "ja", False),
        ("openai http://localhost:8080/v1 {}", "ja", True),
        ("smollm3 model=x", "pl", True),
        ("smollm3 model=x", "pt-PT", False),
        ("flan-t5 model=x", "en", False),
    ],
)
def test_only_a_check_or_a_proven_engine_vouches_for_a_language(identity, language, waits):
    assert needs_review(identity, language) == waits


def test_a_small_models_rewordings_wait_outside_english_even_where_fluency_is_checked(project):
    chat = project.serve("openai")
    chat.translate = lambda *_: '1. "Ich möchte meine Bestellung gerne stornieren"'
    project.add_texts(["Ich möchte meine Bestellung stornieren"], "--language", "de")
    project("crawl", "--engine", "openai", "--pivot", "direct")
    assert [row["verdict"] for row in project.json("export", "out.jsonl")["rows"]] == ["unchecked_language"]
    assert not needs_review("smollm", "en", is_rewording=True)


def test_an_unproven_engines_rows_wait_for_a_person_where_no_check_exists(project):
    source, by_google, by_chat = "Olen hukannut korttini", "Olen kadottanut korttini", "Olen hukannut oman korttini"
    project.add_texts([source], "--language", "fi")
    for engine, text in (("google", by_google), ("openai", by_chat)):
        project.serve(engine).translate = lambda _, __, target, text=text: text if target == "fi" else "I lost my card"
        project("crawl", "--engine", engine, "--pivot", "en", "--max-cost", 1)

    def kept():
        assert "openai may write it badly" in project("export", "out.jsonl").stderr
        return {row["text"] for row in project.read_lines("out.jsonl") if row["source"]}

    assert kept() == {by_google}
    save_decisions(project.store(), [Decision(source, by_chat, "keep")])
    assert kept() == {by_google, by_chat}
