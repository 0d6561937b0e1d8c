"""What `--keep faithful` and `--keep varied` each ask of a paraphrase, beyond the rules."""

import numpy as np

from parapivot.analysis.choosing import Choosing, Keep
from parapivot.analysis.choosing.checked import LEAST_MEANING, Checked, Verdicts
from parapivot.basics.arrays import Indices, Scores

LEAST_USABLE = 0.75
USUAL_CUTS = {"faithful": LEAST_USABLE, "varied": 0.3}
# Each further candidate of a translator is one more chance to fool the judge.
_LEAST_FOR_A_RUNNER_UP = 0.85
_READS_BADLY = 0.5
# Below this cosine next to nothing is usable, so the judge is not asked.
WORTH_JUDGING = 0.45
_LEAST_MEANING_UNJUDGED = {"faithful": 0.8, "varied": LEAST_MEANING}


def first_reasons(checked: Checked, keep: Keep) -> Verdicts:
    """Returns, for each row, what can be held against it without asking the judge."""
    reasons = checked.reasons.copy()
    passes_rules = ~reasons.astype(bool) | (reasons == "meaning_lost")
    passes_rules &= checked.keeps_meaning
    least = WORTH_JUDGING if checked.judge else _LEAST_MEANING_UNJUDGED[keep]
    reasons[passes_rules] = None
    reasons[passes_rules & (checked.meaning < least)] = "meaning_lost"
    reasons[checked.is_unvouched & ~reasons.astype(bool)] = "unchecked_language"
    return reasons


def _cuts(checked: Checked, rows: Indices, how: Choosing) -> Scores | float:
    if how.cut is not None or how.keep != "faithful":
        return USUAL_CUTS[how.keep] if how.cut is None else how.cut
    is_runner_up = [not checked.data.is_first[row] and checked.source(row).judge == "round_trip" for row in rows]
    return np.where(is_runner_up, _LEAST_FOR_A_RUNNER_UP, LEAST_USABLE)


def ask_judge(checked: Checked, rows: Indices, how: Choosing, to_come: int = 0) -> list[str | None]:
    """Returns the judge's reason against each of these rows, or None."""
    reasons = np.full(len(rows), None)
    if judge := checked.judge:
        asked = np.flatnonzero(checked.is_for_judge[rows])
        judge.score(rows[asked], to_come)
        fails = asked[judge.usable[rows[asked]] < _cuts(checked, rows[asked], how)]
        reasons[fails] = np.where(judge.fluency[rows[fails]] < _READS_BADLY, "reads_badly", "doubtful").tolist()
    return list(reasons)
