"""What `--keep faithful` and `--keep varied` each ask of a paraphrase, beyond the rules."""

import numpy as np

from parapivot.analysis.arrays import Indices
from parapivot.analysis.choosing import Keep
from parapivot.analysis.judging import LEAST_MEANING, Judged, Verdicts

LEAST_USABLE = 0.8
LEAST_FLUENCY = -3.0
# Below this cosine next to nothing is usable, so the judge is not asked.
_WORTH_JUDGING = 0.45
_LEAST_MEANING_UNJUDGED = {"faithful": 0.8, "varied": LEAST_MEANING}


def first_reasons(judged: Judged, keep: Keep) -> Verdicts:
    """For each row, what can be held against it without asking the judge."""
    reasons = judged.reasons.copy()
    passes_rules = ~reasons.astype(bool) | (reasons == "meaning_lost")
    passes_rules &= judged.keeps_meaning
    least = _WORTH_JUDGING if judged.judge else _LEAST_MEANING_UNJUDGED[keep]
    reasons[passes_rules] = None
    reasons[passes_rules & (judged.meaning < least)] = "meaning_lost"
    return reasons


def ask_judge(judged: Judged, rows: Indices, keep: Keep, to_come: int = 0) -> list[str | None]:
    """Its reason against each of these rows, or None."""
    reasons = np.full(len(rows), None)
    is_asked = judged.is_for_judge[rows]
    if not judged.judge:
        return list(reasons)
    rows = rows[is_asked]
    judged.judge.score(rows, to_come)
    if keep == "faithful":
        reason, fails = "doubtful", judged.judge.usable[rows] < LEAST_USABLE
    else:
        reason, fails = "reads_badly", judged.judge.fluency[rows] < LEAST_FLUENCY
    reasons[np.flatnonzero(is_asked)[fails]] = reason
    return list(reasons)
