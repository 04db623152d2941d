"""Who is tried next. A sampler is asked for candidates one by one, and told how each did."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set

from halvetune.engine.ladder import Entry
from halvetune.engine.schedule import Schedule

# Picks a candidate, given the scores on each rung and those that it may not pick.
Guide = Callable[[Sequence[Mapping[int, float]], Set[int]], int | None]

# After the planned candidates, the guide's picks get this share of the fitting time. The
# rest goes on exploring, in case the guide has settled on the wrong region.
_GUIDED_SHARE = 0.8


class Sampler:
    """Gives the candidates in their order, each for the first rung."""

    def __init__(self, candidates: Iterable[int]) -> None:
        self.started: set[int] = set()
        self._unstarted = (each for each in candidates if each not in self.started)

    def ask(self) -> Entry | None:
        if (candidate := next(self._unstarted, None)) is None:
            return None
        self.started.add(candidate)
        return Entry(candidate, 0)

    def tell(self, entry: Entry, score: float, seconds: float) -> None:
        self.started.add(entry.candidate)


class GuidedSampler(Sampler):
    """Once the planned candidates have scores, it mostly gives a guide's picks, for full size."""

    def __init__(self, candidates: Iterable[int], schedule: Schedule, guide: Guide) -> None:
        super().__init__(candidates)
        self._guide = guide
        self._scores: list[dict[int, float]] = [{} for _ in range(schedule.first_full_rung + 1)]
        self._n_before_guiding = schedule.rungs[0].n_candidates
        self._guided: set[int] = set()
        self._taken: set[int] = set()  # Those who have failed, or have been at full size.
        self._credit = 0.0  # Seconds of fitting that the guide's picks may still take.

    def ask(self) -> Entry | None:
        is_due = len(self._scores[0]) >= self._n_before_guiding and self._credit >= 0
        return (is_due and self._guided_pick()) or super().ask() or self._guided_pick()

    def _guided_pick(self) -> Entry | None:
        """From the whole field, so also one that a low rung has cut."""
        if (candidate := self._guide(self._scores, self._taken)) is None:
            self._n_before_guiding = 2 * len(self._scores[0])
            return None
        for each in (self.started, self._taken, self._guided):
            each.add(candidate)
        return Entry(candidate, len(self._scores) - 1)

    def tell(self, entry: Entry, score: float, seconds: float) -> None:
        super().tell(entry, score, seconds)
        if math.isnan(score) or entry.rung == len(self._scores) - 1:
            self._taken.add(entry.candidate)
        if not math.isnan(score):
            self._scores[entry.rung][entry.candidate] = score
        if self._guided:  # Every fit earns the guide its share, and its own picks cost it theirs.
            self._credit += seconds * (_GUIDED_SHARE - (entry.candidate in self._guided))
