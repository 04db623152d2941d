"""Gives workers a search's fits and its refit, within the time budget. It writes no file."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace

from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import REFIT, Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.search import Search
from halvetune.fitting.parcel import Parcel
from halvetune.fitting.problem import Report
from halvetune.models.pipelines import last_step
from halvetune.models.registry import adapt
from halvetune.planning.plan import Plan
from halvetune.results.tally import Tally
from halvetune.running.budget import Budget
from halvetune.running.choosing import chosen_winner
from halvetune.running.pace import Pace
from halvetune.running.patience import Patience
from halvetune.running.refits import Refits
from halvetune.running.searching import new_search
from halvetune.workers.interface import Workers


class Coordinator:
    def __init__(
        self,
        plan: Plan,
        earlier: Earlier,
        results: Collection[Result],
        started: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Resuming is replaying the `results` of earlier commands into a new engine."""
        self.tally = Tally()
        self.pace = Pace(plan.schedule, self.tally)
        self.budget = Budget(plan, started, self.pace, clock)
        self.refits = Refits(plan)
        self.fatal: str | None = None
        self.failure: Report | None = None  # The one that ended the search, or else the first.
        self._plan = plan
        self._patience = Patience(
            plan.settings.time_budget, self.pace, has_tried=earlier.had_budget
        )
        self._stopped: set[Job] = set()  # For being too slow.
        self._is_hurried = self._has_given_up_the_refit = False
        self._lends_threads = adapt(last_step(plan.problem.estimator)).rounds_alike_on_threads
        for result in results:
            self._count(result)
        self.search = self._new_search(earlier, results, {})

    @property
    def winner(self) -> Entry | None:
        return None if self.fatal or self._has_given_up_the_refit else self.search.winner()

    @property
    def n_too_slow(self) -> int:
        """The fits that were stopped, and have not been made since."""
        return len(self._stopped - self.search.ladder.results.keys())

    @property
    def is_over(self) -> bool:
        # A winner's model is worth waiting for, even past the budget.
        has_ended = self.search.finished and not self.refits.is_owed(self.search)
        return has_ended or bool(self.fatal) or self._has_given_up_the_refit

    def reuse_model(
        self,
        winner: Entry,
        model: bytes,
        test_scores: tuple[float, ...],
        hurried_rounds: int | None,
    ) -> None:
        """If the earlier winner wins again, it needs no refit, unless that was a hurried one."""
        job = self.search.refit_job(winner)
        result = Result(job, test_scores, rounds=hurried_rounds)
        report = Report(result, model=Parcel(pickled=model))
        if hurried_rounds:
            self.refits.stopgap = report
        else:
            self.refits.record(report)
        self.budget.record_refit(Result(job))

    def dispatch(self, workers: Workers) -> None:
        if self.search.finished:
            workers.cancel([*self.search.abandon(), *self.refits.abandon(self.search)])
        idle, taken = workers.idle(), []
        for worker in idle:
            # Asking the search for a job may be what shows who has won.
            if job := self._take_refit() or self.search.take(worker) or self._take_refit():
                taken.append((worker, job))
        # Idle cores go to the last fits and the refit.
        is_last = len(taken) < len(idle) or self.search.finished
        threads = max(1, workers.spare_threads() // len(taken)) if taken and is_last else 1
        for worker, job in taken:
            if job.is_refit:
                order = self.refits.order(self.search, job, threads)
                workers.submit(worker, order, self.refits.timeout(job))
            else:
                order = self._plan.order(job, threads if self._lends_threads else 1)
                workers.submit(worker, order, self._plan.settings.fit_timeout)

    def take_in(self, report: Report) -> bool:
        """True if it failed in a way that none has before."""
        result = report.result
        if result.error and not (self.fatal or result.job.is_baseline or self.failure):
            self.failure = report
        if result.job.is_refit:
            self.refits.record(report)
            self.budget.record_refit(result)
            return result.error is not None
        is_new_failure = self._count(result)
        self._patience.record(result)
        self.search.record(result)
        return is_new_failure

    def mind_budget(self, workers: Workers) -> None:
        search, budget = self.search, self.budget
        if self._plan.settings.time_budget is None:
            return
        if search.finished:
            # Nothing bounds the refit of one that may never have been fitted at full size.
            is_late = search.has_incomplete_winner and budget.is_far_overrun
            self._has_given_up_the_refit = is_late and self.refits.is_owed(search)
            return
        is_late = budget.is_overrun or (budget.seconds_left < 0 and search.n_queued > 0)
        if is_late or search.has_lost_its_closing:
            search.give_up()
        elif not search.cut_short:
            self._set_slow_fits_aside(workers)
            closing = budget.closing(search, workers.n_workers)
            # A sure winner's folds end the search anyway, and then it is complete.
            is_ending = search.finished or (search.sure_winner() and not closing.is_hurried)
            self._is_hurried = closing.is_hurried
            if closing.is_due and not is_ending:
                search.wind_down(closing.entry)
        if search.cut_short:
            workers.cancel(search.abandon())

    def reopen(self, workers: Workers) -> bool:
        """Go on if there is time: winding down was quick, or slow fits have been set aside."""
        ended = self.search
        has_more = (ended.cut_short or ended.too_slow) and not self.refits.was_hurried
        # Another leader may still be refitted in place of one that has failed.
        needs_a_winner = ended.cut_short and ended.winner() is None and self.budget.seconds_left > 0
        if self.fatal or not (needs_a_winner or (has_more and self.budget.has_time_to_spare)):
            return False
        earlier, too_slow = ended.earlier, ended.too_slow
        if not ended.cut_short:
            self._patience.lengthen()
            earlier, too_slow = self._as_earlier(ended), {}
        search = self._new_search(earlier, ended.ladder.results.values(), too_slow)
        closing = self.budget.closing(search, workers.n_workers, spare=not needs_a_winner)
        if closing.is_due and not (needs_a_winner and closing.entry):
            return False
        self._is_hurried = closing.is_hurried
        if closing.is_due:
            search.wind_down(closing.entry)
        self.search = search
        return True

    def _take_refit(self) -> Job | None:
        return self.refits.take(self.search, self.search.cut_short and self._is_hurried)

    def _new_search(
        self, earlier: Earlier, results: Collection[Result], too_slow: dict[int, int]
    ) -> Search:
        tried = {result.job.candidate for result in results}
        search = new_search(self._plan, earlier, tried, too_slow, self.budget.share_spent)
        search.choose = self._choose if self._plan.choose_winner else None
        search.replay(results)
        return search

    def _choose(self, ladder: Ladder, rung: int) -> Entry | None:
        try:
            return chosen_winner(self._plan, ladder, rung)
        except Exception as error:  # The user's function must not cost them the results.
            self.fatal = f"refit could not pick a winner: {error}"
            result = Result(Job(0, 0, REFIT), error=self.fatal)
            self.failure = Report(result, exception=Parcel(error))
            return None

    def _set_slow_fits_aside(self, workers: Workers) -> None:
        search, protected = self.search, self._plan.protected
        spared = None if protected is None else search.ladder.first_twin(protected)
        for job, seconds in workers.running().items():
            is_at_risk = job in search.in_flight and job.candidate != spared
            if is_at_risk and self._patience.has_run_out(job, seconds):
                self._stopped.add(job)
                workers.cancel(stopped := search.set_aside(job))
                self._patience.note_stopped(len(stopped) / max(1, workers.n_workers))

    def _count(self, result: Result) -> bool:
        is_fatal = self._plan.settings.error_score == "raise" and not result.job.is_baseline
        if result.error and is_fatal:
            self.fatal = self.fatal or f"a fit failed, and error_score is raise: {result.error}"
        return self.tally.add(result)

    @staticmethod
    def _as_earlier(ended: Search) -> Earlier:
        """So that its winner stands if the time ends before the slow fits do."""
        winner = ended.winner() or ended.earlier.winner
        return replace(ended.earlier, entries=ended.ladder.begun_folds(), winner=winner)
