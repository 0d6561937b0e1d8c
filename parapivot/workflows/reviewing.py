"""Opening a corpus for review, and storing decisions about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from parapivot.analysis.choosing.checked import Checked, with_stored_findings
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.choosing.selection import Selection
from parapivot.analysis.ranking.acceptance import accepted_share
from parapivot.analysis.reviewing.desk import Desk
from parapivot.basics.records import Row
from parapivot.store.analysis.decisions import Decision, read_decisions, save_decisions
from parapivot.store.corpora import Corpus
from parapivot.workflows.context import Context
from parapivot.workflows.datasets import open_dataset, prepare_choice
from parapivot.workflows.options import Selecting, Subset


@dataclass(frozen=True)
class Reviewed:
    # How many decisions of each kind were stored, or how many rows or lines were written.
    counts: Counter[str]
    # What people accepted in blind samples of this corpus, with its interval.
    blind: Row

    @classmethod
    def of(cls, context: Context, corpus: Corpus, counts: Counter[str]) -> "Reviewed":
        return cls(counts, accepted_share(each for each in read_decisions(context.store, corpus) if each.blind))


def open_desk(context: Context, how: Selecting) -> Desk:
    checked = prepare_choice(context, open_dataset(context, how, needs_paraphrases=False, how=how), how)
    return Desk(checked, choose_for_export(checked, how), how.per_utterance)


def open_bare_desk(context: Context, corpus: str | None) -> Desk:
    """For storing decisions, which takes no model and no check."""
    data = open_dataset(context, Subset(corpus=corpus), needs_paraphrases=False)
    unknown, verdicts = np.full(len(data), np.nan), np.full(len(data), "unreviewed", object)
    checked = with_stored_findings(Checked(data, None, unknown, unknown, verdicts, [], unknown, {}))
    train: dict[int, list[int]] = {at: [] for at, each in enumerate(data.utterances) if each.split == "train"}
    return Desk(checked, Selection(train, verdicts, "faithful"), 0)


def store_decisions(context: Context, corpus: Corpus, decisions: Sequence[Decision]) -> Reviewed:
    before = {each.key: each for each in read_decisions(context.store)}
    new = [each for each in decisions if before.get(each.key, replace(each, decision="undo")) != each]
    save_decisions(context.store, new)
    counts = Counter[str](each.decision for each in new)
    counts.update(unchanged=len(decisions) - len(new))
    return Reviewed.of(context, corpus, +counts)
