"""The cost ceiling, as one crawl's lanes share it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Purse:
    def __init__(self, ceiling: int) -> None:
        """`ceiling` caps the store's total recorded spend, in nanodollars."""
        self.ceiling = ceiling
        # Until a booking is settled, some or all of its money may come back.
        self.unsettled = 0
        self.next_settlement = asyncio.Event()

    @contextmanager
    def holding(self, nanodollars: int) -> Iterator[None]:
        self.unsettled += nanodollars
        try:
            yield
        finally:
            if nanodollars:
                self.unsettled -= nanodollars
                self.next_settlement.set()
                self.next_settlement = asyncio.Event()
