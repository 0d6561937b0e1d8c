"""What `--keep faithful` and `--keep varied` each ask of a paraphrase, beyond the rules."""

import numpy as np

from parapivot.analysis.choosing import Choosing, Keep
from parapivot.analysis.choosing.checked import LEAST_MEANING, Checked, Verdicts
from parapivot.basics.arrays import Indices

LEAST_USABLE = 0.8
LEAST_FLUENCY = -3.0
# Below this cosine next to nothing is usable, so the judge is not asked.
_WORTH_JUDGING = 0.45
_LEAST_MEANING_UNJUDGED = {"faithful": 0.8, "varied": LEAST_MEANING}


def first_reasons(checked: Checked, keep: Keep) -> Verdicts:
    """For each row, what can be held against it without asking the judge."""
    reasons = checked.reasons.copy()
    passes_rules = ~reasons.astype(bool) | (reasons == "meaning_lost")
    passes_rules &= checked.keeps_meaning
    least = _WORTH_JUDGING if checked.judge else _LEAST_MEANING_UNJUDGED[keep]
    reasons[passes_rules] = None
    reasons[passes_rules & (checked.meaning < least)] = "meaning_lost"
    return reasons


def ask_judge(checked: Checked, rows: Indices, how: Choosing, to_come: int = 0) -> list[str | None]:
    """Its reason against each of these rows, or None."""
    reasons = np.full(len(rows), None)
    is_asked = checked.is_for_judge[rows]
    if not checked.judge:
        return list(reasons)
    rows = rows[is_asked]
    checked.judge.score(rows, to_come)
    if how.keep == "faithful":
        reason, fails = "doubtful", checked.judge.usable[rows] < LEAST_USABLE
    else:
        reason, fails = "reads_badly", checked.judge.fluency[rows] < LEAST_FLUENCY
    reasons[np.flatnonzero(is_asked)[fails]] = reason
    return list(reasons)
