"""Decides when a search must wind down to end, refit included, within its time budget."""

import math
import time

from halvetune.engine.jobs import REFIT, Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.search import Search
from halvetune.planning.plan import Plan
from halvetune.running.pace import Pace

_SECONDS_TO_WRITE = 0.1
_SECONDS_TO_WRITE_A_FIT = 3e-5
# A run may end a tenth or a second late. Each pair is a share of the budget and its least seconds.
_GRACE = (0.07, 0.55)
_WORTH_GOING_ON = (0.08, 0.3)
# Estimates from small fits are rough, so one that says "too late already" is not believed at once.
_SHARE_BEFORE_DESPAIR = 0.3


class Budget:
    def __init__(self, plan: Plan, started: float, pace: Pace) -> None:
        self._plan = plan
        self._pace = pace
        self._seconds = plan.settings.time_budget or math.inf
        self._end = started + self._seconds
        self._seconds_to_search: float | None = None  # From the first result on.
        self._refitted: set[Job] = set()
        self._refit_correction = 1.0

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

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
        left = self.seconds_left - spare * self._margin(_WORTH_GOING_ON)
        left -= _SECONDS_TO_WRITE + _SECONDS_TO_WRITE_A_FIT * len(search.ladder.results)
        costs = {}
        for entry in search.policy.closing_entries():
            costs[entry] = self._seconds_to_close(search.ladder, entry, max(1, n_workers))
            if costs[entry] < left + self._margin(_GRACE) / 2:
                return entry, costs[entry] >= left
        if not costs:
            return None, left <= 0
        self._seconds_to_search = self._seconds_to_search or left
        is_late = left <= (1 - _SHARE_BEFORE_DESPAIR) * self._seconds_to_search or left <= 0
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
        if (
            n_missing and ladder.incumbent is not None
        ):  # It may lose, and then the other is refitted.
            folds += self._seconds_to_refit(ladder.jobs(ladder.incumbent, ladder.top, [REFIT])[0])
        if (
            self._plan.settings.early_stopping
        ):  # The refit waits for the rounds that the folds find.
            return folds + refit
        return max(refit, folds, (refit + one_fit * (n_missing + 1)) / n_workers)

    def _seconds_to_refit(self, job: Job) -> float:
        if job in self._refitted or not self._plan.settings.refit:
            return 0.0
        scale = self._plan.problem.refit_scale(job.resource) * self._refit_correction
        return self._pace.seconds(job.candidate, job.resource) * scale

    def _margin(self, margin: tuple[float, float]) -> float:
        return max(margin[0] * self._seconds, margin[1])
