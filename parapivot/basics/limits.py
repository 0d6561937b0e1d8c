"""How much an engine takes at once, and per window of time."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Unit = Literal["requests", "characters"]
PERIOD_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
NANODOLLARS = 1_000_000_000


class Window(NamedTuple):
    """At most `amount` of `unit` in any stretch of `seconds`."""

    unit: Unit
    amount: int
    seconds: float

    def __str__(self) -> str:
        period = next((name for name, length in PERIOD_SECONDS.items() if length == self.seconds), None)
        return f"{self.amount:,} {self.unit}/{period or f'{self.seconds:.3g} s'}"


@dataclass(frozen=True)
class Limits:
    texts_per_request: int
    size_per_request: int
    # Longer texts are sent in pieces, cut at sentence ends.
    longest_text: int
    concurrency: int
    windows: tuple[Window, ...] = ()

    def most_at_once(self, unit: Unit) -> float:
        """A request larger than a window would never fit in it."""
        return min((window.amount for window in self.windows if window.unit == unit), default=float("inf"))


def dollars(nanodollars: float) -> str:
    amount = nanodollars / NANODOLLARS
    return f"${amount:,.2f}" if amount == 0 or amount >= 1 else f"${max(amount, 0.0001):.4f}"
