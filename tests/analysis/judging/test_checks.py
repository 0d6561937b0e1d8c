"""Checks on one pair of texts, and protecting values on the way. The examples are model-written."""

import inspect
import json
import math
import shutil

import numpy as np
import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from parapivot.analysis.judging.rules.entities import find_entities
from parapivot.analysis.judging.rules.pair import check_wording
from parapivot.basics.records import Entity, Utterance
from parapivot.files.formats.spans.markup import parse_markup, render_markup
from parapivot.models.onnx import entailment, names, pair_reader
from parapivot.models.onnx.encoder import ENGLISH, MULTILINGUAL, Encoder
from parapivot.text.frequencies import word_list
from parapivot.text.protection import protect, restore
from parapivot.text.wording import plain_form, words
from tests.examples import example_texts


def utterance(marked):
    text, entities = parse_markup(marked)
    return Utterance(text, entities=entities)


@pytest.mark.parametrize(
    ("source", "paraphrase", "reason"),
    [
        ("Where's my card?", "wheres my  CARD", "copy"),
        ("move $417.25 to savings", "transfer $417.25 into savings", None),
        ("move $417.25 to savings", "transfer 417.25 dollars into savings", None),
        ("move $417.25 to savings", "move $417.52 to savings", "changed_number"),
        ("move $417.25 to savings", "move $41725 to savings", "changed_number"),
        ("move $417.25 to savings", "transfer €417.25 into savings", "changed_number"),
        ("I offer 60,000 a year", "I propose 60 000 per year", None),
        ("set it to -5", "put it on 5", "changed_number"),
        ("move it from 5 to 10", "shift it from 10 to 5", "changed_number"),
        ("I waited two weeks", "I have waited 2 weeks", None),
        ("I waited two weeks", "I have waited three weeks", "changed_number"),
        ("send one hundred and twenty five", "please transfer 125", None),
        ("I need a new one", "I need a new card", None),
        ("do not cancel my order", "cancel my order", "flipped_negation"),
        ("do not cancel my order", "please don’t cancel my order", None),
        ("I disagree", "I don't agree", None),
        ("I disagree", "I don't disagree", "flipped_negation"),
        ("I agree with you", "I disagree with you", "flipped_negation"),
        ("lock my card", "unlock my card", "flipped_negation"),
        ("I accept the offer", "I reject the offer", "flipped_negation"),
        ("I can't log in", "I am unable to log in", None),
        ("my card is not working", "my card is broken", None),
        ("do not cancel my order, change it", "cancel my order, do not change it", "flipped_negation"),
        ("turn on notifications", "switch off notifications", "opposite"),
        ("I ordered it last week", "I bought it last year", "opposite"),
        ("book a table at 7pm", "reserve a table at 7 am", "opposite"),
        ("move money from savings to checking", "shift money from checking to savings", "opposite"),
        ("move money from savings to checking", "to checking, shift money from savings", None),
        ("send 5k to mom", "transfer 5 to mom", "changed_number"),
        ("send 5k to mom", "transfer 5,000 to mom", None),
        ("leave [Rome](origin) for [Oslo](goal)", "please leave Oslo for Rome", "changed_entity"),
        ("thanks 🙏 now close my account", "thank you 🙏 now close", "cut_off"),
        ("My card broke. Send a new one. Is it free?", "My card is broken. Please send me a new one.", "cut_off"),
        ("send {{amount}} to {payee}", "transfer {{amount}} to {payee}", None),
        ("send {{amount}} to {payee}", "transfer {amount} to {payee}", "changed_placeholder"),
        ("send {{amount}} to {payee}", "to {payee} send {{amount}} for {payee}", "changed_placeholder"),
        ("open https://example.org/a1 now", "now visit https://example.org/a1.", None),
        ("open https://example.org/a1 now", "now visit https://example.org/a2", "changed_address"),
        ("write to ann@example.org", "mail Ann@example.org", "changed_address"),
        ("fly to [Oslo](city)", "a flight to Bergen", "changed_entity"),
        ("pay [Ann](who) now", "pay Anna right now", "changed_entity"),
        ('I can\'t find "R&D" costs', "I cannot locate &quot;R&amp;D&quot; costs", "unknown_tokens"),
        ("is 7>3, and what is &gt;", "is 7>3, and what does &gt; mean", None),
        ("thanks 🙏 now close my account", "thanks <unk> now shut my account", "unknown_tokens"),
        ("thanks 🙏 now close my account", "thank you 🙏", "cut_off"),
        ("thanks 🙏 now close my account", "thank you, now shut my account", None),
        ("My card broke. Send a new one. Is it free?", "My card has broken. Send a new one.", "cut_off"),
        ("please close my account today", "please shut down my", "cut_off"),
        ("pls refund!!! gracias ...", "please refund refund refund", "loop"),
        ("pls refund!!! gracias ...", "please reimburse, gracias", None),
        ("pls refund!!! gracias ...", "bitte refund, gracias", "pivot_language"),
        ("I won't pay", "I will not pay.", "copy"),
        ("ring __name__ soon", "call name soon", "changed_placeholder"),
        ("tell $who the news", "give the news to $them", "changed_placeholder"),
        ("queue %song% next", "put %tune% next", "changed_placeholder"),
        ("remind me at @sys.date-time", "remind me on @sys.date-hour", "changed_placeholder"),
        ("ship it to <street> or [DEPOT]", "send it to <street> or [DEPOT]", None),
        ("ship it to <street> or [DEPOT]", "send it to <street> or [STORE]", "changed_placeholder"),
        ("hand {item} to {person}", "give {person} to {item}", "changed_placeholder"),
        ("hand {item} to {person}", "give {person} the {item}", None),
        ("my voucher is AB-17x", "my coupon is BA-17x", "changed_code"),
        ("buses from [York](start)", "buses going to York", "changed_entity"),
        ("ask [Sam](who) for a number", "ask for Sam's number", "changed_entity"),
        ("do you know my address", "do you know your address", "swapped_speaker"),
        ("where are you now", "where am I now", "swapped_speaker"),
        ("can you send me a receipt", "can I have a receipt", None),
        ("has the parcel left?", "The parcel has departed.", "changed_question"),
        ("has the parcel left?", "I wonder if the parcel has departed", None),
        ("could you lock the door", "Lock the door for me", None),
        ("who signed for it", "when was it signed for", "changed_question"),
        ("when will it come", "how soon will it come", None),
        ("she bought two tickets", "she is selling two tickets", "opposite"),
        ("the fastest way home", "the slowest way home", "opposite"),
        ("add 3 ounces of flour", "add 3 grams of flour", "opposite"),
        ("I cannot sign in", "I cannot sign out", "opposite"),
        ("book it for the second of March", "book it for March 2nd", None),
        ("call at 9:30 p.m.", "ring at 21:30", None),
        ("call at 9:30 a.m.", "ring at 21:30", "changed_number"),
        ("we don't have a printer", "we have no printer", None),
        ("the lamp broke, send another, will that cost extra", "the lamp is broken, send another", "cut_off"),
        ("I am free at 5 pm", "I am available at 5 am", "opposite"),
        ("wake me at 7 pm", "wake me at 7 in the morning", "opposite"),
        ("wake me at 7 pm", "wake me at 7 in the evening", None),
        ("put on the lamp on the desk", "put off the lamp on the desk", "opposite"),
        ("my order did not complete", "my order failed", None),
        ("can you help me", "can I help you", "swapped_speaker"),
        ("where is the bus?", "The bus is here.", "changed_question"),
        ("where can I pay", "how do I pay", None),
        ("your awful website", "your shitty website", "obscenity"),
        ("close the window", "- Shut the window", "unknown_tokens"),
        ("where is my card", "where is my карта", "pivot_language"),
        ("where is my card", "where is my cardlokation", "unknown_tokens"),
    ],
)
def test_a_pair_gets_the_right_verdict(source, paraphrase, reason):
    assert check_wording(utterance(source), paraphrase, "en", "de") == reason


@pytest.mark.parametrize(
    ("language", "source", "paraphrase", "reason"),
    [
        ("de", "Überweise 1.500,50 €", "Sende 1500,5 Euro", None),
        ("de", "Bitte nicht stornieren", "Bitte jetzt stornieren", "flipped_negation"),
        ("de", "Wo ist meine Karte?", "Where ist meine Karte?", "pivot_language"),
        ("fr", "Je n'ai pas reçu ma carte", "Ma carte ne m'est jamais parvenue", None),
        ("zh", "我的卡在哪里", "我的卡片在什么地方", None),
    ],
)
def test_other_languages_have_their_own_rules(language, source, paraphrase, reason):
    assert check_wording(utterance(source), paraphrase, language, "en") == reason


def test_spans_are_found_again_with_their_attributes():
    source = utterance('the bank at [bank](stop) on [Monday]{"entity": "day", "role": "out"}')
    assert find_entities(source, "On monday, the bank at Bank") == (
        Entity(3, 9, "day", {"role": "out"}),
        Entity(23, 27, "stop"),
    )


def test_values_travel_as_stand_ins_that_the_text_does_not_hold():
    protected = protect(utterance("tell XYZ to mail {{name}} at a@example.org from [Oslo](city)"))
    assert protected.text == "tell XYZ to mail QRS at KLM from TVW"
    assert (
        restore("From tvw, XYZ writes to QRS (KLM)", protected.stand_ins)
        == "From Oslo, XYZ writes to {{name}} (a@example.org)"
    )
    assert protect(utterance("https://example.org")) is None


@given(st.lists(st.tuples(st.text("abXYZ é{}@.1你", min_size=1, max_size=8), st.booleans()), min_size=1, max_size=8))
def test_protection_markup_and_spans_survive_an_engine_that_changes_nothing(parts):
    text, entities = "", []
    for part, is_entity in parts:
        if is_entity and part == part.strip():
            entities.append(Entity(len(text), len(text + part), "thing"))
        text += part
    source = Utterance(text, entities=tuple(entities))
    assert parse_markup(render_markup(text, source.entities)) == (text, source.entities)
    if protected := protect(source):
        assert (restore(protected.text, protected.stand_ins) if protected.stand_ins else protected.text) == text.strip()
    assert find_entities(source, text) == source.entities


@pytest.mark.parametrize("model", [ENGLISH, MULTILINGUAL, "sentence-transformers/all-mpnet-base-v2"])
def test_embeddings_match_transformers(model):
    import torch
    from transformers import AutoModel, AutoTokenizer

    texts = [*example_texts()[:20], " ".join(example_texts()[:9])]
    inputs = AutoTokenizer.from_pretrained(model)(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        sums = (AutoModel.from_pretrained(model)(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(1)
    encoder = Encoder(model)
    ours = encoder.encode(texts)
    assert (ours * torch.nn.functional.normalize(sums).numpy()).sum(axis=1).min() > 0.995


@pytest.mark.parametrize(
    ("model", "method", "takes_pairs"),
    [
        (Encoder(ENGLISH), "encode", False),
        (names.NameTagger(names.MODEL), "words", False),
        (entailment.Entailment(entailment.MODEL), "classify", True),
        (pair_reader.PairReader(pair_reader.MODEL), "read", True),
    ],
)
def test_what_a_model_says_of_a_text_does_not_depend_on_the_texts_beside_it(model, method, takes_pairs):
    texts = [f"{verb} my {noun}" for verb in ("cancel", "find", "freeze") for noun in ("card", "order", "account")]
    inputs = [(text, f"please {text}") for text in texts] if takes_pairs else texts
    # The other tests are given remembered answers, which would be equal whatever the model did.
    ask = inspect.unwrap(getattr(type(model), method))
    assert np.array_equal(ask(model, inputs)[4], ask(model, inputs[4:5])[0])


@given(st.text(st.characters(max_codepoint=127)))
def test_plain_ascii_has_the_words_that_any_text_would(text):
    assert [*words(text), "é"] == words(f"{text} é")


def test_a_word_list_gives_wordfreqs_frequencies():
    ours, theirs = word_list("de"), wordfreq.get_frequency_dict("de")
    assert all(ours.zipf(word) == math.log10(frequency) + 9 for word, frequency in theirs.items())
    assert ours.zipf("qqzzqq") == word_list("zh").zipf("的") == word_list("yo").zipf("ni") == 0


@pytest.mark.parametrize(
    ("first", "second", "are_equal"),
    [
        ("set it to -5", "set it to 5", False),
        ("I use C++", "I use C#", False),
        ("I use C#", "I use C", False),
        ("pay $1.50", "pay €150", False),
        ("pay $150", "pay €150", False),
        ("pay 1.50", "pay 150", False),
        ("add .5", "add 5", False),
        ("up 5%", "up 5", False),
        ("rooms 1 2", "rooms 12", False),
        ("is 7>3", "is 7<3", False),
        ("it was 👍", "it was 👎", False),
        ("Pay $1,500, please!", "pay $ 1500 please", True),
        ("order #12 - it's late...", "Order 12: its late", True),
        ("COVID-19 e-mail", "covid 19 email", True),
        ("Où est-ce?", "où est ce", True),
    ],
)
def test_texts_are_equal_only_if_their_signs_and_symbols_are(first, second, are_equal):
    assert (plain_form(first) == plain_form(second)) == are_equal


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "cls"}, "pools by cls"),
        ("1_Pooling/config.json", {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, "mean and max"),
        ("modules.json", [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}], "Dense module"),
    ],
)
def test_an_embedding_model_that_does_more_than_take_the_mean_is_refused(project, monkeypatch, name, content, message):
    from huggingface_hub import snapshot_download

    shutil.copytree(snapshot_download(ENGLISH, allow_patterns=["*.json", "model.safetensors"]), "model")
    monkeypatch.setenv("PARAPIVOT_CACHE", str(project.folder / "cache"))
    project.write(f"model/{name}", json.dumps(content))
    project.add_trips([("hello there", "a", "de", "hi there")])
    assert message in project.refuses("rank", "--embedding-model", "model")
