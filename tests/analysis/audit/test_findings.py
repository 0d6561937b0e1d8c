"""The findings that need no model."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parapivot.analysis.audit.conflicts import find_conflicts
from parapivot.analysis.audit.confusions import find_confusions
from parapivot.analysis.audit.examples import Examples
from parapivot.analysis.audit.fits import Fits
from parapivot.analysis.audit.suspects import suspects_among
from parapivot.analysis.audit.terms import Terms
from parapivot.analysis.audit.thin import find_thin_labels
from parapivot.analysis.audit.unmarked import find_unmarked_values
from parapivot.basics.records import Entity, Utterance

SUBJECTS = ["parcel delivery", "password login", "invoice payment", "warranty repair"]
FRAMES = ["help with {}", "about {} now", "{} question", "need {}", "check {}", "is {} ok", "new {}", "{} again"]
TIDY = [Utterance(frame.format(subject), (subject.split()[0],)) for subject in SUBJECTS for frame in FRAMES]


def marked(text, label="a"):
    match = re.search(r"\[(.*?)\]", text)
    entities = (Entity(match.start(), match.end() - 2, "thing"),) if match else ()
    return Utterance(re.sub(r"[\[\]]", "", text), (label,), entities)


@pytest.mark.parametrize(
    ("one", "other", "is_exact"),
    [
        ("Where is my parcel?", "where is my parcel", [True]),
        ("cancel my order", "Please cancel the order!", [False]),
        ("cancel my subscription", "cancel my subscirption", [False]),
        ("turn the light on", "turn the light off", []),
        ("cancel my order", "don't cancel my order", []),
        ("from savings to checking", "from checking to savings", []),
        ("where is my card", "where is my cart", []),
        ("teach me C", "teach me C++", []),
        ("please", "the", []),
    ],
)
def test_only_texts_that_say_the_same_are_in_conflict(one, other, is_exact):
    rows = [Utterance(one, ("a",)), Utterance(other, ("b",))]
    assert [each.is_exact for each in find_conflicts(Examples(rows), "en")] == is_exact


def test_neither_the_order_of_labels_nor_a_test_row_makes_a_conflict():
    rows = [Utterance("hi", ("a", "b")), Utterance("Hi!", ("b", "a")), Utterance("hi", ("c",), split="test")]
    assert not find_conflicts(Examples(rows), "en")


@pytest.mark.parametrize(
    ("rows", "plain"),
    [
        ([marked("fly to [Oslo]"), marked("weather in oslo", "b")], ["weather in oslo"]),
        ([marked("open my [current] account"), marked("close my current account")], ["close my current account"]),
        ([marked("take the [first] flight"), marked("first tell me why")], []),
        ([marked("fly to [York]"), marked("fly to [New York]"), marked("fly to Yorkshire")], []),
        ([marked("book [a] table"), marked("book a room")], []),
    ],
)
def test_a_plain_value_is_named_where_it_has_the_marked_sense(rows, plain):
    assert [text for each in find_unmarked_values(rows, "en") for text in each.examples] == plain


def test_a_plain_value_is_found_in_a_script_without_spaces():
    [found] = find_unmarked_values([marked("我想去[北京]玩"), marked("明天去北京吗")], "zh")
    assert (found.value, found.marked, found.unmarked) == ("北京", 1, 1)


def test_copies_do_not_make_a_label_less_thin_and_out_of_scope_is_never_thin():
    others = [Utterance("what", ("oos",)), Utterance("later", ("tested",), split="test")]
    found = find_thin_labels(Examples([*TIDY, *[Utterance("bye", ("bye",))] * 9, *others]))
    assert [(each.label, each.size) for each in found] == [("tested", 0), ("bye", 1)]


def test_a_row_with_several_labels_is_suspect_only_if_none_of_them_fits():
    right, wrong = (
        Utterance("parcel delivery fee", ("parcel", "invoice")),
        Utterance("my warranty repair", ("parcel", "invoice")),
    )
    [found] = suspects_among(Fits(Examples([*TIDY, right, wrong]), None))
    assert (found.position, found.suggested) == (len(TIDY) + 1, "warranty")


def test_a_label_that_was_split_in_two_is_a_confused_pair_and_gives_no_suspects():
    shipping = [
        Utterance(f"{word} parcel delivery", ("shipping",))
        for word in ["need", "a", "check", "an", "about", "is", "new", "help"]
    ]
    examples = Examples([*TIDY, *shipping])
    fits = Fits(examples, None)
    [found] = find_confusions(fits, Terms(examples.texts, "en"))
    assert set(found.labels) == {"parcel", "shipping"} and {"parcel", "delivery"} <= set(found.words)
    assert not suspects_among(fits)


def test_a_file_too_large_to_learn_from_whole_gives_the_same_suspect_in_any_order(monkeypatch):
    monkeypatch.setattr("parapivot.analysis.audit.fits._MOST_LEARNT_FROM", 16)
    rows = [*TIDY, Utterance("my invoice payment", ("parcel",))]
    for seed in range(3):
        random.Random(seed).shuffle(rows)
        assert [rows[each.position].text for each in suspects_among(Fits(Examples(rows), None))] == [
            "my invoice payment"
        ]


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.text("ab c?é火", min_size=1).filter(str.strip), st.sets(st.sampled_from("xyz"))), max_size=14)
)
def test_any_file_gives_ordered_suspects_with_a_label_that_they_lack(pairs):
    rows = [*TIDY[::2], *(Utterance(text, tuple(labels)) for text, labels in pairs)]
    found = suspects_among(Fits(Examples(rows), None))
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert all(0 < each.score <= 1 and each.suggested not in rows[each.position].labels for each in found)
    assert all(len({own.labels for own in each.examples}) > 1 for each in find_conflicts(Examples(rows), "en"))
