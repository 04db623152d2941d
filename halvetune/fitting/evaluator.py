"""One job from start to end. A failure is a result like any other."""

import time
import traceback
import warnings
from copy import copy
from dataclasses import replace
from typing import Any

import cloudpickle
from sklearn.pipeline import Pipeline

from halvetune.engine.jobs import DUMMY, REFIT, Result
from halvetune.fitting import scoring
from halvetune.fitting.cache import Cache
from halvetune.fitting.ensembles import FOREST, family_of
from halvetune.fitting.pipelines import addressed_to, is_plain_pipeline, last_step, last_step_prefix
from halvetune.fitting.problem import Order, Problem, Report
from halvetune.fitting.stages import Stage, Stages
from halvetune.fitting.threads import limit_thread_pools, threads
from halvetune.fitting.training import Trainer

_LONGEST_MESSAGE = 400


class Evaluator:
    def __init__(self, problem: Problem, cache_bytes: int) -> None:
        self._problem = problem
        self._stages = Stages(problem, Cache(cache_bytes // 2))
        self._trainer = Trainer(problem, Cache(cache_bytes // 2))
        self._pool_threads = 0

    def run(self, order: Order) -> Report:
        start = time.perf_counter()
        with warnings.catch_warnings(record=True) as caught:
            try:
                report = self._run(order, start)
            except (Exception, SystemExit) as error:  # Estimators can raise anything.
                result = Result(
                    order.job,
                    fit_seconds=time.perf_counter() - start,
                    error=_one_line(type(error), error),
                    stunted=self._problem.row_share(order.job) < 1,
                )
                report = Report(result, traceback.format_exc())
        said = tuple(dict.fromkeys(_one_line(each.category, each.message) for each in caught))
        return replace(report, result=replace(report.result, warnings=said)) if said else report

    def _run(self, order: Order, start: float) -> Report:
        estimator = self._problem.estimator_for(order.job)
        n_threads = self._threads_for(order, estimator)
        steps = [] if order.job.candidate == DUMMY else self._stages.steps(order.job, estimator)
        with threads(estimator, 1):
            with threads(last_step(estimator), n_threads):
                stage = self._stages.after(order.job, estimator, steps)
                params = self._fit_params(order, estimator)
                model, rounds = self._trainer.train(order, last_step(estimator), stage, params)
            result = Result(order.job, fit_seconds=time.perf_counter() - start, rounds=rounds)
            if order.job.fold != REFIT:
                return Report(self._scored(result, estimator, model, stage))
            whole = self._assembled(estimator, stage, model)
            if test := self._problem.test:
                result = replace(result, scores=scoring.scores(self._problem.scorers, whole, test))
        return Report(result, model=cloudpickle.dumps(whole))

    def _threads_for(self, order: Order, estimator: Any) -> int:
        """Most fits round differently on more threads, and scores must not depend on --jobs."""
        is_refit = order.job.fold == REFIT
        n_threads = order.threads if is_refit or family_of(last_step(estimator)) is FOREST else 1
        pool_threads = order.threads if is_refit else 1
        if pool_threads != self._pool_threads:
            limit_thread_pools(pool_threads)
            self._pool_threads = pool_threads
        return n_threads

    def _fit_params(self, order: Order, estimator: Any) -> dict[str, Any]:
        if order.job.candidate == DUMMY:
            return {}
        preprocessing = self._problem.preprocessing
        own = addressed_to(last_step_prefix(estimator), self._problem.fit_params)
        return (preprocessing.fit_params if preprocessing else {}) | own

    def _scored(self, result: Result, estimator: Any, model: Any, stage: Stage) -> Result:
        start, scorers, job = time.perf_counter(), self._problem.scorers, result.job
        is_subset = self._problem.row_share(job) < 1
        stunted = is_subset and scoring.predicts_a_constant(model, stage.held["validation"])
        if stage.fitted:
            model = self._assembled(estimator, stage, model)
            stage = self._stages.after(job, estimator, [])
        scores = scoring.scores(scorers, model, stage.held["validation"])
        scoring.require_finite(next(iter(scorers)), scores[0])
        seconds = time.perf_counter() - start
        result = replace(result, scores=scores, score_seconds=seconds, stunted=stunted)
        if train := stage.held.get("train"):
            return replace(result, train_scores=scoring.scores(scorers, model, train))
        return result

    def _assembled(self, estimator: Any, stage: Stage, model: Any) -> Any:
        if not is_plain_pipeline(estimator):
            steps = [("prepare", step) for step in stage.fitted]
            return Pipeline([*steps, ("model", model)]) if steps else model
        whole = copy(estimator)
        names = [name for name, _ in estimator.steps]
        whole.steps = list(zip(names, (*stage.fitted, model), strict=True))
        return whole


def _one_line(kind: type, message: object) -> str:
    return f"{kind.__name__}: {' '.join(str(message).split())}"[:_LONGEST_MESSAGE]
