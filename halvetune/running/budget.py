"""Decides when a search must wind down to end, refit included, within its time budget."""

import math
import time

from halvetune.engine.search import Search
from halvetune.planning.plan import Plan
from halvetune.running.pace import Pace

_SAFETY = 1.1
_SECONDS_TO_WRITE = 0.1
_SECONDS_TO_WRITE_A_FIT = 3e-5
# The budget may be overrun by a tenth or a second; some of that is needed to stop and write.
_GRACE = (0.08, 0.8)


class Budget:
    def __init__(self, plan: Plan, started: float, pace: Pace) -> None:
        seconds = plan.spec.time_budget or math.inf
        self._plan = plan
        self._pace = pace
        self._end = started + seconds
        self._grace = max(_GRACE[0] * seconds, _GRACE[1])

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    @property
    def is_overrun(self) -> bool:
        return self.seconds_left < -self._grace

    def is_time_to_close(self, search: Search, n_workers: int) -> bool:
        if self._end == math.inf:
            return False
        writing = _SECONDS_TO_WRITE + _SECONDS_TO_WRITE_A_FIT * len(search.ladder.results)
        return self.seconds_left < _SAFETY * self._seconds_to_close(search, n_workers) + writing

    def _seconds_to_close(self, search: Search, n_workers: int) -> float:
        entry = search.policy.closing_entry()
        if entry is None:
            return 0.0
        ladder, problem, spec = search.ladder, self._plan.problem, self._plan.spec
        jobs = ladder.jobs(*entry, ladder.all_folds)
        one_fit = self._pace.seconds(jobs[0].candidate, jobs[0].resource)
        n_missing = sum(job not in ladder.results for job in jobs)
        folds = one_fit * math.ceil(n_missing / max(1, n_workers))
        if not spec.refit:
            return folds
        refit = one_fit * problem.refit_scale(jobs[0].resource)
        if spec.early_stopping:  # The refit waits for the rounds that the folds find.
            return folds + refit
        return max(refit, folds, (refit + one_fit * (n_missing + 1)) / max(1, n_workers))
