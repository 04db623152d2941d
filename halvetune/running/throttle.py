"""Keeps a chore that grows with the search to a small, fixed share of the parent's time."""

import time
from collections.abc import Callable

_MOST_SHARE = 0.02  # More would repeat a chore sooner, and leave less time for handing out jobs.


class Throttled:
    def __init__(
        self,
        chore: Callable[[], None],
        least_interval: float,
        before: Callable[[], None] = lambda: None,
    ) -> None:
        """`before` is not timed: it is for work that would only pile up if it were put off."""
        self._before = before
        self._chore = chore
        self._least_interval = least_interval
        self._due = 0.0

    def __call__(self) -> None:
        if time.monotonic() < self._due:
            return
        self._before()
        start = time.process_time()
        self._chore()
        cost = time.process_time() - start
        self._due = time.monotonic() + max(self._least_interval, cost / _MOST_SHARE)
