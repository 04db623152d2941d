"""One job from start to end. A failure is a result like any other."""

import math
import time
import traceback
import warnings
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from sklearn import config_context
from sklearn.pipeline import Pipeline

from halvetune.engine.jobs import DUMMY, Result
from halvetune.fitting import scoring
from halvetune.fitting.nesting import holds_stand_ins
from halvetune.fitting.parcel import Parcel
from halvetune.fitting.predictions import Predictor
from halvetune.fitting.problem import ROWS, Order, Problem, Report
from halvetune.fitting.shortages import shortage_behind
from halvetune.fitting.stages import Stage, Stages, copied
from halvetune.fitting.training import Trainer
from halvetune.models.cache import Cache
from halvetune.models.conditions import Conditions
from halvetune.models.pipelines import is_plain_pipeline, last_step, last_step_prefix
from halvetune.models.registry import adapt
from halvetune.models.threads import set_threads, thread_pools, threads
from halvetune.models.wrapper import is_skipped

_LONGEST_MESSAGE = 400


class Evaluator:
    def __init__(self, problem: Problem, cache_bytes: int, *, pickles: bool = True) -> None:
        """Without `pickles`, its reports are of use only in this process."""
        self._pickles = pickles
        self._problem = problem
        self._stages = Stages(problem, Cache(cache_bytes // 3))
        self._trainer = Trainer(problem, Cache(cache_bytes // 3))
        self._shared = Cache(cache_bytes // 3)
        self._shows_the_model = scoring.needs_whole_model(problem.scorers)

    def run(self, order: Order) -> Report:
        start = time.perf_counter()
        with warnings.catch_warnings(record=True) as caught, config_context(**self._problem.config):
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
                with suppress(Exception):  # Not every exception can be pickled.
                    report = replace(report, exception=self._parcel(error))
        said = tuple(dict.fromkeys(_one_line(each.category, each.message) for each in caught))
        return replace(report, result=replace(report.result, warnings=said)) if said else report

    def _run(self, order: Order, start: float) -> Report:
        estimator = self._problem.estimator_for(order)
        if order.job.is_refit:
            return self._refit(order, estimator, start)
        at_rest = min(order.threads, 1)
        # Or scores would vary by --jobs.
        if not adapt(last_step(estimator)).rounds_alike_on_threads:
            order = replace(order, threads=at_rest)
        set_threads(estimator, at_rest)  # For good: a cached model or step is used again.
        result, model, stage = self._fitted(order, estimator, start)
        return Report(self._scored(result, estimator, model, stage))

    def _refit(self, order: Order, estimator: Any, start: float) -> Report:
        with thread_pools(order.threads), threads(estimator, min(order.threads, 1)):
            result, model, stage = self._fitted(order, estimator, start)
            whole = self._assembled(estimator, stage, model)
            if test := self._problem.test:
                scores = scoring.scores(self._problem.scorers, Predictor(whole, copied(test)))
                result = replace(result, scores=tuple(scores.values()))
        # Pickling is what takes the stand-ins out.
        parcel = Parcel(whole).as_pickle() if holds_stand_ins(whole) else self._parcel(whole)
        return Report(result, model=parcel)

    def _parcel(self, value: Any) -> Parcel:
        return Parcel(value).as_pickle() if self._pickles else Parcel(value)

    def _fitted(self, order: Order, estimator: Any, start: float) -> tuple[Result, Any, Stage]:
        problem, is_dummy = self._problem, order.job.candidate == DUMMY
        preprocessing = None if is_dummy else problem.preprocessing_for(estimator)
        steps = self._stages.steps(order, estimator, preprocessing)
        stage, prefix = self._stages.after(order.job, estimator, steps), last_step_prefix(estimator)
        params, row_params = (
            {} if is_dummy else problem.params_of_step(estimator, prefix, each)
            for each in (problem.fit_params, stage.train.row_params)
        )
        # A pipeline's steps may move the codes, or make other numbers of them.
        has_codes = preprocessing and all(is_skipped(step.transformer) for step in steps[1:])
        conditions = Conditions(
            problem.seed,
            problem.labels,
            categories=preprocessing.categories if preprocessing and has_codes else (),
            stopping=problem.stopping,
            rows_to_stop_on=stage.held.get("stopping"),
            shared=None if order.job.is_refit else self._shared,
            only_ranks=problem.is_thinned(order.job) and not self._shows_the_model,
            is_routed=problem.is_routed,
        )
        train = replace(stage.train, row_params=row_params)
        model, rounds = self._trainer.train(order, last_step(estimator), train, params, conditions)
        seconds = time.perf_counter() - start
        return Result(order.job, fit_seconds=seconds, rounds=order.rounds or rounds), model, stage

    def _scored(self, result: Result, estimator: Any, model: Any, stage: Stage) -> Result:
        start, scorers, job = time.perf_counter(), self._problem.scorers, result.job
        if stage.fitted:
            model = self._assembled(estimator, stage, model)
            stage = self._stages.after(job, estimator, [])
        on = {name: Predictor(model, rows) for name, rows in stage.held.items()}
        scores = scoring.scores(scorers, on["validation"])
        scoring.require_finite(next(iter(scores)), score := scoring.first_of(scores))
        on_train = scoring.scores(scorers, on["train"]) if "train" in on else {}
        # On all rows too, or a model that is constant on any rows would seem cured there.
        rows_grow = self._problem.resource == ROWS and self._problem.has_several_rungs
        return replace(
            result,
            scores=tuple(scores.values()),
            names=() if list(scores) == list(scorers) else tuple(scores),
            stunted=rows_grow and on["validation"].is_constant(),
            overfit=scoring.overfit(scorers, on["sample"], score) if "sample" in on else 0.0,
            score_seconds=time.perf_counter() - start,
            train_scores=tuple(on_train.get(name, math.nan) for name in scores if on_train),
        )

    def _assembled(self, estimator: Any, stage: Stage, model: Any) -> Any:
        if not is_plain_pipeline(estimator):
            steps = [("prepare", step) for step in stage.fitted]
            return Pipeline([*steps, ("model", model)]) if steps else model
        whole = copy(estimator)
        names = [name for name, _ in estimator.steps]
        if len(stage.fitted) == len(names):  # The first is our own.
            names.insert(0, "prepare" if "prepare" not in names else "prepare_table")
        whole.steps = list(zip(names, (*stage.fitted, model), strict=True))
        return whole


def _one_line(kind: type, message: object) -> str:
    line = f"{kind.__name__}: {' '.join(str(message).split())}"[:_LONGEST_MESSAGE]
    return line.encode(errors="backslashreplace").decode()  # Parquet refuses lone surrogates.
