"""How long fits will take, judged by those that have finished."""

from itertools import islice, pairwise
from statistics import fmean, median

from halvetune.engine.ladder import Ladder
from halvetune.engine.schedule import Schedule
from halvetune.results.tally import Tally

# Until a step up has been timed: kernel methods grow faster than their rows, and a thinned
# ensemble gains trees as well.
_GROWTH_EXPONENT = 1.1
_SAMPLE = 50  # Candidates to average over. More steady the estimate, and slow each update.


class Pace:
    def __init__(self, schedule: Schedule, tally: Tally) -> None:
        self._schedule = schedule
        self._tally = tally
        self._resources = sorted({rung.n_resources for rung in schedule.rungs})

    def seconds(self, candidate: int, resource: int) -> float:
        """For one fit of this candidate; 0 if none of its fits has finished."""
        seconds = 0.0
        for lower, current in pairwise(
            [0, *self._resources[: self._resources.index(resource) + 1]]
        ):
            if totals := self._tally.totals.get(current, {}).get(candidate):
                seconds = totals.mean_seconds
            elif seconds:
                seconds *= self._growth(lower, current)
        return seconds

    def has_timed(self, resource: int) -> bool:
        return bool(self._tally.totals.get(resource))

    def usual_seconds(self, resource: int) -> float:
        """For one fit of any candidate, on the highest rung up to this that has a finished one."""
        timed = (self._tally.totals.get(each) for each in self._resources[::-1] if each <= resource)
        sample = islice(next(filter(None, timed), {}), _SAMPLE)
        return median([self.seconds(candidate, resource) for candidate in sample] or [0])

    def work_left(self, ladder: Ladder) -> float | None:
        """Seconds on one worker for the rest of the schedule; None while nobody leads."""
        best = [entry.candidate for entry in ladder.leaders(_SAMPLE)]
        if not best:
            return None
        done, seconds = self._tally.n_fits.copy(), 0.0
        for rung, n_fits in zip(self._schedule.rungs, self._schedule.new_fits, strict=True):
            n_left = max(0, n_fits - done[rung.n_resources])
            done[rung.n_resources] -= n_fits - n_left
            likely = best[: rung.n_candidates]
            seconds += n_left * fmean(self.seconds(each, rung.n_resources) for each in likely)
        return seconds

    def _growth(self, lower: int, higher: int) -> float:
        below, above = (self._tally.totals.get(each, {}) for each in (lower, higher))
        both = [candidate for candidate, _ in zip(above, range(_SAMPLE), strict=False)]
        both = [candidate for candidate in both if candidate in below]
        if not both:
            return float((higher / lower) ** _GROWTH_EXPONENT)
        before, after = (sum(side[each].mean_seconds for each in both) for side in (below, above))
        return after / before
