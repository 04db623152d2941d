"""Decides when a search must wind down to end, refit included, within its time budget."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from halvetune.engine.jobs import REFIT, Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.search import Search
from halvetune.planning.plan import Plan
from halvetune.running.pace import Pace


class _Margin(NamedTuple):
    share: float  # Of the budget.
    least_seconds: float


# Kept back for writing the outputs: more ends the search sooner, and less ends the command later.
_SECONDS_TO_WRITE = 0.1
_SECONDS_TO_WRITE_A_FIT = 3e-5
# A run may end a tenth or a second late. Fits are given up before that, to leave time for writing.
_GRACE = _Margin(0.07, 0.55)
# With less left than this, a search that is taken up again would only have to wind down at once.
_WORTH_GOING_ON = _Margin(0.08, 0.3)
# Estimates from small fits are rough. Even if they say that no leader can be finished in time, the
# search gets this share of its time before it winds down.
_LEAST_SHARE_TO_SEARCH = 0.3


class Budget:
    def __init__(
        self, plan: Plan, started: float, pace: Pace, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._clock = clock
        self._plan = plan
        self._pace = pace
        self._seconds = plan.settings.time_budget or math.inf
        self._end = started + self._seconds
        self._seconds_to_search: float | None = None  # From the first result on.
        self._refitted: set[Job] = set()
        self._refit_correction = 1.0

    @property
    def seconds_left(self) -> float:
        return self._end - self._clock()

    @property
    def is_overrun(self) -> bool:
        return self.seconds_left < -self._margin(_GRACE)

    @property
    def has_time_to_spare(self) -> bool:
        return self.seconds_left > self._margin(_WORTH_GOING_ON)

    def closing(
        self, search: Search, n_workers: int, *, spare: bool = False
    ) -> tuple[Entry | None, bool]:
        """The best entry that there is still time to finish, and whether that has to start now."""
        left = self.seconds_left - (self._margin(_WORTH_GOING_ON) if spare else 0.0)
        left -= _SECONDS_TO_WRITE + _SECONDS_TO_WRITE_A_FIT * len(search.ladder.results)
        costs = {}
        for entry in search.policy.closing_entries():
            costs[entry] = self._seconds_to_close(search.ladder, entry, max(1, n_workers))
            if costs[entry] < left + self._margin(_GRACE) / 2:
                return entry, costs[entry] >= left
        if not costs:
            return None, left <= 0
        self._seconds_to_search = self._seconds_to_search or left
        is_late = left <= (1 - _LEAST_SHARE_TO_SEARCH) * self._seconds_to_search or left <= 0
        return min(costs, key=costs.__getitem__), is_late

    def record_refit(self, result: Result) -> None:
        if result.seconds and (expected := self._seconds_to_refit(result.job)):
            self._refit_correction *= result.seconds / expected
        self._refitted.add(result.job)

    def _seconds_to_close(self, ladder: Ladder, entry: Entry, n_workers: int) -> float:
        jobs = ladder.jobs(*entry, ladder.all_folds)
        one_fit = self._pace.seconds(jobs[0].candidate, jobs[0].resource)
        n_missing = sum(job not in ladder.results for job in jobs)
        folds = one_fit * math.ceil(n_missing / n_workers)
        refit = self._seconds_to_refit(jobs[0]._replace(fold=REFIT))
        if n_missing and ladder.incumbent is not None:
            # The entry may yet lose, and then the incumbent is refitted.
            folds += self._seconds_to_refit(ladder.jobs(ladder.incumbent, ladder.top, [REFIT])[0])
        if self._plan.settings.early_stopping:
            # The refit waits for the rounds that the folds find.
            return folds + refit
        # One more fit is counted, for the one that a worker may have to finish first.
        return max(refit, folds, (refit + one_fit * (n_missing + 1)) / n_workers)

    def _seconds_to_refit(self, job: Job) -> float:
        if job in self._refitted or not self._plan.settings.refit:
            return 0.0
        scale = self._plan.problem.refit_scale(job.resource) * self._refit_correction
        return self._pace.seconds(job.candidate, job.resource) * scale

    def _margin(self, margin: _Margin) -> float:
        return max(margin.share * self._seconds, margin.least_seconds)
