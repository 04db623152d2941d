"""halvetune's own engine and budget, with workers that answer from a recording."""

from dataclasses import replace
from typing import NamedTuple

from benchmarks.tasks import N_CORES
from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import Result
from halvetune.fitting.problem import Report
from halvetune.running.coordinator import Coordinator

N_PLANNED = 90
# A replay's second is an average full-size fit, so the margins of a budget weigh as on a table
# whose fits take a second.
_POLL = 0.05


class Outcome(NamedTuple):
    winner: int | None  # Its place in the pool.
    time: float  # On all cores, in average full-size fits.
    has_all_folds: bool = True


class RecordedWorkers:
    n_workers = N_CORES

    def __init__(self, draw):
        self.now, self._draw, self._tasks = 0.0, draw, {}

    def idle(self):
        return [each for each in range(self.n_workers) if each not in self._tasks]

    def spare_threads(self):
        return 1

    def submit(self, worker, order, timeout):
        job = order.job
        if job.is_refit:
            result = Result(job, fit_seconds=self._draw.refit_time(job.candidate))
        else:
            result = self._draw.result(job)
        self._tasks[worker] = self.now, result

    def running(self):
        return {result.job: self.now - start for start, result in self._tasks.values()}

    def collect(self, wait):
        ends = {worker: start + result.seconds for worker, (start, result) in self._tasks.items()}
        self.now = min([self.now + wait, *ends.values()])
        return [Report(self._tasks.pop(each)[1]) for each, end in ends.items() if end <= self.now]

    def cancel(self, jobs):
        self._tasks = {w: task for w, task in self._tasks.items() if task[1].job not in jobs}


def search(draw, budget=None, **settings):
    """Without a budget it tries the draw's first 90, and with one it may go on to the rest."""
    plan, workers = _plan(draw, budget, settings), RecordedWorkers(draw)
    coordinator = Coordinator(plan, Earlier(), (), 0.0, lambda: workers.now)
    while not coordinator.is_over or coordinator.reopen(workers):
        coordinator.dispatch(workers)
        coordinator.mind_budget(workers)
        wait = 0 if coordinator.is_over else _POLL if budget else float("inf")
        for report in workers.collect(wait):
            coordinator.take_in(report)
    winner = coordinator.winner and draw.places[coordinator.winner.candidate]
    return Outcome(winner, workers.now, not coordinator.search.has_incomplete_winner)


def _plan(draw, budget, settings):
    plan, places = draw.recording.plan, draw.places if budget else draw.places[:N_PLANNED]
    settings = plan.settings.model_copy(update={"time_budget": budget, **settings})
    method = replace(plan.method, settings=settings, is_grid=len(places) <= N_PLANNED)
    pool, n_planned = plan.candidates, min(N_PLANNED, len(places))
    return replace(
        plan,
        settings=settings,
        method=method,
        candidates=replace(pool, homes=pool.homes[places], picks=pool.picks[places]),
        schedule=method.schedule(n_planned),
        n_planned=n_planned,
    )
