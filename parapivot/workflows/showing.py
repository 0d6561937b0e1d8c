"""Single utterances, with each candidate and its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.reviewing.inspection import describe_paraphrases, find_utterances
from parapivot.basics.records import Row, Utterance
from parapivot.workflows.command_options import ShowOptions
from parapivot.workflows.context import Context, log
from parapivot.workflows.datasets import open_dataset, prepare_choice
from parapivot.workflows.options import Subset

_MOST_SHOWN = 10
_MOST_JUDGED = 5000


@dataclass(frozen=True)
class Shown:
    # By id. Each row names its utterance's.
    utterances: dict[int, Utterance]
    rows: list[Row]
    checks_not_run: list[str]
    # What a rerun could still do.
    unfinished: str | None = None


def describe(checked: Checked, selection: Selection, positions: Sequence[int], unfinished: str | None = None) -> Shown:
    data = checked.data
    utterances = {data.utterance_ids[position]: data.utterances[position] for position in positions}
    return Shown(utterances, describe_paraphrases(checked, selection, positions), checked.not_run, unfinished)


def show(context: Context, options: ShowOptions) -> Shown:
    data = open_dataset(context, Subset(corpus=options.corpus), how=options)
    found = find_utterances(data, str(options.utterance))
    if len(found) > _MOST_SHOWN:
        log.info(f"Showing {_MOST_SHOWN} of {len(found):,} matches.")
    if len(data) > _MOST_JUDGED:
        log.info("The corpus is large, so other utterances' paraphrases are left aside. An export may choose others.")
        data = data.only(found[:_MOST_SHOWN])
    checked = prepare_choice(context, data, options)
    return describe(checked, choose_for_export(checked, options), found[:_MOST_SHOWN])
