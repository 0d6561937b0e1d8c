"""The judge's scores for a dataset's paraphrases, worked out only when they are asked for, and stored."""

import logging
import time
from collections.abc import Sequence

import numpy as np

from parapivot.analysis.judging.signals import Signals
from parapivot.analysis.judging.usability import Style, judge_identity, probabilities
from parapivot.basics.arrays import Indices
from parapivot.basics.chunks import chunks
from parapivot.basics.records import OnProgress
from parapivot.store.analysis.dataset import Dataset
from parapivot.store.analysis.judgments import Case, Judgment, read_judgments, save_judgments
from parapivot.text.amounts import duration

log = logging.getLogger("parapivot")
_PER_COMMIT = 256
_WORTH_A_WARNING_SECONDS = 600


class Judge:
    def __init__(
        self, data: Dataset, styles: Sequence[Style | None], signals: Signals, on_progress: OnProgress
    ) -> None:
        """`styles` has an entry for each of the dataset's routes."""
        self._data, self._signals, self._on_progress = data, signals, on_progress
        # Each has an entry for every row, which is NaN until the row has been scored.
        self.usable, self.fluency = np.full(len(data), np.nan), np.full(len(data), np.nan)
        self._is_direct = np.array([style == "direct" for style in styles], bool)
        self._judged, self._seconds, self._has_warned = 0, 0.0, False

    def score(self, rows: Indices, to_come: int = 0) -> None:
        """`to_come` is how many more rows the caller expects to ask for."""
        data, rows = self._data, rows[np.isnan(self.usable[rows])]
        columns = data.source_id[rows], data.paraphrase_id[rows], self._is_direct[data.route[rows]]
        cases = list(map(Case, *(column.tolist() for column in columns)))
        known = read_judgments(data.store, judge_identity(), {case.source_id for case in cases})
        missing = sorted(set(cases) - set(known))
        total = self._judged + len(missing) + to_come
        for chunk in chunks(missing, _PER_COMMIT):
            self._on_progress("judging", self._judged, total)
            started = time.monotonic()
            known |= self._judge(chunk)
            self._judged, self._seconds = self._judged + len(chunk), self._seconds + time.monotonic() - started
            self._warn_if_slow(total - self._judged)
        if cases:
            self.usable[rows], self.fluency[rows] = zip(*map(known.__getitem__, cases), strict=True)

    def _judge(self, cases: list[Case]) -> dict[Case, Judgment]:
        texts = self._data.fetch(np.array([case[:2] for case in cases]))
        measures = self._signals.measure([(texts[case.source_id], texts[case.paraphrase_id]) for case in cases])
        usable, fluency = probabilities(measures, [case.is_direct for case in cases])
        new = dict(zip(cases, map(Judgment, usable.tolist(), fluency.tolist()), strict=True))
        save_judgments(self._data.store, judge_identity(), new)
        return new

    def _warn_if_slow(self, left: int) -> None:
        seconds = left * self._seconds / self._judged
        if seconds > _WORTH_A_WARNING_SECONDS and self._judged > _PER_COMMIT and not self._has_warned:
            self._has_warned = True
            log.warning(
                f"Judging will take about {duration(seconds)} or more. Scores are stored as they come, so it can be "
                "stopped and resumed. --no-judge skips it, and keeps worse paraphrases."
            )
