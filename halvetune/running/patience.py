"""How long a fit may run under a time budget, so that slow candidates do not starve the rest."""

from halvetune.engine.jobs import Job, Result
from halvetune.running.pace import Pace

# A fit is stopped only when it has passed all three. A candidate that is merely dear is not, since
# it is often the best. In a space of which a tenth hangs, some 200 others fit in on each worker.
_TIMES_THE_USUAL = 10
_SHARE_OF_BUDGET = 0.05
_LEAST_SECONDS = 0.3  # Less could be a busy machine's pause.
_TIMES_THE_FIRST = 2  # A new worker's first fit may have to import or compile something.
_LONGER_ON_A_RETRY = 4


class Patience:
    def __init__(self, budget_seconds: float | None, pace: Pace) -> None:
        self._pace = pace
        self._least = max(_LEAST_SECONDS, _SHARE_OF_BUDGET * (budget_seconds or 0))
        self._first_seconds: float | None = None
        self._doublings = 0.0
        self._factor = 1

    def record(self, result: Result) -> None:
        if self._first_seconds is None and not result.job.is_baseline:
            self._first_seconds = result.seconds

    def has_run_out(self, job: Job, seconds: float) -> bool:
        if seconds < self._least:
            return False
        usual = max(self._pace.seconds(*job[:2]), self._pace.usual_seconds(job.resource))
        # While nothing has finished, all may be slow, so each worker's next fit gets twice as long.
        least = self._least if usual else self._least * 2**self._doublings
        first = _TIMES_THE_FIRST * (self._first_seconds or 0)
        return seconds > self._factor * max(least, first, _TIMES_THE_USUAL * usual)

    def note_stopped(self, n_workers: int) -> None:
        self._doublings += 1 / max(1, n_workers)

    def lengthen(self) -> None:
        self._factor *= _LONGER_ON_A_RETRY
