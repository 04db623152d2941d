"""A checked search: all that a run needs before its first fit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from halvetune.engine.fit_keys import FitKey, params_digest
from halvetune.engine.jobs import BASELINES, Job
from halvetune.engine.schedule import Schedule
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.problem import EPOCHS, ROWS, Order, Problem
from halvetune.methods.base import Method
from halvetune.methods.settings import Settings
from halvetune.planning.request import ChooseWinner, Origin
from halvetune.space.candidates import Candidates


@dataclass(frozen=True)
class Plan:
    settings: Settings
    method: Method
    candidates: Candidates
    schedule: Schedule
    problem: Problem
    protected: int | None  # The candidate that an earlier run's winner became.
    n_planned: int  # The candidates that take part without a time budget; the rest follow them.
    notes: list[str]
    origin: Origin
    choose_winner: ChooseWinner | None = None

    @property
    def n_in_field(self) -> int:
        return len(self.candidates) if self.schedule.open_ended else self.n_planned

    @cached_property
    def twins(self) -> dict[int, int]:
        return self.candidates.twins()

    def including(self, candidate: int) -> "Plan":
        return replace(self, candidates=self.method.including(self.candidates, candidate))

    def forms(self, job: Job) -> dict[str, Any]:
        """The job's parameters as plain values, with the resource if it is one."""
        return {} if job.is_baseline else self.candidates.forms(job.candidate) | self._resource(job)

    def given(self, job: Job) -> dict[str, Any]:
        """The same as the user's own objects."""
        return self.candidates.given(job.candidate) | self._resource(job)

    def params_digest(self, candidate: int) -> str:
        return BASELINES.get(candidate) or params_digest(self.candidates.forms(candidate))

    def key(self, problem: str, job: Job) -> FitKey:
        """`problem` is the digest of this plan's problem."""
        fidelity = fidelity_of(self.problem, job)
        return FitKey(problem, self.params_digest(job.candidate), fidelity, job.fold)

    def order(self, job: Job, threads: int = 1, rounds: int | None = None) -> Order:
        params = (
            {} if job.is_baseline else self.candidates.params(job.candidate) | self._resource(job)
        )
        return Order(job, CandidateParams(params), self.forms(job), threads, rounds)

    def _resource(self, job: Job) -> dict[str, int]:
        name = self.settings.resource
        return {} if name in (ROWS, EPOCHS) else {name: job.resource}
