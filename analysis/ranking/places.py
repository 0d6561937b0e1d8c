"""Counting the places that an export could fill, a route at a time, without choosing for the whole corpus again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from parapivot.analysis.choosing import Choosing
from parapivot.analysis.choosing.checked import Checked
from parapivot.analysis.choosing.context import check_in_context
from parapivot.analysis.choosing.exporting import choose_for_export
from parapivot.analysis.choosing.policy import ask_judge
from parapivot.analysis.judging.rules.damage import units
from parapivot.analysis.judging.rules.speech import spelt_out
from parapivot.analysis.sources import source_of
from parapivot.basics.arrays import Indices, in_parts
from parapivot.basics.records import Route
from parapivot.text.wording import plain_form, text_key


def shares_places(route: Route) -> bool:
    """Tells whether its rows compete with paraphrases. Written examples, for one, have places of their own."""
    return not source_of(route).places


def wordings(checked: Checked, rows: Indices) -> Iterator[int]:
    """Yields a key for each row. Rows that an export takes for duplicates, such as "I'm" and "I am", share one."""
    language = checked.data.corpus.language
    for part in in_parts(rows):
        for text in checked.data.read(part):
            yield text_key(" ".join(spelt_out(text) if language == "en" else units(text, language)))


class Places:
    """The places for paraphrases that each utterance still has open. What people accepted has taken its own."""

    def __init__(self, checked: Checked, how: Choosing) -> None:
        self._how, utterances = how, checked.data.utterances
        accepted = choose_for_export(checked, replace(how, reviewed=True, balance=False))
        self._train = list(accepted.chosen)
        self._test_forms = {plain_form(each.text) for each in utterances if each.split == "test"}
        self._taken = set(
            wordings(checked, np.array([row for own in accepted.chosen.values() for row in own], np.int64))
        )
        # By position. An utterance that no export holds has none.
        self.open = np.zeros(len(utterances), np.int64)
        self.open[self._train] = [
            max(how.per_utterance - accepted.paraphrases_of(checked, position), 0) for position in self._train
        ]

    def contenders(self, checked: Checked) -> Indices:
        """Returns the rows that only the judge could still keep from a place."""
        rows, reasons = check_in_context(checked, self._train, self._test_forms, self._how.keep)
        rows = rows[~reasons[rows].astype(bool) & (checked.by_source(lambda source: source.places)[rows] == 0)]
        return np.setdiff1d(rows, np.array([*checked.refused, *checked.accepted], np.int64))

    def usable(self, checked: Checked, rows: Indices) -> Indices:
        """Returns those of some contenders that the judge lets through."""
        return rows[np.flatnonzero([not reason for reason in ask_judge(checked, rows, self._how)])]

    def fill(self, checked: Checked, rows: Indices) -> Indices:
        """Gives places to some contenders, and returns how many each utterance has gained.

        The judge is asked only while a place is open, and first about the boldest rows, which an export prefers.
        """
        before, owners = self.open.copy(), checked.data.utterance
        rows = rows[self.open[owners[rows]] > 0]
        rows = rows[np.argsort(-checked.change[rows], kind="stable")]
        keys, waiting = dict(zip(rows.tolist(), wordings(checked, rows), strict=True)), defaultdict(list)
        for row, key in keys.items():
            if key not in self._taken:
                waiting[owners[row]].append(row)
        while turn := [own.pop(0) for position, own in waiting.items() if own and self.open[position]]:
            for row in self.usable(checked, np.array(turn, np.int64)).tolist():
                if keys[row] not in self._taken:
                    self._taken.add(keys[row])
                    self.open[owners[row]] -= 1
        return before - self.open
