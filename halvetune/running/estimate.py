"""`plan --estimate`: a run's wall time, from a few fits on its own kind of workers."""

import math
import time
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from halvetune.engine.jobs import Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.planning.plan import Plan
from halvetune.results.folder import LOG
from halvetune.results.tally import Tally
from halvetune.running.options import RunOptions
from halvetune.running.pace import Pace
from halvetune.workers.interface import Workers
from halvetune.workers.local import LocalWorkers, usable_cpus, workers_for
from halvetune.workers.scratch import scratch_folder

SECONDS_TO_TIME = 2.7  # With stopping the workers, 3.
_SECONDS_TO_START = 30  # Workers may have slow imports, but the command must not hang.
_POLL_SECONDS = 0.02  # Short, since overshooting comes out of the time for timing.
# Candidates. More represent the space better, and leave less time for the larger rungs.
_N_TIMED = 12
_MOST_WORKERS = 4  # More would time more fits, and take longer to start.
# A worker's first fit is timed again if it was this quick: a longer one is too dear to repeat.
_QUICK_SECONDS = 0.15
_SECONDS_AROUND_A_FIT = 0.001  # An allowance for sending and journalling it.
_SECONDS_TO_WRITE = 0.15  # An allowance for the outputs.


def estimate_time(plan: Plan, options: RunOptions) -> dict[str, Any]:
    """The keys that `--estimate` adds to a plan."""
    budget, schedule = plan.settings.time_budget or math.inf, plan.schedule
    n_jobs = min(workers_for(options.jobs), usable_cpus())
    if schedule.open_ended and len(plan.candidates) > schedule.rungs[0].n_candidates:
        return _keys(budget, n_jobs, "budget")
    with (
        TemporaryDirectory(dir=scratch_folder()) as folder,
        closing(LocalWorkers(plan.problem, min(n_jobs, _MOST_WORKERS), Path(folder, LOG))) as pool,
    ):
        patience = time.monotonic() + _SECONDS_TO_START
        while not pool.idle() and time.monotonic() < patience:
            pool.collect(_POLL_SECONDS)
        start_up, trial = time.monotonic() - options.started, _Trial(plan)
        trial.run(pool)
    if not trial.tally.totals:
        errors = trial.tally.failures.grouped(1)
        cause = errors[0]["message"] if errors else "no worker started"
        return _keys(None, n_jobs, "failures") | {"estimate_error": cause}
    seconds = (
        start_up + search_seconds(plan, trial.tally, trial.best_first(), n_jobs) + _SECONDS_TO_WRITE
    )
    if seconds >= budget:
        return _keys(budget, n_jobs, "budget")
    return _keys(seconds, n_jobs, "fits" if trial.has_finished_a_fit else "unfinished fits")


def _keys(seconds: float | None, n_jobs: int, basis: str) -> dict[str, Any]:
    rounded = seconds and round(seconds, 2)
    return {"estimated_seconds": rounded, "estimated_jobs": n_jobs, "estimated_from": basis}


class _Trial:
    """A search in miniature, since the best candidates are often the dearest.

    Each resource gets an equal share of the time that is left, and takes the best so far first.
    """

    def __init__(self, plan: Plan) -> None:
        self.tally = Tally()
        self.has_finished_a_fit = False
        self._plan = plan
        self._ladder = Ladder(plan.schedule, {})
        n_candidates = len(plan.candidates)
        self._sample = Random(0).sample(range(n_candidates), min(_N_TIMED, n_candidates))
        self._running: dict[Job, tuple[int, float]] = {}  # The worker, and since when.
        self._warm: set[int] = set()

    def run(self, workers: Workers) -> None:
        end = time.monotonic() + SECONDS_TO_TIME
        resources = sorted({rung.n_resources for rung in self._plan.schedule.rungs})
        for place, resource in enumerate(resources):
            share = (end - time.monotonic()) / (len(resources) - place)
            self._time_at(resource, workers, time.monotonic() + share, end)
        while self._running and time.monotonic() < end:
            self._collect(workers)
        self._count_unfinished()

    def best_first(self) -> list[int]:
        """The candidates that have been timed."""
        return list(self._furthest_timed())

    def _furthest_timed(self) -> dict[int, Entry]:
        furthest: dict[int, Entry] = {}
        for entry in self._ladder.ranking():
            if self._ladder.is_promising(*entry):
                furthest.setdefault(entry.candidate, entry)
        return furthest

    def _record(self, result: Result) -> None:
        candidate, resource, fold = result.job
        resources = [rung.n_resources for rung in self._plan.schedule.rungs]
        self._ladder.enter([candidate], resources.index(resource), [fold])
        self._ladder.record(result)
        self.tally.add(result)

    def _time_at(self, resource: int, workers: Workers, share_end: float, end: float) -> None:
        candidates = dict.fromkeys(self.best_first() + self._sample)
        waiting = [Job(candidate, resource, 0) for candidate in candidates]
        while waiting or (self._running and not self.has_finished_a_fit):
            # Other times are extrapolated from the first, so that may take all the time left.
            is_owed_time = self._running and not self.has_finished_a_fit
            if time.monotonic() >= (end if is_owed_time else share_end):
                return
            for worker in workers.idle()[: len(waiting)]:
                self._submit(workers, worker, waiting.pop(0))
            self._collect(workers)

    def _submit(self, workers: Workers, worker: int, job: Job) -> None:
        self._running[job] = worker, time.monotonic()
        workers.submit(worker, self._plan.order(job), timeout=None)

    def _collect(self, workers: Workers) -> None:
        for report in workers.collect(_POLL_SECONDS):
            result = report.result
            worker, _ = self._running.pop(result.job)
            # A worker's first fit pays for imports and cold caches, which the others do not.
            is_cold = worker not in self._warm and not self._plan.problem.growth
            self._warm.add(worker)
            if is_cold and result.seconds < _QUICK_SECONDS:
                self._submit(workers, worker, result.job)
            else:
                self._record(result)
                self.has_finished_a_fit |= not result.error

    def _count_unfinished(self) -> None:
        """A fit that is still running takes at least as long as it has run."""
        pace = Pace(self._plan.schedule, self.tally)
        timed = (self._ladder.finished(*entry)[0] for entry in self._furthest_timed().values())
        shortest = min((result.seconds for result in timed), default=0.0)
        for job, (_, since) in self._running.items():
            seconds = time.monotonic() - since
            if seconds > max(shortest, pace.seconds(job.candidate, job.resource)):
                self._record(Result(job, scores=(-math.inf,), fit_seconds=seconds))


def search_seconds(plan: Plan, tally: Tally, timed: list[int], n_jobs: int) -> float:
    """`timed` are the candidates that `tally` has times of, best first."""
    schedule, settings, rungs = plan.schedule, plan.settings, plan.schedule.rungs
    pace = Pace(schedule, tally)

    def one_fit(n_candidates: int, resource: int) -> float:
        n_best = max(3, math.ceil(len(timed) * n_candidates / rungs[0].n_candidates))
        # A candidate that failed on few rows has no time there.
        known = [each for c in timed[:n_best] if (each := pace.seconds(c, resource))]
        return min(fmean(known or [0]), settings.fit_timeout or math.inf) + _SECONDS_AROUND_A_FIT

    fit_seconds = [one_fit(rung.n_candidates, rung.n_resources) for rung in rungs]
    n_fits = list(schedule.new_fits)
    n_fits[0] += plan.method.n_probed(schedule) * (schedule.n_folds - rungs[0].n_folds)
    if settings.baseline:
        n_fits[-1] += schedule.n_folds
    rounds = (math.ceil(n / n_jobs) for n in n_fits)
    search = sum(n * seconds for n, seconds in zip(rounds, fit_seconds, strict=True))
    refit = fit_seconds[-1] * plan.problem.refit_scale(rungs[-1].n_resources)
    return search + refit if settings.refit else search
