"""How an engine's replies slow it, pause it and let it recover. No clock of its own, and no sleeping."""

import math
from collections import deque

_FAULTS_IN_AN_OUTAGE = 3
_LONGEST_PAUSE_SECONDS = 30
_QUOTA_CHECK_SECONDS = 300
_RECOVERY_SECONDS = 15
_PEAK_MEMORY_SECONDS = 30


def backoff(attempt: int, longest: float = _LONGEST_PAUSE_SECONDS) -> float:
    return float(min(0.25 * 2 ** min(attempt, 20), longest))


def recovered_rate(ceiling: float, seconds: float) -> float:
    """Stay just under the rate that was refused, then test it, gently at first and ever more boldly."""
    return ceiling * (0.94 + 0.06 * (seconds / _RECOVERY_SECONDS) ** 3)


class Pace:
    def __init__(self, assumed_rate: float) -> None:
        self.paused_until = 0.0
        # Pauses since the last accepted request. While there are any, requests go one at a time.
        self.strikes = 0
        self.troubled_since: float | None = None
        # When the newest request that was accepted had been sent.
        self.last_good_sent_at = -math.inf
        self._assumed_rate = assumed_rate
        self._ceiling: float | None = None
        self._halvings = 0
        self._throttled_at = self._paused_at = -math.inf
        self._next_turn = 0.0
        self._faults = 0
        self._accepted: deque[float] = deque()
        self._peaks: dict[int, int] = {}

    @property
    def has_worked(self) -> bool:
        return self.last_good_sent_at > -math.inf

    def rate(self, now: float) -> float:
        """Requests a second that throttling leaves us. The configured windows apply on top."""
        if self._ceiling is None:
            return math.inf
        seconds = max(0, now - self._throttled_at)
        # Each refusal in a row halves the rate, and each second after the pause doubles it again.
        return float(recovered_rate(self._ceiling, seconds) / 2 ** max(0, self._halvings - seconds))

    def take_turn(self, now: float) -> float:
        """0 if a request may go now, else the seconds after which to ask again."""
        if now < self._next_turn:
            return self._next_turn - now
        interval = 1 / self.rate(now)
        # Waking a little late does not add up to a lower rate.
        self._next_turn = max(self._next_turn, now - min(interval, 0.02)) + interval
        return 0

    def accepted(self, now: float, sent_at: float) -> None:
        self.last_good_sent_at = max(self.last_good_sent_at, sent_at)
        if sent_at >= self._paused_at:
            self.strikes, self._faults, self.troubled_since = 0, 0, None
        self._accepted.append(now)
        while self._accepted[0] <= now - 1:
            self._accepted.popleft()
        second = int(now)
        if second not in self._peaks:
            self._peaks = {at: peak for at, peak in self._peaks.items() if at > now - _PEAK_MEMORY_SECONDS}
        self._peaks[second] = max(self._peaks.get(second, 0), len(self._accepted))

    def throttled(self, now: float, sent_at: float, retry_after: float | None) -> None:
        if self._pause(now, sent_at, retry_after):
            peak = max(self._peaks.values(), default=0)
            if self.strikes == 1 or peak:
                current = min(
                    recovered_rate(self._ceiling, max(0, now - self._throttled_at)) if self._ceiling else math.inf,
                    self._assumed_rate,
                )
                # A refusal may be noise, so the ceiling never falls below what the service has just accepted.
                self._ceiling = max(min(peak, current / 0.94), current / 2, 0.05)
            self._halvings = min(self.strikes - 1, 4)
            self._throttled_at = self.paused_until

    def out_of_quota(self, now: float, sent_at: float, resets_in: float, retry_after: float | None) -> None:
        """Refusals are free, so look now and then: the owner may raise the quota, or the window may slide."""
        self._pause(now, sent_at, retry_after or min(resets_in + 1, backoff(self.strikes + 2, _QUOTA_CHECK_SECONDS)))

    def faulted(self, now: float, sent_at: float, retry_after: float | None) -> None:
        self._faults += 1
        if self._faults >= _FAULTS_IN_AN_OUTAGE or retry_after:
            self._pause(now, sent_at, retry_after)

    def _pause(self, now: float, sent_at: float, seconds: float | None) -> bool:
        """Requests that were already on their way at the last pause tell us nothing new."""
        is_news = sent_at >= self._paused_at
        if is_news:
            self._paused_at = now
            self.paused_until = max(self.paused_until, now + backoff(self.strikes))
            self.strikes += 1
            self.troubled_since = now if self.troubled_since is None else self.troubled_since
        self.paused_until = max(self.paused_until, now + (seconds or 0))
        self._next_turn = 0
        return is_news
