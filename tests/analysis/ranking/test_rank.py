"""BLEU against sacreBLEU, and the tables that `rank` prints."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU

from parapivot.analysis.judging.bleu import pair_bleu
from parapivot.analysis.statistics.bootstrap import mean_intervals
from tests.examples import example_texts
from tests.project import NO_JUDGE
from tests.switchboard import convert

PIECES = [
    "a",
    "b",
    "A",
    "the",
    " ",
    " ",
    " ",
    "1",
    "0",
    ".",
    ",",
    "-",
    "\n",
    "'",
    "&amp;",
    "&lt;",
    "&",
    "<skipped>",
    "İ",
    "你",
    "\xa0",
    "?",
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)


def oracle(paraphrase, utterance, order=4):
    metric = BLEU(lowercase=True, smooth_method="add-k", smooth_value=1, max_ngram_order=order, effective_order=True)
    return metric.sentence_score(paraphrase, [utterance]).score / 100


@settings(max_examples=300)
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=6), st.integers(1, 6))
def test_bleu_equals_sacrebleus(pairs, order):
    pairs += [(first, first + second) for first, second in pairs]
    ours = pair_bleu([pair[0] for pair in pairs], [pair[1] for pair in pairs], order)
    assert ours == pytest.approx([oracle(*pair, order) for pair in pairs], abs=1e-9)


def test_rank_groups_every_way_and_stores_its_scores(either):
    trips = [
        ("I want my money", "a", "he", "I want the money"),
        ("I want my money", "a", "ar", "I want my money"),
        ("go away now", '["a", "b"]', "he", "leave now"),
        ("go away now", '["a", "b"]', "fi", "go now"),
    ]
    either.add_trips(trips)
    scores = [oracle(trip[3], trip[0]) for trip in trips]

    def table(by, *options):
        rows = either.json("rank", "--no-meaning", "--by", by, *options)["rows"]
        assert rows == sorted(rows, key=lambda row: row["bleu"])
        return {row[by]: (row["count"], pytest.approx(row["bleu"]), row["copies"]) for row in rows}

    assert table("pivot") == {"he": (2, np.mean(scores[::2]), 0), "ar": (1, 1, 1), "fi": (1, scores[3], 0)}
    assert table("family") == {"Semitic": (3, np.mean(scores[:3]), 1 / 3), "Uralic": (1, scores[3], 0)}
    assert table("label") == {"a": (4, np.mean(scores), 0.25), "b": (2, np.mean(scores[2:]), 0)}
    assert table("engines") == {"mt:mt": (4, np.mean(scores), 0.25)}
    assert table("route", "--order", 2, "--pivot", "fi") == {"mt:fi:mt": (1, oracle("go now", "go away now", 2), 0)}
    assert either.sql("SELECT avg(bleu) FROM scored_paraphrases") == [(pytest.approx(np.mean(scores)),)]


def test_intervals_resample_utterances_and_not_rows():
    values = np.random.default_rng(0).random(400)
    one_group = np.zeros(4000, int)
    ((low, high),) = mean_intervals(np.repeat(values, 10), one_group, np.repeat(np.arange(400), 10), seed=0)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.12)
    assert mean_intervals(values[:3], one_group[:3], np.zeros(3, int), seed=0) == [(None, None)]


def test_the_switchboard_round_trips_give_the_known_table(project, data):
    assert project.json("import-paraphrases", convert(data, project.folder / "swda.csv"))["rows"][0]["added"] == 38_583
    # Means of sacreBLEU 2's sentence scores on the same pairs.
    known = {
        "zh": 0.5159,
        "hu": 0.5243,
        "he": 0.5689,
        "ru": 0.5718,
        "fi": 0.5783,
        "de": 0.5811,
        "ar": 0.5948,
        "fr": 0.6291,
        "pt": 0.6472,
    }
    assert [(row["pivot"], round(row["bleu"], 4)) for row in project.json("rank", "--no-meaning")["rows"]] == [
        *known.items()
    ]
    by_engine = project.json("rank", "--no-meaning", "--by", "engines")["rows"]
    assert [round(row["bleu"], 4) for row in by_engine] == [0.5228, 0.5869, 0.6274]


def test_a_pivot_of_nonsense_has_the_lowest_bleu_and_the_lowest_quality(project):
    trips = []
    for text in example_texts()[:40]:
        trips += [
            (text, "a", "de", f"Hello, {text}"),
            (text, "a", "fr", text),
            (text, "a", "fi", "Green ideas sleep in seven ovens"),
        ]
    project.add_trips(trips)
    assert [row["pivot"] for row in project.json("rank", *NO_JUDGE)["rows"]] == ["fi", "de", "fr"]
    best, copies, nonsense = project.json("rank", *NO_JUDGE, "--sort", "quality")["rows"]
    assert [best["pivot"], copies["pivot"], nonsense["pivot"]] == ["de", "fr", "fi"]
    assert best["quality"] > 0.1 and best["passed"] > 0.9 and nonsense["quality"] == nonsense["passed"] == 0
    assert nonsense["meaning"] < 0.2
