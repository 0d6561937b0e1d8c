"""A blind random sample of an export, which lasts until each of its rows has a decision."""

import numpy as np

from parapivot.analysis.choosing.selection import KEPT
from parapivot.analysis.reviewing.plan import ExportPlan
from parapivot.basics.errors import InputError
from parapivot.store.analysis.samples import read_sample, save_sample


def open_sample(plan: ExportPlan, count: int, seed: int, choice: str) -> list[tuple[str, str]]:
    """Returns each row's utterance and paraphrase. `choice` stands for the options that chose the export's rows."""
    data, stored, drawn_with = plan.checked.data, plan.catalogue.stored, f"{count} {seed} {choice}"
    pairs = read_sample(data.store, data.corpus, drawn_with)
    rows = np.flatnonzero(np.isin(data.paraphrase_id[:stored], [result for _, result in pairs]))
    present = set(zip(data.source_id[rows].tolist(), data.paraphrase_id[rows].tolist(), strict=True))
    pairs = [each for each in pairs if each in present]
    if set(pairs) <= {each.ids[:2] for each in plan.decisions.values()}:
        is_new = (plan.selection.verdicts == KEPT) & ~plan.is_decided
        rows = np.setdiff1d(np.flatnonzero(is_new), np.array(list(plan.checked.accepted), np.int64))
        if not len(rows):
            raise InputError("The export has no paraphrase left that nobody has reviewed.")
        rows = np.random.default_rng(seed).permutation(rows)[:count]
        pairs = list(zip(data.source_id[rows].tolist(), data.paraphrase_id[rows].tolist(), strict=True))
        save_sample(data.store, data.corpus, drawn_with, pairs)
    texts = data.fetch(np.array(pairs))
    return [(texts[source], texts[result]) for source, result in pairs]
