"""Spreads the starts of rows over time.

Rows that start together search together, read together and end together, and so do those that replace them. Each
service is then flooded and idle by turns, and so is this process.
"""

import asyncio
import time

_SHARE = 0.8
"""Of the gap at which rows end. Less than all of it, so that spacing never becomes the limit."""
_MAX_GAP = 0.1
_MEMORY = 0.9


class Spacing:
    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._usual = 0.0
        self._last = 0.0

    @property
    def gap(self) -> float:
        return min(_SHARE * self._usual / self._concurrency, _MAX_GAP)

    async def wait(self) -> None:
        """Until the next row may start."""
        if (early := self._last + self.gap - time.monotonic()) > 0:
            await asyncio.sleep(early)
        self._last = time.monotonic()

    def took(self, seconds: float) -> None:
        self._usual = _MEMORY * self._usual + (1 - _MEMORY) * seconds
