"""The judge and the two policies, with the real models. The examples are model-written."""

import os

import numpy as np
import pytest
from sqlalchemy import update

from parapivot.analysis.judging.usability import judge_identity
from parapivot.models.onnx import entailment, pair_reader
from parapivot.store.schema import judgments
from tests.project import EXAMPLE, TRIP_COLUMNS
from tests.standins.server import MirrorWithoutListings, RefusingHub

PARCEL, BILL = "where is my parcel", "I need a copy of my bill"
TRIPS = [
    (PARCEL, "track", "direct", "where is my package"),
    (PARCEL, "track", "fr", "where is my parcel of land"),
    (PARCEL, "track", "es", "where is your parcel"),
    (BILL, "bill", "de", "I want a copy of my bill"),
    (BILL, "bill", "fr", "I have a copy of my bill"),
    (BILL, "bill", "es", "Need I of copy bill the my"),
    (BILL, "bill", "direct", "Could you send me a copy of my bill?"),
]


@pytest.fixture
def judged(either):
    either.add_trips(TRIPS)
    return either


def kept(project, *options):
    project("export", "out.jsonl", *options)
    return {row["text"] for row in project.read_lines("out.jsonl") if row["source"]}


def test_faithful_keeps_the_sound_ones_and_varied_more_and_scores_are_stored(judged, monkeypatch):
    faithful = kept(judged)
    assert faithful == {"where is my package", "I want a copy of my bill", "Could you send me a copy of my bill?"}
    scores = {row[0]: row[1:] for row in judged.sql("SELECT paraphrase, verdict, usable FROM scored_paraphrases")}
    assert scores["where is your parcel"] == ("swapped_speaker", None)
    assert scores["I have a copy of my bill"][0] == "doubtful"
    assert scores["I have a copy of my bill"][1] < 0.75 <= scores["where is my package"][1]

    monkeypatch.delattr("parapivot.analysis.judging.signals.Signals.measure")
    varied = kept(judged, "--keep", "varied")
    assert varied > faithful and "Need I of copy bill the my" not in varied
    shown = {row["paraphrase"]: row["usable"] for row in judged.json("show", PARCEL)["rows"]}
    assert shown["where is my package"] == scores["where is my package"][1]


def test_only_what_could_be_kept_is_judged_and_new_words_come_first(project):
    wordings = ["Can I get a copy of my bill?", "Could you please send me a copy of my invoice?", "I need my bill"]
    rows = [(BILL, "bill", f"chat{number}", "direct", f"chat{number}", text) for number, text in enumerate(wordings)]
    project("import-paraphrases", project.write_csv("trips.csv", rows, TRIP_COLUMNS))
    assert kept(project, "--per-utterance", 1) == {wordings[1]}
    assert project.sql("SELECT count(*) FROM judgments") == [(1,)]


def test_a_word_that_its_label_already_has_is_not_new(project):
    wordings = ["I need a copy of my invoice", "I require a copy of my bill"]
    for other, expected in (("send the invoice", wordings[1]), ("I require it", wordings[0])):
        trips = [(other, "bill", "de", other), (BILL, "bill", "de", wordings[0]), (BILL, "bill", "fr", wordings[1])]
        project.add_trips(trips, "--corpus", other)
        assert kept(project, "--per-utterance", 1, "--corpus", other) == {expected}


def test_without_its_models_a_command_stops_before_it_writes_or_pays(project):
    from parapivot.models.cache import cache_folder
    from parapivot.models.onnx.encoder import ENGLISH, Encoder

    project.add_trips(TRIPS)
    encoder = Encoder(ENGLISH).fetch()
    own = project.folder / "cache" / encoder.relative_to(cache_folder())
    own.parent.mkdir(parents=True)
    own.symlink_to(encoder)
    with RefusingHub() as hub:
        places = {"HF_ENDPOINT": hub.url, "HF_HOME": "hub", "PARAPIVOT_CACHE": "cache"}
        google, paid = project.serve("google"), ("--engine", "google", "--pivot", "de", "--max-cost", 1)
        for command in (("export", "out.jsonl"), ("run", EXAMPLE, *paid), ("paraphrase", PARCEL, *paid)):
            process = project.start(*command, env=os.environ | places)
            message = process.communicate(timeout=60)[1]
            assert process.returncode == 1 and "The judge cannot run" in message and "--no-judge" in message
        assert not google.served and not list(project.folder.glob("*out*"))
        assert project.start("export", "out.jsonl", "--no-judge", env=os.environ | places).wait(60) == 0
    assert project.sql("SELECT min(meaning) >= 0.8 FROM scored_paraphrases WHERE verdict = 'kept'") == [(1,)]


def test_a_model_comes_from_a_mirror_that_lists_no_folder(project):
    from parapivot.models.hub import download
    from parapivot.models.onnx.encoder import ENGLISH

    project.add_trips(TRIPS)
    with MirrorWithoutListings(download(ENGLISH, "")) as hub:
        places = {"HF_ENDPOINT": hub.url, "HF_HOME": "hub", "PARAPIVOT_CACHE": "cache"}
        process = project.start("rank", env=os.environ | places)
        assert process.wait(120) == 0, process.stderr.read()
    assert list(project.folder.glob("cache/*/*/1_Pooling/config.json"))


def test_the_models_agree_with_transformers():
    import torch
    from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

    pairs = [(source, paraphrase) for source, _, _, paraphrase in TRIPS]
    tokenizer = AutoTokenizer.from_pretrained(entailment.MODEL)
    with torch.no_grad():
        model = AutoModelForSequenceClassification.from_pretrained(entailment.MODEL)
        theirs = model(**tokenizer(pairs, padding=True, return_tensors="pt")).logits.softmax(-1).numpy()
        assert np.abs(np.exp(entailment.Entailment(entailment.MODEL).classify(pairs)) - theirs).mean() < 0.02

        # The long pair has distances that share a bucket.
        name, long = "cross-encoder/nli-deberta-v3-xsmall", " ".join(text for pair in pairs for text in pair)
        reader, model = pair_reader.PairReader(name), AutoModel.from_pretrained(name)
        for pair in (pairs[0], (long, long.upper())):
            tokens = reader.tokenizer.encode(*pair).ids
            theirs = model(torch.tensor([tokens]), output_hidden_states=True).hidden_states[9][0].numpy()
            assert np.abs(reader.run_by_length([tokens])[0] - theirs).mean() < 0.1 * np.abs(theirs).mean()
        assert len(tokens) > 140


def test_the_judge_sees_grammar_and_lets_new_words_through(project):
    good = [("top up my card", "Recharge my card"), ("close my account", "Shut down my account")]
    bad = [
        ("has my package shipped yet", "Has my package been ship yet?"),
        ("cancel my order", "Cancelling my order"),
        ("can I pay by card", "I can pay with a card."),
        ("what is the fee for a transfer", "What the fee for a transfer is"),
    ]
    project.add_trips([(source, "a", "fr", text) for source, text in good + bad])
    assert kept(project) == {text for _, text in good}


def test_a_cut_keeps_exactly_what_reaches_it_and_needs_the_judge(judged):
    everything = kept(judged, "--cut", 0)
    scores = dict(judged.sql("SELECT paraphrase, usable FROM scored_paraphrases WHERE usable IS NOT NULL"))
    assert everything == set(scores) and len(scores) > 4
    for cut in sorted(scores.values())[1::2]:
        for keep in ("faithful", "varied"):
            assert kept(judged, "--cut", cut, "--keep", keep) == {text for text in scores if scores[text] >= cut}
    assert "--cut needs the judge" in judged.refuses("export", "out.jsonl", "--cut", 0.9, "--no-judge")


def test_an_older_judges_scores_are_worked_out_again(judged):
    before = kept(judged)
    with judged.store().writing() as connection:
        connection.execute(update(judgments).values(judge="judge 1 0123abcd", usable=1, fluency=-1))
    assert kept(judged) == before
    assert judged.sql("SELECT DISTINCT judge FROM judgments") == [(judge_identity(),)]


def test_a_glossarys_terms_never_change_and_are_no_entities(project):
    google = project.serve("google")
    google.translate = lambda text, source, _: f"{text} ёж" if source == "en" else text[:-3].replace("want", "need")
    glossary = project.write("terms.txt", '# Products\r\n"Gold  Card"\r\n\r\n'.encode("utf-16"))
    project.add_texts(["I want a gold card", "I want a golden card"], "--glossary", glossary)
    project.add_texts(["I want the GOLD CARD"], "--corpus", "texts", name="more.csv")
    project.crawl()
    assert {text for source, _, text in google.hops() if source == "en"} == {
        "I want a XYZ",
        "I want a golden card",
        "I want the XYZ",
    }
    project.add_trips([("I want a gold card", "a", "fr", "I want a golden credit card")], "--corpus", "texts")
    assert kept(project) == {"I need a gold card", "I need a golden card", "I need the GOLD CARD"}
    assert not any(row["entities"] for row in project.read_lines("out.jsonl"))
    assert project.sql("SELECT verdict FROM scored_paraphrases WHERE pivot = 'fr'") == [("changed_term",)]
    assert "several columns" in project.refuses("export", "a.csv", "--glossary", project.write("t.txt", "a\tb"))
