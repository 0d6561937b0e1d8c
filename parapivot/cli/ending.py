"""The one screen that `run` ends with."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from parapivot.analysis.choosing.exporting import describe_sources
from parapivot.analysis.experiments import verdict
from parapivot.analysis.report.exports import shortest_name
from parapivot.analysis.report.overview import Overview
from parapivot.analysis.report.rows import ListedRow
from parapivot.basics.records import Row
from parapivot.cli.output import visible
from parapivot.files.formats.spans.markup import render_markup
from parapivot.text.amounts import plural
from parapivot.workflows.reporting import Reported

MOST_LINES = 25
_NARROWEST, _WIDEST = 80, 120
_SHORT_NAMES = {"words": "Words only", "embeddings": "Embeddings", "slots": "Slot tagger"}


class _Detail(NamedTuple):
    """How many there is room for of each."""

    samples: int
    findings: int
    steps: int
    benchmarks: int
    has_gaps: bool = True


_FULLEST_FIRST = (
    _Detail(4, 4, 2, 1),
    _Detail(3, 3, 2, 1),
    _Detail(3, 2, 2, 1),
    _Detail(2, 2, 2, 1),
    _Detail(3, 2, 2, 0),
    _Detail(3, 2, 1, 0),
    _Detail(2, 2, 1, 0),
    _Detail(2, 2, 1, 0, has_gaps=False),
    _Detail(2, 1, 1, 0, has_gaps=False),
    _Detail(1, 1, 1, 0, has_gaps=False),
    _Detail(0, 1, 1, 0, has_gaps=False),
)


def print_ending(report: Reported, lines_after: int = 0) -> None:
    """It gives as much detail as fits, and leaves room for the lines that are still to be printed."""
    width = min(max(shutil.get_terminal_size((_WIDEST, 0)).columns, _NARROWEST), _WIDEST)
    for detail in _FULLEST_FIRST:
        lines = [line for line in _lines(report, detail, width) if line or detail.has_gaps]
        if sum(-(-cell_len(line) // width) or 1 for line in lines) <= MOST_LINES - lines_after:
            break
    print("\n".join(lines))
    sys.stdout.flush()


def _lines(report: Reported, detail: _Detail, width: int) -> Iterator[str]:
    def wrapped(text: str, indent: str = "", later: str = "  ") -> list[str]:
        # A path must stay in one piece, to be copied.
        wrapper = textwrap.TextWrapper(width, indent, later, break_long_words=False, break_on_hyphens=False)
        return wrapper.wrap(visible(text))

    overview = report.overview
    yield ""
    yield from wrapped(
        f"Added {plural(overview.added, 'row')} to your {overview.originals:,}, in {report.exports.names}"
    )
    if overview.added:
        bare = f" {overview.bare:,} of your rows got nothing." * bool(overview.bare)
        yield from wrapped(f"{describe_sources(overview.sources)}.{bare} {overview.what_waits}", "  ")
    else:
        yield from wrapped(overview.what_waits, "  ")
    for row in overview.samples[: detail.samples]:
        yield from _sample(row, width)
    yield ""
    yield from wrapped(f"Should you train on it? {overview.answer}")
    for line in _evidence(overview, detail):
        yield from wrapped(line, "  ", "    ")
    if overview.findings:
        yield ""
        yield "Worth a look (parapivot audit lists it all):"
    for finding in overview.findings[: detail.findings]:
        yield from wrapped(finding, "  ", "    ")
    yield ""
    for step, opening in zip(overview.steps[: detail.steps], ("Next", "Then"), strict=False):
        *lines, last = wrapped(f"{opening}: {step.text}")
        together = f"{last} {visible(step.command)}".rstrip()
        yield from [*lines, together] if cell_len(together) <= width else [*lines, last, f"  {visible(step.command)}"]
    yield f"The full report is {visible(shortest_name(report.path))}"


def _sample(row: ListedRow, width: int) -> list[str]:
    def cut(line: str) -> str:
        return line if cell_len(line) <= width else f"{set_cell_size(line, width - 3)}..."

    text = f"  + {visible(render_markup(row.example.text, row.example.entities))}"
    about = f"{row.origin}, for {', '.join(row.example.labels)}" if row.original is None else f"from: {row.original}"
    line = f"{text}  ({visible(about)})"
    return [line] if cell_len(line) <= width else [cut(text), cut(f"      ({visible(about)})")]


def _evidence(overview: Overview, detail: _Detail) -> Iterator[str]:
    if not (advice := overview.advice):
        return
    widest = max(len(_SHORT_NAMES[each["kind"]]) for each in advice) + 1
    for each in advice:
        yield f"{_SHORT_NAMES[each['kind']] + ':':{widest}} {verdict.describe_gain(each)}: {verdict.in_brief(each)}"
    yield "Each is a kind of model. Points are out of 100, on examples it had not seen."
    if counted := [each for each in advice if "out_of_scope" in each]:
        yield _about(counted[-1], verdict.describe_answers(counted[-1]["out_of_scope"]))
    if settling := verdict.what_would_settle(advice):
        for each in [each for each in advice if each.get("known")][: detail.benchmarks]:
            yield _about(each, each["known"])
        yield settling


def _about(advice: Row, sentence: str) -> str:
    return f"{_SHORT_NAMES[advice['kind']]}: {sentence}"
