"""The screen that `run` ends with, and its help."""

from collections import Counter
from pathlib import Path

import pytest
import typer

from parapivot.analysis.experiments.benchmarked import describe_benchmark
from parapivot.analysis.experiments.results import Result
from parapivot.analysis.experiments.verdict import advise
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.analysis.report.overview import NextStep, Overview
from parapivot.analysis.report.rows import ListedRow
from parapivot.analysis.sources import SOURCES
from parapivot.basics.about import Purpose
from parapivot.basics.records import Utterance
from parapivot.cli import app
from parapivot.cli.ending import MOST_LINES, print_ending
from parapivot.workflows.reporting import Reported


@pytest.mark.parametrize("columns", [80, 100, 200])
def test_the_fullest_ending_fits_one_screen_and_keeps_every_part(monkeypatch, capsys, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    without = {"right": 0.3, "wrong": 0.2, "recall": 0.8}
    counted = without | {"messages": 1500, "recall_gain_high": 0.1, "without": without}
    advice = [
        advise(kind, row, None, 100, describe_benchmark(kind, SOURCES))
        for kind, gain in (("words", 0.02), ("embeddings", -0.01), ("slots", 0.01))
        for row in [{"gain": gain, "gain_low": -0.12, "gain_high": 0.15, "out_of_scope": kind != "slots" and counted}]
    ]
    long = "a very long message\n\x1b[31m" * 30
    overview = Overview(
        12_345,
        99_999,
        Counter({source.name: 1234 for source in SOURCES}),
        1000,
        [ListedRow(Utterance(long, ("a",)), long, "round trips")] * 6,
        Result([], "cannot tell", "", "", "", {}, [], advice=advice),
        [f'12 examples may have the wrong label: "{"word " * 10}" reads like some_other_label.'] * 4,
        [NextStep("Read a sample of the added rows before you train on them:", "parapivot review --sample 50")] * 3,
    )
    print_ending(Reported.of(Path("out/report.html"), overview, ExportsOnDisk([Path("out/augmented.csv")])))
    printed = capsys.readouterr().out
    assert len(printed.splitlines()) <= MOST_LINES and max(map(len, printed.splitlines())) <= columns
    parts = ("out/augmented.csv", "written examples", "+ a very", "Slot tagger", "wrong label", "Next", "report.html")
    assert all(part in " ".join(printed.split()) for part in parts) and "\x1b" not in printed


def test_every_option_of_run_stands_under_what_it_is_for(project):
    printed = project("run", "--help").stdout
    assert "\nOptions:" not in printed
    assert printed.index(Purpose.SOURCES) < printed.index("  --engine NAMES") < printed.index(Purpose.CHOOSING)
    assert all(each.opts[0] in printed for each in typer.main.get_command(app).commands["run"].params[1:])
