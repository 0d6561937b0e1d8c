"""Telling translations from replies that are none, before anything is paid to send them back."""

import re
from collections import Counter
from collections.abc import Sequence

from parapivot.basics.records import Candidates, Failure, Outcome, texts_in
from parapivot.crawler.engines.base import Pair
from parapivot.text.sentences import has_letters

_SURROGATE = re.compile("[\ud800-\udfff]")
_STREAK_OF_A_BROKEN_PAIR = 30
# A name or an "OK" may rightly come back as it went.
_SHORTEST_TELLING_ECHO = 10
_ECHO = Failure("untranslated", "the text came back as it went", temporary=True)


def checked(sent: str, outcome: Outcome) -> Outcome:
    if isinstance(outcome, Failure):
        return outcome
    if isinstance(outcome, Candidates):
        each = [checked(sent, text) for text in outcome.texts]
        sound = tuple(text for text in each if isinstance(text, str))
        return Candidates(sound) if isinstance(each[0], str) else each[0]
    # In bytes, since a Chinese character may rightly become a long word.
    if len(outcome) > 4 * len(sent) + 80 and len(outcome) > 4 * len(sent.encode()) + 80:
        return Failure("too long", f"{len(outcome):,} characters came back for {len(sent):,}")
    if not has_letters(outcome):
        return Failure("empty", "no words came back")
    if "\0" in outcome or (not outcome.isascii() and _SURROGATE.search(outcome)):
        return Failure("invalid text", "not valid Unicode text")
    return outcome


class Streaks:
    """An engine that fails every text, or only repeats it, is stopped before it has been given them all."""

    def __init__(self, name: str, expects_failures: bool) -> None:
        """`expects_failures` when retrying failed hops, which may well all fail again."""
        self._name, self._expects_failures = name, expects_failures
        self._failures, self._echoes = Counter[Pair](), Counter[Pair]()

    def add(self, pair: Pair, sent: Sequence[str], outcomes: list[Outcome]) -> tuple[list[Outcome], str | None]:
        """The outcomes to store, and the reason to stop if there is one."""
        languages = " to ".join(pair)
        failures = [outcome for outcome in outcomes if isinstance(outcome, Failure)]
        self._failures[pair] = self._failures[pair] + len(failures) if len(failures) == len(outcomes) else 0
        if self._failures[pair] >= _STREAK_OF_A_BROKEN_PAIR and not self._expects_failures:
            return outcomes, (
                f"its last {self._failures[pair]} texts from {languages} all failed: {failures[-1].cause} "
                f"({failures[-1].detail}). Put that right, then run the same command with --retry-failed."
            )
        for text, outcome in zip(sent, outcomes, strict=True):
            if len(text) >= _SHORTEST_TELLING_ECHO and (own := texts_in(outcome)):
                if len(own) > 1 or own[0].casefold().split() != text.casefold().split():
                    self._echoes[pair] = 0
                    break
                self._echoes[pair] += 1
        if self._echoes[pair] < _STREAK_OF_A_BROKEN_PAIR:
            return outcomes, None
        return [outcome if isinstance(outcome, Failure) else _ECHO for outcome in outcomes], (
            f"its last {self._echoes[pair]} texts from {languages} came back untranslated. Put that right, then run "
            f"the same command with --retry-failed. `parapivot discard {self._name}` drops all that it has returned."
        )
