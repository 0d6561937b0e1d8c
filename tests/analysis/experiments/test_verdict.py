"""The words of the verdict."""

import re

import numpy as np
import pytest

from parapivot.analysis.experiments import benchmarked, verdict
from parapivot.analysis.sources.direct import DirectRewordings
from parapivot.analysis.sources.found import FoundTexts
from parapivot.analysis.sources.name import LabelNames
from parapivot.analysis.sources.round_trips import RoundTrips
from parapivot.analysis.sources.values import OtherValues
from parapivot.analysis.sources.written import WrittenExamples
from tests.project import ROOT

GAIN, NO_HARM, NO_GAIN, LOSS = (0.05, 0.02), (0.02, 0.05), (-0.01, 0.05), (-0.05, 0.02)


def advice(kind, gain, reach, best=None, tested=100):
    return verdict.advise(kind, {"gain": gain, "gain_low": gain - reach, "gain_high": gain + reach}, best, tested)


@pytest.mark.parametrize(
    ("words", "embeddings", "answer"),
    [
        (GAIN, GAIN, "Yes. It helps every"),
        (GAIN, NO_HARM, "Yes. It helps a model that sees only words, and no harm"),
        (GAIN, LOSS, "Yes for a model that sees only words."),
        (NO_HARM, NO_HARM, "You can. No harm was seen"),
        (LOSS, NO_HARM, "You can for a model with sentence embeddings, but"),
        (NO_GAIN, LOSS, "Not yet."),
        (LOSS, LOSS, "No."),
    ],
)
def test_the_answer_is_never_kinder_than_any_kinds_advice(words, embeddings, answer):
    assert verdict.overall_answer([advice("words", *words), advice("embeddings", *embeddings)]).startswith(answer)


def test_an_unproven_loss_is_not_called_harmless():
    sentence = advice("words", *NO_GAIN)["sentence"]
    assert "keep your original for now" in sentence and "No harm" not in sentence


def test_the_test_that_would_settle_it_grows_with_the_square_of_the_interval():
    assert [advice("words", 0.02, reach)["tests_needed"] for reach in (0.03, 0.06)] == [500, 2000]
    assert advice("words", 0.02, 1)["tests_needed"] is advice("words", *NO_HARM, tested=0)["tests_needed"] is None


def recipe(gain, command="parapivot export a.csv --keep varied", is_tested=False):
    return {"gain": gain, "gain_low": gain - 0.1, "is_tested": is_tested, "command": command}


def test_no_command_remakes_the_file_gains_nothing_or_overwrites_the_one_above():
    def offered(*recipes):
        both = [advice(kind, *NO_HARM, best) for kind, best in zip(("words", "embeddings"), recipes, strict=True)]
        return [(kinds, best["command"].split()[2]) for kinds, best in verdict.better_recipes(both)]

    assert offered(recipe(0.05, is_tested=True), recipe(0.0)) == offered(recipe(0.02), None) == []
    assert offered(recipe(0.05), recipe(0.04)) == [(["words", "embeddings"], "a.csv")]
    assert offered(recipe(0.05), recipe(0.05, "parapivot export a.csv --pivot name")) == [(["words"], "a.csv")]
    assert len(offered(recipe(0.05), recipe(0.05, "parapivot export b.csv --pivot name"))) == 2


def test_a_benchmark_is_quoted_only_for_its_own_sources():
    said = benchmarked.describe_benchmark("words", [RoundTrips()])
    assert "round trips" in said and "found" not in said
    assert "points" not in benchmarked.describe_benchmark("slots", [RoundTrips()])


def test_each_quoted_gain_follows_from_the_manual():
    def figures(page, heading):
        """Returns the decimal numbers of the first row that has this cell, without their intervals."""
        lines = (ROOT / "docs" / page).read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-").splitlines()
        cells = next(line for line in lines if f"| {heading}" in line).partition(heading)[2]
        return list(map(float, re.findall(r"[+-]?\d+\.\d", re.sub(r"\(.*?\)", "", cells))))

    alone = figures("results.md", "BANKING77, five examples for each intent:")[:2]
    found = figures("results.md", "BANKING77, five examples for each intent |")
    gains = {
        FoundTexts: np.subtract(found[1::2], found[::2]),
        WrittenExamples: figures("results.md", "Written examples |"),
        DirectRewordings: np.subtract(figures("results.md", "smollm's `direct`"), alone),
        LabelNames: figures("results.md", "Names |"),
        RoundTrips: np.subtract(figures("results.md", "`flan-t5`'s"), alone),
        OtherValues: figures("values.md", "Values from the training rows |")[:1],
    }
    for source, quoted in benchmarked.GAINS.items():
        assert list(quoted.values()) == pytest.approx(gains[source]), source


@pytest.mark.parametrize(
    ("low", "high", "best_low", "action"),
    [
        (0.01, 0.05, 0, "train"),
        (-0.05, -0.01, 0, "keep original"),
        (-0.01, 0.005, 0, "keep original"),
        (-0.02, 0.04, -0.01, "too little data"),
        (-0.02, 0.04, 0.01, "export again"),
    ],
)
def test_the_interval_decides_what_to_do(low, high, best_low, action):
    row = {"gain": (low + high) / 2, "gain_low": low, "gain_high": high}
    given = verdict.advise("words", row, {"is_tested": False, "gain_low": best_low})
    assert given["action"] == action and ("should settle it" in given["sentence"]) == (action == "too little data")
