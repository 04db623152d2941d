"""Keeps a chore that grows with the search, or waits for a disk, to a small share of the parent's time."""

import time
from collections.abc import Callable

_MOST_SHARE = 0.02


class Throttled:
    def __init__(
        self,
        chore: Callable[[], None],
        least_interval: float,
        clock: Callable[[], float] = time.process_time,  # By which the chore is charged.
    ) -> None:
        self._clock = clock
        self._chore = chore
        self._least_interval = least_interval
        self._due = 0.0

    def __call__(self) -> None:
        if time.monotonic() < self._due:
            return
        start = self._clock()
        self._chore()
        cost = self._clock() - start
        self._due = time.monotonic() + max(self._least_interval, cost / _MOST_SHARE)
