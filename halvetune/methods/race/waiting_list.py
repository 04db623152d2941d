"""The candidates that have a score on a rung and wait to be promoted, at any moment."""

import heapq
from bisect import bisect_left, bisect_right, insort


class WaitingList:
    def __init__(self, share: float) -> None:
        self.scores: list[float] = []  # Ascending, and with those of the promoted.
        self._share = share
        self._waiting: list[tuple[float, int]] = []  # A heap.

    def add(self, candidate: int, score: float) -> None:
        insort(self.scores, score)
        heapq.heappush(self._waiting, (-score, candidate))

    def pop(self) -> int | None:
        """The best that waits, if it ranks within the share that is promoted.

        Tied candidates take one place each, so that a rung full of ties does not promote them all.
        """
        if not self._waiting:
            return None
        n_scores, best = len(self.scores), -self._waiting[0][0]
        n_better = n_scores - bisect_right(self.scores, best)
        n_as_good = n_scores - bisect_left(self.scores, best)
        place = min(n_as_good, max(n_better, n_scores - len(self._waiting)) + 1)
        return heapq.heappop(self._waiting)[1] if place <= self._share * n_scores else None
