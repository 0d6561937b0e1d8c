"""What to do after a run or a report."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from parapivot.analysis.audit.findings import Audit
from parapivot.analysis.experiments.verdict import better_recipes, describe_recipe, stance, what_would_settle
from parapivot.analysis.report.exports import ExportsOnDisk
from parapivot.analysis.report.overview import NextStep, Overview
from parapivot.store.messages import count_messages
from parapivot.text.amounts import plural
from parapivot.workflows.context import Context
from parapivot.workflows.suggestions import command_line

_MOST_STEPS, _SAMPLE = 3, 50


def next_steps(context: Context, overview: Overview, exports: ExportsOnDisk, audit: Audit) -> list[NextStep]:
    """Returns the few that matter most, in order."""
    return list(_every_step(context, overview, exports, audit))[:_MOST_STEPS]


def _every_step(context: Context, overview: Overview, exports: ExportsOnDisk, audit: Audit) -> Iterator[NextStep]:
    advice, stances = overview.advice, set(map(stance, overview.advice))
    recipes = [
        (best["gain_low"] > 0, NextStep(f"{describe_recipe(kinds, best)} To write it:", best["command"]))
        for kinds, best in better_recipes(advice)
    ]
    is_usable = overview.added and (not advice or stances & {"helps", "harmless"})
    if is_usable and not exports.current:
        target = Path(shlex.split(exports.command)[2])
        text = f"Write these rows in place of those in {target}:" if target.exists() else "Write these rows to a file:"
        yield NextStep(text, exports.command)
    yield from (step for is_proven, step in recipes if is_proven)
    doubts = [f"{plural(len(audit.suspects), 'label')} that may be wrong"] * bool(audit.suspects)
    doubts += [f"the {plural(overview.waiting, 'row')} held back for review"] * bool(overview.waiting)
    if doubts:
        yield NextStep(f"Check {', and '.join(doubts)}:", _on_the_same_rows(exports, "review"))
    if is_usable:
        count = min(overview.added, _SAMPLE)
        text = f"Read {'the' if count == overview.added else 'a sample of the'} added rows before you train on them:"
        yield NextStep(text, _on_the_same_rows(exports, "review", "--sample", str(count)))
    elif overview.candidates and not (overview.added or overview.waiting):
        text = "No candidate was kept. See why, and keep any that are good:"
        yield NextStep(text, _on_the_same_rows(exports, "review"))
    if what_would_settle(advice):
        command = command_line(context, audit.corpus, "import", "FILE", "--split", "test")
        more = "more " * any(each.split == "test" for each in audit.utterances)
        yield NextStep(f"Import {more}labelled real messages as a test, and run again:", command)
    with context.store.reading() as connection:
        has_logs = count_messages(connection, audit.corpus)
    if not has_logs:
        text = "Real messages gave the largest gain in our benchmarks. If you have logs, repeat the run with:"
        yield NextStep(text, "--unlabelled FILE")
    yield from (step for is_proven, step in recipes if not is_proven)
    if not is_usable:
        yield NextStep("Go on with your original file. More real examples are the surest way to a better model.")


def _on_the_same_rows(exports: ExportsOnDisk, *words: str) -> str:
    """Another command gets the options with which `export` chooses these rows."""
    program, _, _, *options = shlex.split(exports.command)
    return shlex.join([program, *words, *options])
