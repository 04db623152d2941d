"""Runs a method's tasks: takes results, and hands out the jobs that they wait for."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from halvetune.engine.backlog import Backlog, Placement
from halvetune.engine.earlier import Earlier
from halvetune.engine.fail_fast import FailFast
from halvetune.engine.jobs import REFIT, UNTUNED, Job, Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.policy import Field, Policy, Task, task_of
from halvetune.engine.schedule import Schedule


@dataclass
class _Waiting:
    task: Task
    n_missing: int


class Search:
    def __init__(
        self,
        schedule: Schedule,
        policy: Callable[[Ladder, Field], Policy],
        field: Field,
        twins: Mapping[int, int] | None = None,
        placement: Placement | None = None,
        earlier: Earlier | None = None,
        too_slow: Mapping[int, int] | None = None,
    ) -> None:
        self.ladder = Ladder(schedule, twins or {})
        self.policy = policy(self.ladder, field)
        self.in_flight: set[Job] = set()
        self.cut_short = False
        self.may_guess = True  # Whether idle workers get jobs that may never be asked for.
        # Picks among those on the winning rung, in place of their scores.
        self.choose: Callable[[Ladder, int], Entry | None] | None = None
        self.earlier = earlier or Earlier()
        # The candidates that are set aside, each from some resource up.
        self.too_slow = dict(too_slow or {})
        self._placement = placement or Placement()
        self._backlog = Backlog(self._placement)
        self._waiting: dict[Job, list[_Waiting]] = defaultdict(list)
        self._fail_fast = FailFast(self.ladder, field)
        self._concluding = False
        self._closing: Entry | None = None
        if winner := self.earlier.winner:  # So that it gives way only to a better one.
            rung = self.policy.winning_rung(winner.rung)
            jobs = self.ladder.jobs(winner.candidate, rung, self.ladder.all_folds)
            self.policy.new_tasks.appendleft(task_of(jobs))
        self._run_new_tasks()
        self._advance()
        # The untuned model may be slow, so under a budget it waits for one to compare it with.
        self._deferred = [each for each in field.baselines if each == UNTUNED and schedule.anytime]
        self._score_baselines(each for each in field.baselines if each not in self._deferred)

    @property
    def finished(self) -> bool:
        return self._fail_fast.confirmed or (self._concluding and not self._waiting)

    @property
    def n_queued(self) -> int:
        return len(self._backlog)

    def winner(self) -> Entry | None:
        """The best entry with a score on all folds, or else the one that was refitted instead.

        None until the search has finished.
        """
        return self._winner if self.finished else None

    @cached_property
    def _winner(self) -> Entry | None:
        self.keep_earlier_entries()
        if best := self._whole_winner:
            return self.choose(self.ladder, best.rung) if self.choose else best
        if not (self._closing and self._is_sound(self._closing)):
            return None
        if not self.ladder.highest_begun(self._closing):  # It has only helped to check the folds.
            self.ladder.enter_leftovers()
        return self.ladder.highest_begun(self._closing)

    @cached_property
    def _whole_winner(self) -> Entry | None:
        # Whoever fails on this rung is no winner for having done well on a lower one.
        rungs = {self._closing.rung if self._closing else self.ladder.top}
        if self.cut_short and self.earlier.winner:
            rungs.add(self.policy.winning_rung(self.earlier.winner.rung))
        entries = (
            Entry(candidate, rung)
            for rung in sorted(rungs, reverse=True)
            for candidate in self.ladder.ranked(rung)
        )
        return next(filter(self.ladder.is_whole, entries), None)

    @property
    def has_incomplete_winner(self) -> bool:
        return self.winner() is not None and self._whole_winner is None

    @property
    def has_lost_its_closing(self) -> bool:
        """Whether the entry that it wound down for has failed a fold."""
        return self._closing is not None and not self._is_sound(self._closing)

    def refit_job(self, winner: Entry) -> Job:
        rung = self.policy.winning_rung(winner.rung)
        return self.ladder.jobs(winner.candidate, rung, [REFIT])[0]

    def keep_earlier_entries(self) -> None:
        """Call it only after the last decision: a policy would take them for entries it made."""
        self.earlier.enter_again(self.ladder)

    def end_as_earlier(self) -> None:
        """Finish with the earlier entries alone, to make a complete run's outputs again."""
        self.wind_down(None)
        self.cut_short, self.earlier = False, Earlier(self.earlier.entries)
        self.ladder.clear_entries()

    def take(self, worker: int) -> Job | None:
        """The next job for an idle worker."""
        if self.finished:
            return None
        job = self._first_new(self._fail_fast.scouts) or self._backlog.take(worker)
        while job is None and not self._concluding and self.policy.start_more():
            self._run_new_tasks()
            job = self._backlog.take(worker)
        job = job or self._backlog.steal()
        if job is None and self.may_guess and not self.cut_short:
            job = self._first_new(self.policy.likely_jobs())
        if job is None:
            self._advance()
            return self.take(worker) if self._backlog else None
        self._backlog.discard(job)
        self.in_flight.add(job)
        return job

    def record(self, result: Result) -> None:
        self._settle(result)
        self._advance()

    def replay(self, results: Iterable[Result]) -> None:
        """Take in an earlier run's results, in the order in which they came."""
        for result in results:
            self.policy.recall(result.job)
            self._run_new_tasks()
            self._settle(result)
        self.policy.after_recall()
        self._run_new_tasks()
        self._advance()

    def wind_down(self, closing: Entry | None) -> None:
        """Drop all work but that which gives `closing` a score on all folds."""
        self._closing = closing
        self.cut_short = self._concluding = True
        self._waiting.clear()
        self._backlog = Backlog(self._placement)
        self.policy.new_tasks.clear()
        if closing:
            candidate, rung = closing
            self.too_slow.pop(self.ladder.top_jobs(candidate)[0].candidate, None)
            self._need(self.ladder.enter([candidate], rung, self.ladder.all_folds))
            if rung == self.ladder.top:
                self.ladder.enter_incumbent()

    def give_up(self) -> None:
        """End now, with the best that needs no further fit, or else the one being refitted."""
        whole = next(filter(self.ladder.is_whole, self.policy.closing_entries()), None)
        closing = whole or self.sure_winner()
        self.wind_down(whole)
        self._closing = closing

    def set_aside(self, job: Job) -> list[Job]:
        """Go on without its candidate, at its resource or more. Gives the jobs to stop."""
        self.too_slow[job.candidate] = min(
            job.resource, self.too_slow.get(job.candidate, job.resource)
        )
        stopped = [each for each in self.in_flight if self._is_set_aside(each)]
        for rung in range(len(self.ladder.entries)):
            jobs = self.ladder.jobs(job.candidate, rung, self.ladder.all_folds)
            for each in filter(self._is_set_aside, jobs):
                self._release(each)
        self._run_new_tasks()
        self._advance()
        return stopped

    def abandon(self) -> list[Job]:
        """The jobs in flight that nothing waits for, which the caller should stop."""
        unneeded = [job for job in self.in_flight if self.finished or job not in self._waiting]
        self.in_flight.difference_update(unneeded)
        return unneeded

    def sure_winner(self) -> Entry | None:
        if self.finished:
            return self.winner()
        entry = self._closing or (None if self.choose else self.policy.sure_winner())
        return entry if entry and self._is_sound(entry) else None

    def _is_sound(self, entry: Entry) -> bool:
        return not any(math.isnan(result.score) for result in self.ladder.finished(*entry))

    def _score_baselines(self, baselines: Iterable[int]) -> None:
        self._need([job for each in baselines for job in self.ladder.top_jobs(each)])

    def _need(self, jobs: list[Job]) -> None:
        self.policy.new_tasks.append(task_of(jobs))
        self._run_new_tasks()

    def _settle(self, result: Result) -> None:
        self.ladder.record(result)
        self._fail_fast.record(result)
        self._release(result.job)
        if self._deferred and self.ladder.incumbent is not None and not self.cut_short:
            self._score_baselines([self._deferred.pop()])
        self._run_new_tasks()

    def _release(self, job: Job) -> None:
        self.in_flight.discard(job)
        self._backlog.discard(job)
        for waiting in self._waiting.pop(job, ()):
            waiting.n_missing -= 1
            if not waiting.n_missing:
                self.policy.new_tasks.append(waiting.task)

    def _advance(self) -> None:
        """Conclude once the method has nothing running and nothing more to start."""
        if not self._waiting and not self._concluding and self.policy.is_spent():
            self._concluding = True
            self.policy.new_tasks.append(self.policy.conclude())
            self._run_new_tasks()

    def _run_new_tasks(self) -> None:
        while self.policy.new_tasks:
            task = self.policy.new_tasks.popleft()
            for jobs in task:
                missing = list(filter(self._is_missing, dict.fromkeys(jobs)))
                if missing:
                    self._wait(_Waiting(task, len(missing)), missing)
                    break

    def _wait(self, waiting: _Waiting, jobs: list[Job]) -> None:
        self._backlog.add(j for j in jobs if j not in self._waiting and j not in self.in_flight)
        for job in jobs:
            self._waiting[job].append(waiting)

    def _first_new(self, jobs: list[Job]) -> Job | None:
        new = (job for job in jobs if self._is_missing(job) and job not in self.in_flight)
        return next(new, None)

    def _is_missing(self, job: Job) -> bool:
        return job not in self.ladder.results and not self._is_set_aside(job)

    def _is_set_aside(self, job: Job) -> bool:
        return job.resource >= self.too_slow.get(job.candidate, math.inf)
