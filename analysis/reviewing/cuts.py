"""What blind samples say of each cut of the judge: the share of usable rows that it gives, and how many it keeps."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from parapivot.analysis.choosing import AS_USUAL
from parapivot.analysis.judging.usability import judge_identity
from parapivot.analysis.statistics.shares import wilson_interval
from parapivot.basics.arrays import Scores
from parapivot.basics.records import Row
from parapivot.store.analysis.decisions import Decision, read_decisions
from parapivot.store.analysis.judgments import read_corpus_scores
from parapivot.store.corpora import Corpus
from parapivot.store.database import Store

_CUTS = (*(step / 20 for step in range(20)), 0.98)
_FEWEST_REVIEWED = 10


def weigh_cuts(store: Store, corpus: Corpus, per_utterance: int = AS_USUAL.per_utterance) -> list[Row]:
    """A row for each cut that the samples speak of. They were drawn from exports, so no lower cut is among them."""
    decisions = read_decisions(store, corpus)
    if not any(each.blind for each in decisions):
        return []
    scores = read_corpus_scores(store, judge_identity(), corpus)
    sample = [each for each in decisions if each.blind and each.ids[:2] in scores]
    bands = np.searchsorted(_CUTS, [scores[each.ids[:2]] for each in sample], "right") - 1
    is_accepted = np.array([each.decision == "keep" for each in sample])
    drawn = np.bincount(bands, minlength=len(_CUTS))
    # Samples may come from exports with different cuts, so each row counts for the rows that scored as it did.
    in_band = np.bincount(np.searchsorted(_CUTS, list(scores.values()), "right") - 1, minlength=len(_CUTS))
    weights = in_band[bands] / drawn[bands]
    return [
        {"cut": cut, "reviewed": int(above.sum())}
        | _share(is_accepted[above], weights[above])
        | {"rows": _rows_kept(scores, decisions, cut, per_utterance)}
        for band, cut in enumerate(_CUTS)
        if drawn[band] and (above := bands >= band).sum() >= _FEWEST_REVIEWED
    ]


def _share(is_accepted: Scores, weights: Scores) -> Row:
    """With Wilson's 95% interval, for the number of equal rows that would tell as much as these unequal ones."""
    share, count = float(np.average(is_accepted, weights=weights)), round(weights.sum() ** 2 / (weights**2).sum())
    low, high = wilson_interval(round(share * count), count)
    return {"accepted": share, "accepted_low": low, "accepted_high": high}


def _rows_kept(
    scores: dict[tuple[int, int], float], decisions: Sequence[Decision], cut: float, per_utterance: int
) -> int:
    """A higher cut may bring up rows that the judge has not read yet, so an export can hold a few more."""
    decided = {each.ids[:2]: each.accepted is not None for each in decisions}
    passing = Counter(pair[0] for pair, score in scores.items() if decided.get(pair, score >= cut))
    return sum(min(count, per_utterance) for count in passing.values())


def describe_cuts(cuts: Sequence[Row]) -> list[str]:
    if len(cuts) < 2:
        return []
    line = (
        "  --cut {cut:<4}  {accepted:4.0%} usable (95% interval {accepted_low:.0%} to {accepted_high:.0%}, "
        "from {reviewed:,} reviewed), about {rows:,} paraphrases"
    )
    return [
        "To choose the share of usable paraphrases, give `export` the lowest cut that is good enough for you:",
        *map(line.format_map, cuts),
        "The samples say nothing of lower cuts. To try one, give it to `review --sample`.",
    ]
