"""A task's real fits. Each is made once, by halvetune's own evaluator, and kept on disk."""

import json
import time
from copy import copy
from dataclasses import asdict, replace
from functools import cache, cached_property

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.tasks import CACHE, N_FOLDS
from halvetune.engine.jobs import Job, Result
from halvetune.fitting.evaluator import Evaluator
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.training import thin
from halvetune.models.pipelines import last_step
from halvetune.space.samplers import draw
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

_CACHE_BYTES = 2**29
_SOBOL_POINTS = 2**14
_N_GAUGES = 5


class Recording:
    """Candidates are numbered by their place in the task's pool."""

    def __init__(self, task):
        self.task = task
        self.plan = plan_spec(load_spec(task.spec(param_grid=task.grids(task.pool))))
        self.n_rows = len(self.plan.problem.data)
        problem = replace(self.plan.problem, growth=None)
        # Peers are charged these full-size fits too, so those share no work.
        self._cold, self._warm = Evaluator(problem, 0), Evaluator(problem, _CACHE_BYTES)
        self._path = CACHE / task.name / f"fits-{joblib.hash(task.identity)[:8]}.jsonl"
        lines = self._path.read_text().splitlines() if self._path.exists() else ()
        self._stored = dict(map(json.loads, lines))
        self.result, self._likeness = cache(self._result), cache(self._likeness_of)

    def of_whole_space(self, seed):
        """The same fits on disk, but numbered by Sobol points and not by the pool."""
        space = plan_spec(load_spec(self.task.spec(param_distributions=self.task.space)))
        other = copy(self)
        candidates = draw(space.candidates.space, "sobol", _SOBOL_POINTS, seed)
        other.plan = replace(self.plan, candidates=candidates)
        other.result, other._likeness = cache(other._result), cache(other._likeness_of)
        return other

    @cached_property
    def scores(self):
        """Each candidate's full cross-validation; one that fails is as bad as the worst."""
        means = np.mean([[result.score for result in each] for each in self._full], axis=1)
        return np.where(np.isnan(means), np.nanmin(means), means)

    @cached_property
    def seconds(self):
        """Of each candidate's average full-size fit."""
        return np.mean([[result.seconds for result in each] for each in self._full], axis=1)

    @cached_property
    def _full(self):
        places, folds = range(len(self.task.pool)), range(N_FOLDS)
        return [[self.result(Job(place, self.n_rows, fold)) for fold in folds] for place in places]

    def _result(self, job):
        """Its `fit_seconds` are the CPU seconds of the whole job."""
        if (key := self._key(job)) not in self._stored:
            slowness, fit = self._slowness, self._fit(job)
            self._stored[key] = fit | {"fit_seconds": fit["fit_seconds"] / slowness}
            with self._path.open("a") as file:
                print(json.dumps([key, self._stored[key]]), file=file)
        stored = self._stored[key]
        return Result(job, **stored | {"scores": tuple(stored["scores"])})

    @cached_property
    def _slowness(self):
        """Of the machine now, against the hour of the first recording."""
        jobs = (Job(place, self.n_rows, 0) for place in range(min(_N_GAUGES, len(self.task.pool))))
        ratios = [
            self._fit(job)["fit_seconds"] / self._stored[self._key(job)]["fit_seconds"]
            for job in jobs
            if self._key(job) in self._stored
        ]
        return float(np.median(ratios or [1]))

    def _key(self, job):
        fidelity = fidelity_of(self.plan.problem, job)
        given = {name: value for name, value in fidelity._asdict().items() if value}
        return f"{self._likeness(job.candidate, fidelity.thinning)} {job.fold} {given}"

    def _likeness_of(self, candidate, thinning):
        """A changed rule of thinning then records only the fits that it changes."""
        if not thinning:
            return self.plan.params_digest(candidate)
        order = self.plan.order(Job(candidate, self.n_rows, 0))
        estimator = self.plan.problem.estimator_for(order)
        thin(last_step(estimator), thinning)
        return joblib.hash(repr(sorted(estimator.get_params().items())))[:16]

    def _fit(self, job):
        evaluator = self._cold if job.resource == self.n_rows else self._warm
        with threadpool_limits(1):
            start = time.process_time()
            result = evaluator.run(self.plan.order(job)).result
            seconds = time.process_time() - start
        kept = {name: asdict(result)[name] for name in ("scores", "error", "stunted", "overfit")}
        return kept | {"fit_seconds": seconds}
