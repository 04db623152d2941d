"""The one loop: jobs to workers, results to the journal and then to the engine."""

import time

from halvetune.engine.earlier import Earlier
from halvetune.engine.ladder import Entry
from halvetune.engine.search import Search
from halvetune.fitting.problem import Report
from halvetune.planning.plan import Plan
from halvetune.results.edges import advice_on_edges
from halvetune.results.progress import Progress, leaders, rung_progress
from halvetune.results.summary import Ending
from halvetune.running.coordinator import Coordinator
from halvetune.running.options import Watcher
from halvetune.running.recall import Recalled
from halvetune.running.recorder import Recorder
from halvetune.running.throttle import Throttled
from halvetune.workers.interface import Workers

# Longer wakes the process less often, and notices a signal or the budget's end later.
_POLL_SECONDS = 0.05
_SECONDS_BETWEEN_UPDATES = 0.2  # Often enough to look live; each update draws the table.
_N_LEADERS = 10  # No fewer than the live table shows.


class Loop:
    def __init__(
        self, plan: Plan, recorder: Recorder, earlier: Earlier, recalled: Recalled, started: float
    ) -> None:
        self.coordinator = Coordinator(plan, earlier, recalled.results.values(), started)
        self.tally = self.coordinator.tally
        self.recorder = recorder
        self._plan = plan
        self._started = started - recalled.seconds

    @property
    def search(self) -> Search:
        return self.coordinator.search

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    def run(self, workers: Workers, watcher: Watcher, signals: list[int]) -> None:
        def watch() -> None:
            watcher.update(self._progress(workers))

        coordinator = self.coordinator
        chores = (
            Throttled(self.recorder.secure, _POLL_SECONDS),
            Throttled(lambda: coordinator.mind_budget(workers), _POLL_SECONDS),
            Throttled(watch, _SECONDS_BETWEEN_UPDATES, lambda: self.search.ladder.catch_up()),
        )
        while not signals and (not coordinator.is_over or coordinator.reopen(workers)):
            coordinator.dispatch(workers)
            self.recorder.entries(self.search.ladder)
            for chore in chores:
                chore()
            for report in workers.collect(0 if coordinator.is_over else _POLL_SECONDS):
                self._take_in(report)
        self.recorder.entries(self.search.ladder)
        self.recorder.secure()
        watch()

    def ending(self, *, interrupted: bool) -> Ending:
        coordinator, search = self.coordinator, self.search
        winner = coordinator.winner
        search.keep_earlier_entries()
        refit = coordinator.refits.of_winner(search) if winner else None
        is_whole = not search.has_incomplete_winner
        return Ending(
            winner=winner,
            leader=search.ladder.leader(winner),
            refit=refit.result if refit else None,
            model=refit.model if refit else None,
            interrupted=interrupted and not coordinator.is_over,
            out_of_time=search.cut_short or bool(search.too_slow),
            n_too_slow=coordinator.n_too_slow,
            fatal=coordinator.fatal,
            seconds=self.elapsed,
            at_edges=self._advice_on_edges(winner) if winner and is_whole else (),
        )

    def _advice_on_edges(self, winner: Entry) -> list[str]:
        candidates = self._plan.candidates
        edges = candidates.space.edges(candidates.forms(winner.candidate))
        return advice_on_edges(edges, self.search.ladder, winner, candidates.forms)

    def _take_in(self, report: Report) -> None:
        if not report.result.job.is_refit:
            self.recorder.fit(report.result, self.elapsed)
        if self.coordinator.take_in(report):
            self.recorder.failure(report)

    def _progress(self, workers: Workers) -> Progress:
        coordinator = self.coordinator
        work = coordinator.pace.work_left(self.search.ladder)
        seconds_left = coordinator.budget.seconds_left
        if work is not None and not self._plan.schedule.open_ended:
            seconds_left = min(seconds_left, work / max(1, workers.n_workers))
        return Progress(
            rungs=rung_progress(self.search, self.tally),
            leaders=leaders(self.search, _N_LEADERS, self._plan.candidates.forms),
            failures=self.tally.failures.grouped(),
            n_fits=self.tally.n_fits.total(),
            n_workers=workers.n_workers,
            elapsed=self.elapsed,
            remaining=None if coordinator.is_over else max(0.0, seconds_left),
            is_refitting=coordinator.refits.is_running,
        )
