"""One job from start to end. A failure is a result like any other."""

import time
import traceback
import warnings
from copy import copy
from dataclasses import replace
from typing import Any

import cloudpickle
from sklearn.pipeline import Pipeline

from halvetune.engine.jobs import DUMMY, Result
from halvetune.fitting import scoring
from halvetune.fitting.cache import Cache
from halvetune.fitting.ensembles import FOREST, family_of
from halvetune.fitting.pipelines import addressed_to, is_plain_pipeline, last_step, last_step_prefix
from halvetune.fitting.predictions import Predictor
from halvetune.fitting.problem import ROWS, Order, Problem, Report
from halvetune.fitting.shortages import shortage_behind
from halvetune.fitting.stages import Stage, Stages, copied
from halvetune.fitting.threads import set_threads, thread_pools, threads
from halvetune.fitting.training import Trainer

_LONGEST_MESSAGE = 400


class Evaluator:
    def __init__(self, problem: Problem, cache_bytes: int) -> None:
        self._problem = problem
        self._stages = Stages(problem, Cache(cache_bytes // 2))
        self._trainer = Trainer(problem, Cache(cache_bytes // 2))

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
                report = Report(result, traceback.format_exc(), shortage=shortage_behind(error))
        said = tuple(dict.fromkeys(_one_line(each.category, each.message) for each in caught))
        return replace(report, result=replace(report.result, warnings=said)) if said else report

    def _run(self, order: Order, start: float) -> Report:
        estimator = self._problem.estimator_for(order)
        if order.job.is_refit:
            return self._refit(order, estimator, start)
        # Only forests round the same on any number of threads; scores must not depend on --jobs.
        if family_of(last_step(estimator)) is not FOREST:
            order = replace(order, threads=1)
        set_threads(estimator, 1)  # For good: a cached model or step is used again.
        result, model, stage = self._fitted(order, estimator, start)
        return Report(self._scored(result, estimator, model, stage))

    def _refit(self, order: Order, estimator: Any, start: float) -> Report:
        with thread_pools(order.threads), threads(estimator, 1):
            result, model, stage = self._fitted(order, estimator, start)
            whole = self._assembled(estimator, stage, model)
            if test := self._problem.test:
                scores = scoring.scores(self._problem.scorers, Predictor(whole, copied(test)))
                result = replace(result, scores=scores)
        return Report(result, model=cloudpickle.dumps(whole))

    def _fitted(self, order: Order, estimator: Any, start: float) -> tuple[Result, Any, Stage]:
        steps = [] if order.job.candidate == DUMMY else self._stages.steps(order, estimator)
        stage = self._stages.after(order.job, estimator, steps)
        params = self._fit_params(order, estimator)
        model, rounds = self._trainer.train(order, last_step(estimator), stage, params)
        seconds = time.perf_counter() - start
        return Result(order.job, fit_seconds=seconds, rounds=rounds), model, stage

    def _fit_params(self, order: Order, estimator: Any) -> dict[str, Any]:
        if order.job.candidate == DUMMY:
            return {}
        preprocessing = self._problem.preprocessing
        own = addressed_to(last_step_prefix(estimator), self._problem.fit_params)
        return (preprocessing.fit_params if preprocessing else {}) | own

    def _scored(self, result: Result, estimator: Any, model: Any, stage: Stage) -> Result:
        start, scorers, job = time.perf_counter(), self._problem.scorers, result.job
        if stage.fitted:
            model = self._assembled(estimator, stage, model)
            stage = self._stages.after(job, estimator, [])
        on = {name: Predictor(model, rows) for name, rows in stage.held.items()}
        scores = scoring.scores(scorers, on["validation"])
        scoring.require_finite(next(iter(scorers)), scores[0])
        # On all rows too, or a model that is constant on any rows would seem cured there.
        rows_grow = self._problem.resource == ROWS and self._problem.has_several_rungs
        return replace(
            result,
            scores=scores,
            stunted=rows_grow and on["validation"].is_constant(),
            overfit=scoring.overfit(scorers, on["sample"], scores[0]) if "sample" in on else 0.0,
            score_seconds=time.perf_counter() - start,
            train_scores=scoring.scores(scorers, on["train"]) if "train" in on else (),
        )

    def _assembled(self, estimator: Any, stage: Stage, model: Any) -> Any:
        if not is_plain_pipeline(estimator):
            steps = [("prepare", step) for step in stage.fitted]
            return Pipeline([*steps, ("model", model)]) if steps else model
        whole = copy(estimator)
        names = [name for name, _ in estimator.steps]
        whole.steps = list(zip(names, (*stage.fitted, model), strict=True))
        return whole


def _one_line(kind: type, message: object) -> str:
    line = f"{kind.__name__}: {' '.join(str(message).split())}"[:_LONGEST_MESSAGE]
    return line.encode(errors="backslashreplace").decode()  # Parquet refuses lone surrogates.
