"""The one loop: jobs to workers, results to the journal and then to the engine."""

import time

from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import REFIT, Result
from halvetune.engine.ladder import Entry
from halvetune.fitting.problem import Report
from halvetune.models.pipelines import last_step
from halvetune.models.registry import adapt
from halvetune.planning.plan import Plan
from halvetune.results.claim import Claim
from halvetune.results.edges import advice_on_edges
from halvetune.results.plain_json import to_json
from halvetune.results.progress import Progress, leaders, rung_progress
from halvetune.results.summary import Ending
from halvetune.results.tally import Tally
from halvetune.running.budget import Budget
from halvetune.running.options import Watcher
from halvetune.running.pace import Pace
from halvetune.running.recall import Recalled
from halvetune.running.recorder import Recorder
from halvetune.running.refits import Refits
from halvetune.running.searching import new_search
from halvetune.running.throttle import Throttled
from halvetune.workers.interface import Workers

# Longer wakes the process less often, and notices a signal or the budget's end later.
_POLL_SECONDS = 0.05
_SECONDS_BETWEEN_UPDATES = 0.2  # Often enough to look live; each update draws the table.
_N_LEADERS = 10  # No fewer than the live table shows.


class Loop:
    def __init__(self, plan: Plan, claim: Claim, earlier: Earlier, started: float) -> None:
        self.search = new_search(plan, earlier)
        self.tally = Tally()
        self.recorder = Recorder(plan, claim.folder.journal)
        self._plan = plan
        self._claim = claim
        self._folder = claim.folder
        self._started = started
        self._earlier_seconds = 0.0
        self._pace = Pace(plan.schedule, self.tally)
        self._budget = Budget(plan, started, self._pace)
        self._refits = Refits(plan)
        self._fatal: str | None = None
        self._lends_threads = adapt(last_step(plan.problem.estimator)).rounds_alike_on_threads

    @property
    def elapsed(self) -> float:
        return self._earlier_seconds + time.monotonic() - self._started

    def replay(self, recalled: Recalled) -> None:
        """Resuming is replaying the journal into a new engine."""
        self._earlier_seconds = recalled.seconds
        self.recorder.renumbered = recalled.renumbered
        for result in recalled.results.values():
            self._count(result)
        self.search.replay(recalled.results.values())

    def reuse_model(self, winner: Entry, model: bytes, test_scores: tuple[float, ...]) -> None:
        """If the earlier winner wins again, it needs no refit."""
        job = self.search.ladder.jobs(*winner, [REFIT])[0]
        self._refits.record(Report(Result(job, test_scores), model=model))
        self._budget.record_refit(Result(job))

    def run(self, workers: Workers, watcher: Watcher, signals: list[int]) -> None:
        def watch() -> None:
            watcher.update(self._progress(workers))

        chores = (
            Throttled(self._claim.require_held, _POLL_SECONDS),
            Throttled(self._folder.journal.sync, _POLL_SECONDS),
            Throttled(lambda: self._mind_budget(workers), _POLL_SECONDS),
            Throttled(watch, _SECONDS_BETWEEN_UPDATES, lambda: self.search.ladder.catch_up()),
        )
        while not signals and (not self._is_over() or self._reopen(workers)):
            self._dispatch(workers)
            self.recorder.entries(self.search.ladder)
            for chore in chores:
                chore()
            for report in workers.collect(_POLL_SECONDS):
                self._take_in(report)
        self.recorder.entries(self.search.ladder)
        self._folder.journal.sync()
        watch()

    def ending(self, *, interrupted: bool) -> Ending:
        winner = None if self._fatal else self.search.winner()
        self.search.keep_earlier_entries()
        refit = self._refits.of_winner(self.search) if winner else None
        return Ending(
            winner=winner,
            leader=self.search.ladder.leader(winner),
            refit=refit.result if refit else None,
            model=refit.model if refit else None,
            interrupted=interrupted and not self._is_over(),
            out_of_time=self.search.cut_short,
            fatal=self._fatal,
            seconds=self.elapsed,
            at_edges=self._advice_on_edges(winner) if winner else (),
        )

    def _advice_on_edges(self, winner: Entry) -> list[str]:
        candidates = self._plan.candidates
        edges = candidates.space.edges(candidates.forms(winner.candidate))
        return advice_on_edges(edges, self.search.ladder, winner, candidates.forms)

    def _count(self, result: Result) -> bool:
        is_fatal = self._plan.settings.error_score == "raise" and not result.job.is_baseline
        if result.error and is_fatal:
            self._fatal = self._fatal or result.error
        return self.tally.add(result)

    def _is_over(self) -> bool:
        # A winner's model is worth waiting for, even past the budget.
        return bool(self._fatal) or (self.search.finished and not self._refits.is_owed(self.search))

    def _mind_budget(self, workers: Workers) -> None:
        search = self.search
        if search.finished or self._plan.settings.time_budget is None:
            return
        if self._budget.is_overrun:
            search.give_up()
        elif not (search.cut_short or search.sure_winner()):
            closing, is_due = self._budget.closing(search, workers.n_workers)
            if is_due:
                search.wind_down(closing)
        if search.cut_short:
            workers.cancel(search.abandon())

    def _reopen(self, workers: Workers) -> bool:
        """Go on searching if winding down took less time than was kept back for it."""
        if self._fatal or not (self.search.cut_short and self._budget.has_time_to_spare):
            return False
        search = new_search(self._plan, self.search.earlier)
        search.replay(self.search.ladder.results.values())
        if self._budget.closing(search, workers.n_workers, spare=True)[1]:
            return False
        self.search = search
        return True

    def _dispatch(self, workers: Workers) -> None:
        if self.search.finished:
            workers.cancel(self.search.abandon())
        idle, taken = workers.idle(), []
        for worker in idle:
            if job := self._refits.take(self.search) or self.search.take(worker):
                taken.append((worker, job))
        # Idle cores go to the last fits and the refit.
        is_last = len(taken) < len(idle) or self.search.finished
        threads = max(1, workers.spare_threads() // len(taken)) if taken and is_last else 1
        for worker, job in taken:
            if job.is_refit:
                order = self._refits.order(self.search, job, threads)
                workers.submit(worker, order, self._refits.timeout(job))
            else:
                order = self._plan.order(job, threads if self._lends_threads else 1)
                workers.submit(worker, order, self._plan.settings.fit_timeout)

    def _take_in(self, report: Report) -> None:
        result, job = report.result, report.result.job
        if job.is_refit:
            is_new_failure = result.error is not None
            self._refits.record(report)
            self._budget.record_refit(result)
        else:
            self.recorder.fit(result, self.elapsed)
            is_new_failure = self._count(result)
            self.search.record(result)
        if is_new_failure:
            where = "the refit" if job.is_refit else f"fold {job.fold} at {job.resource}"
            title = f"candidate {job.candidate} failed on {where}: {to_json(self._plan.forms(job))}"
            self._claim.require_held()
            self._folder.log(f"{title}\n{report.traceback or result.error}\n")

    def _progress(self, workers: Workers) -> Progress:
        work, seconds_left = self._pace.work_left(self.search.ladder), self._budget.seconds_left
        if work is not None and not self._plan.schedule.open_ended:
            seconds_left = min(seconds_left, work / max(1, workers.n_workers))
        return Progress(
            rungs=rung_progress(self.search, self.tally),
            leaders=leaders(self.search, _N_LEADERS, self._plan.candidates.forms),
            failures=self.tally.failures.grouped(),
            n_fits=self.tally.n_fits.total(),
            n_workers=workers.n_workers,
            elapsed=self.elapsed,
            remaining=None if self._is_over() else max(0.0, seconds_left),
            is_refitting=self._refits.is_running,
        )
