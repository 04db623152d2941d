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


class _Cost(NamedTuple):
    """The seconds of ending with some entry."""

    least: float  # For a model.
    kept: float  # What is kept back from the search.
    whole: float  # For a model and all its folds.


class Closing(NamedTuple):
    entry: Entry | None  # The best that there is still time to finish.
    is_due: bool  # That has to start now.
    is_hurried: bool = False  # The time is too short for all its folds.


# Kept back for writing the outputs: more ends the search sooner, and less ends the command later.
_SECONDS_TO_WRITE = 0.1
_SECONDS_TO_WRITE_A_FIT = 3e-5
# A run may end a tenth or a second late. Fits are given up before that, to leave time for writing.
_GRACE = _Margin(0.07, 0.55)
# With less left than this, a search that is taken up again would only have to wind down at once.
_WORTH_GOING_ON = _Margin(0.08, 0.3)
# The refit of a winner without all its folds is given up this late.
_LAST_GRACE = _Margin(0.25, 1.0)
# Estimates from small fits are rough. Even if they say that no leader can be refitted in time, the
# search gets this share of its time, and then tries one that is within this factor of making it.
_LEAST_SHARE_TO_SEARCH = 0.3
_WORTH_A_TRY = 3
# A leader's folds and refit get at most this share of the time, unless the refit alone needs more.
# docs/benchmarks.md has the replay's figures for other values.
_MOST_SHARE_TO_CLOSE = 0.5
_DOUBT_OF_A_GUESS = 1.25  # A refit is expected to take this much longer than its pace says.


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
        self._seconds_kept = math.inf  # For closing.
        self._refitted: set[Job] = set()
        self._refit_correction = 1.0

    @property
    def seconds_left(self) -> float:
        return self._end - self._clock()

    @property
    def is_overrun(self) -> bool:
        return self.seconds_left < -self._margin(_GRACE)

    @property
    def is_far_overrun(self) -> bool:
        return self.seconds_left < -self._margin(_LAST_GRACE)

    def share_spent(self) -> float:
        """Of the time for searching, which ends when closing has to start."""
        if not self._seconds_to_search:
            return 0.0
        spent = self._seconds_to_search - self.seconds_left
        kept = min(self._seconds_kept, _MOST_SHARE_TO_CLOSE * self._seconds_to_search)
        return spent / (self._seconds_to_search - kept)

    @property
    def has_time_to_spare(self) -> bool:
        return self.seconds_left > self._margin(_WORTH_GOING_ON)

    def closing(self, search: Search, n_workers: int, *, spare: bool = False) -> Closing:
        left = self.seconds_left - (self._margin(_WORTH_GOING_ON) if spare else 0.0)
        left -= _SECONDS_TO_WRITE + _SECONDS_TO_WRITE_A_FIT * len(search.ladder.results)
        limit, cheapest = left + self._margin(_GRACE) / 2, None
        for entry in search.policy.closing_entries():
            self._seconds_to_search = self._seconds_to_search or max(left, _SECONDS_TO_WRITE)
            cost = self._cost(search, entry, max(1, n_workers), self._seconds_to_search)
            if cost.least < limit:
                self._seconds_kept = cost.kept
                is_timed = self._pace.has_timed(search.refit_job(entry).resource)
                is_due = cost.kept >= left and (is_timed or self._has_searched(left))
                return Closing(entry, is_due, cost.whole > limit)
            cheapest = min(cheapest or (cost.least, entry), (cost.least, entry))
        if cheapest is None:
            return Closing(None, left <= 0)
        least, entry = cheapest
        is_hurried = not search.ladder.is_whole(entry)
        if is_hurried and least > _WORTH_A_TRY * max(left, self._margin(_GRACE)):
            return Closing(None, left <= 0, is_hurried)
        return Closing(entry, self._has_searched(left), is_hurried)

    def record_refit(self, result: Result) -> None:
        if result.seconds and (expected := self._seconds_to_refit(result.job)):
            self._refit_correction *= result.seconds / expected
        self._refitted.add(result.job)

    def _cost(self, search: Search, entry: Entry, n_workers: int, all_seconds: float) -> _Cost:
        whole = self._seconds_to_close(search.ladder, entry, n_workers)
        if search.ladder.incumbent is not None:  # Then no incomplete score can win.
            return _Cost(whole, whole, whole)
        refit = self._seconds_to_refit(search.refit_job(entry))
        kept = max(_DOUBT_OF_A_GUESS * refit, _MOST_SHARE_TO_CLOSE * all_seconds)
        return _Cost(refit, min(kept, whole), whole)

    def _has_searched(self, left: float) -> bool:
        return left <= (1 - _LEAST_SHARE_TO_SEARCH) * (self._seconds_to_search or 0)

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
