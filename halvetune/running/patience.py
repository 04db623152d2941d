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
# Until a fit has finished, all may be equally slow. Then a worker is stopped only so often.
_BLIND_STOPS = 3


class Patience:
    def __init__(self, budget_seconds: float | None, pace: Pace, *, has_tried: bool) -> None:
        """`has_tried`: an earlier command had a budget, and so has made the blind stops."""
        self._pace = pace
        self._least = max(_LEAST_SECONDS, _SHARE_OF_BUDGET * (budget_seconds or 0))
        self._first_seconds: float | None = None
        self._blind_stops_left = 0.0 if has_tried else _BLIND_STOPS
        self._factor = 1

    def record(self, result: Result) -> None:
        if self._first_seconds is None and not result.job.is_baseline:
            self._first_seconds = result.seconds

    def has_run_out(self, job: Job, seconds: float) -> bool:
        if seconds < self._least:
            return False
        usual = max(self._pace.seconds(*job[:2]), self._pace.usual_seconds(job.resource))
        if not usual and self._blind_stops_left <= 0:
            return False
        first = _TIMES_THE_FIRST * (self._first_seconds or 0)
        return seconds > self._factor * max(self._least, first, _TIMES_THE_USUAL * usual)

    def note_stopped(self, share_of_workers: float) -> None:
        self._blind_stops_left -= share_of_workers

    def lengthen(self) -> None:
        self._factor *= _LONGER_ON_A_RETRY
