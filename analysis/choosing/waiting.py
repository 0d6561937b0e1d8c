"""The rows that a source holds back until a person has read them."""

import numpy as np
from numpy.typing import NDArray

from parapivot.analysis.choosing.checked import Checked, Verdicts
from parapivot.analysis.choosing.selection import KEPT


def waiting_rows(checked: Checked, verdicts: Verdicts) -> NDArray[np.bool_]:
    """A text that several utterances gave waits once, where it scores best, and not at all if it is in the export."""
    forms, waiting = checked.data.forms, np.zeros(len(verdicts), bool)
    is_held_back = ~checked.keeps_meaning & checked.reasons.astype(bool) & (verdicts == checked.reasons)
    rows = np.flatnonzero(is_held_back & ~np.isin(forms, forms[verdicts == KEPT]))
    rows = rows[np.argsort(-np.nan_to_num(checked.confidence[rows]), kind="stable")]
    waiting[rows[np.unique(forms[rows], return_index=True)[1]]] = True
    return waiting
