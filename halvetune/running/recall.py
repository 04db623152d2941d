"""Finds the job of a plan that a recorded fit answers, by the fit's content."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from halvetune.engine.fit_keys import FitKey
from halvetune.engine.jobs import DUMMY, UNTUNED, Job, Result
from halvetune.planning.plan import Plan
from halvetune.results.journal import Journal


@dataclass
class Recalled:
    results: dict[Job, Result] = field(default_factory=dict)  # In the order in which they came.
    # By their digest: the parameters that this plan has under another number, or not at all.
    renumbered: dict[str, int | None] = field(default_factory=dict)
    seconds: float = 0.0  # Of running, up to the last fit.


def recall(plan: Plan, problem: str, journal: Journal) -> Recalled:
    """The journal's fits that are jobs of this plan, whose problem has the digest `problem`."""
    recorded_problem = (journal.header() or {}).get("problem", "")
    finder, recalled = _Finder(plan, problem), Recalled()
    for fit in journal.fits():
        recorded, recalled.seconds = fit.result.job, fit.at
        key = fit.key(recorded_problem)
        job = key and finder.job_with(key, recorded)
        if job:
            recalled.results[job] = fit.result if job == recorded else replace(fit.result, job=job)
        if job != recorded:
            recalled.renumbered[fit.params_digest] = finder.numbers.get(fit.params_digest)
    return recalled


class _Finder:
    def __init__(self, plan: Plan, problem: str) -> None:
        self._plan = plan
        self._problem = problem

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The first candidate with each digest. It takes a pass over them all, so it is lazy."""
        candidates = (*reversed(range(len(self._plan.candidates))), UNTUNED, DUMMY)
        return {self._plan.params_digest(candidate): candidate for candidate in candidates}

    def job_with(self, key: FitKey, recorded: Job) -> Job | None:
        if key.problem != self._problem or key.fold >= self._plan.schedule.n_folds:
            return None
        jobs = self._guesses(key, recorded)
        return next((job for job in jobs if self._plan.key(self._problem, job) == key), None)

    def _guesses(self, key: FitKey, recorded: Job) -> Iterator[Job]:
        """The recorded job comes first, since it is right unless the candidates have changed."""
        plan, resources = self._plan, self._resources
        is_first = (
            recorded.candidate < len(plan.candidates) and recorded.candidate not in plan.twins
        )
        if is_first and recorded.resource in resources:
            yield recorded
        if key.params in self.numbers:
            yield from (Job(self.numbers[key.params], each, key.fold) for each in resources)

    @cached_property
    def _resources(self) -> set[int]:
        return {rung.n_resources for rung in self._plan.schedule.rungs}
