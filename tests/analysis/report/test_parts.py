"""The report's texts, plots and its word on pivots."""

import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import escape
from matplotlib.figure import Figure

from parapivot.analysis.report import plots
from parapivot.analysis.report.pivots import best_first, name_the_best
from parapivot.analysis.report.texts import direction, marked_up, with_quotations
from parapivot.basics.records import NAME_ROUTE, Entity, Route, Utterance


def pivots(**qualities):
    rows = [
        {"pivot": pivot, "quality": quality, "quality_low": quality - 0.05, "quality_high": quality + 0.05}
        | {"keeps_meaning": pivot != "name"}
        | dict.fromkeys(("passed", "meaning", "change"), 0.5)
        for pivot, quality in qualities.items()
    ]
    return best_first(rows, [NAME_ROUTE if pivot == "name" else Route("mt", pivot, "mt") for pivot in qualities])


def test_the_best_pivot_is_first_and_is_named_only_if_it_is_clearly_ahead():
    assert name_the_best(pivots(de=0.1, zh=0.4, name=0.9)) == "The best is Chinese."
    assert name_the_best(pivots(de=0.35, zh=0.4)).startswith("They cannot be told apart.")
    assert "Chinese, but it cannot be told apart from German. The other one" in name_the_best(
        pivots(de=0.35, fr=0.1, zh=0.4)
    )


@pytest.mark.parametrize("make", [plots.quality_ranking, plots.parts_of_quality])
def test_twenty_equal_pivots_names_do_not_overlap(make):
    codes = re.findall("..", "defreszhhuherufiarptitnlpltrjakosvcseluk")
    plot = make(pivots(**dict.fromkeys(codes, 0.3)))
    figure = Figure(figsize=(5, plot.height), layout="constrained")
    plot.draw(axes := figure.subplots())
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in axes.get_yticklabels()]
    assert len(boxes) == 20 and not any(one.overlaps(other) for one, other in pairwise(boxes))


def test_direction_follows_most_words_or_the_corpus_and_not_the_first_letter():
    assert direction("WhatsApp לא עובד", "en") == direction("Bohemian Rhapsody בבקשה", "he") == "rtl"
    assert direction("שלום is a greeting", "en") == direction("café", "he") == "ltr"
    quoted = with_quotations('Such as "iPhone <b> שלי נשבר".', language="he")
    assert quoted == 'Such as &#34;<bdi dir="rtl">iPhone &lt;b&gt; שלי נשבר</bdi>&#34;.'


def test_an_entity_shows_its_type_and_a_new_word_is_marked():
    html = marked_up(Utterance("go to Oslo", (), (Entity(6, 10, "city"),)), "fly to Oslo", language="en")
    assert '<mark>go</mark> to <span class="entity">Oslo<bdi class="type">city</bdi></span>' in html


@given(st.text("ab <>&\"'א"), st.text("ab <"), st.lists(st.tuples(st.integers(0, 9), st.integers(1, 5)), max_size=3))
def test_marking_keeps_any_text_whole_and_as_text(text, original, spans):
    entities = tuple(Entity(start, start + length, "<i>") for start, length in spans if start + length <= len(text))
    html = str(marked_up(Utterance(text, (), entities), original, language="en"))
    ours = '<bdi class="type">&lt;i&gt;</bdi>|</?mark>|<span class="entity">|</span>|<bdi dir="...">|</bdi>'
    assert re.sub(ours, "", html) == escape(text)
