"""A job's rows, carried through the steps before the model. Each prefix is fitted once."""

import time
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import get_tags

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.folds import stopping_split
from halvetune.data.subsets import subset
from halvetune.engine.jobs import Job
from halvetune.fitting.cache import Cache, size_of
from halvetune.fitting.pipelines import addressed_to, is_plain_pipeline, is_skipped, shaping
from halvetune.fitting.problem import Order, Problem
from halvetune.fitting.scoring import needs_whole_model

_ROWS_TO_SEE_OVERFIT = 300
_ROWS_FOR_A_FINE_CUT = 3000
# A large table that is this quick to make again is not worth a worker's memory.
_LARGE_BYTES = 32e6
_QUICK_BYTES_PER_SECOND = 100e6


class Step(NamedTuple):
    transformer: Any  # The job's own copy, which is fitted in place.
    fit_params: dict[str, Any]
    key: str  # Equal where this step and all before it are the same.


@dataclass(frozen=True)
class Stage:
    train: Dataset
    # Rows that steps only transform: "validation", "stopping", "train" and its "sample".
    held: dict[str, Dataset]
    fitted: tuple[Any, ...] = ()

    def copied(self) -> "Stage":
        """Estimators may write into their input, as with `copy_X=False`."""
        held = {name: copied(part) for name, part in self.held.items()}
        return Stage(copied(self.train), held, self.fitted)


class Stages:
    def __init__(self, problem: Problem, cache: Cache) -> None:
        self._problem = problem
        self._cache = cache
        self._keeps_steps = needs_whole_model(problem.scorers)

    def steps(self, order: Order, estimator: Any) -> list[Step]:
        if not is_plain_pipeline(estimator):
            preprocessing = self._problem.preprocessing
            return [Step(deepcopy(preprocessing.transformer), {}, "")] if preprocessing else []
        names = [name for name, _ in estimator.steps]
        return [
            Step(
                transformer,
                addressed_to(f"{name}__", self._problem.fit_params),
                name + shaping(order.forms, names[place + 1 :]),
            )
            for place, (name, transformer) in enumerate(estimator.steps[:-1])
        ]

    def after(self, job: Job, estimator: Any, steps: list[Step]) -> Stage:
        """The job's rows after `steps`; the caller may change them."""
        is_kernel = self._is_kernel(estimator)
        key = (self._problem.row_share(job), job.fold, is_kernel, steps[-1].key if steps else None)
        if cached := self._cache.get(key):
            return cached.copied()  # type: ignore[no-any-return]
        start = time.perf_counter()
        if steps:
            keeps_step = self._keeps_steps or job.is_refit
            stage = _through(self.after(job, estimator, steps[:-1]), steps[-1], keeps_step)
        else:
            stage = self._cut(job, is_kernel)
        if job.is_refit:
            return stage
        n_bytes = size_of(stage)
        is_slow = time.perf_counter() - start > n_bytes / _QUICK_BYTES_PER_SECOND
        is_kept = (n_bytes < _LARGE_BYTES or is_slow) and self._cache.put(key, stage, n_bytes)
        return stage.copied() if is_kept else stage

    def _cut(self, job: Job, is_kernel: bool) -> Stage:
        problem, data = self._problem, self._problem.data
        if job.is_refit:
            return Stage(copied(data), {})
        train, held = self._rows(job)
        if problem.scores_training_rows:
            held["train"] = train
        if problem.is_thinned(job):
            held["sample"] = subset(train, _ROWS_TO_SEE_OVERFIT, data.strata, problem.seed)

        def part(rows: Rows) -> Dataset:
            return data.take(rows).against(train) if is_kernel else data.take(rows)

        return Stage(part(train), {name: part(rows) for name, rows in held.items()})

    def _rows(self, job: Job) -> tuple[Rows, dict[str, Rows]]:
        problem, share = self._problem, self._problem.row_share(job)
        train, validation = problem.folds[job.fold]
        strata, seed = problem.data.strata, problem.seed + job.fold
        n_validation = max(int(share * len(validation)), problem.least_validation_rows)
        if problem.is_thinned(job):  # Each cut is finer than the last, and is made on one fold.
            n_validation = max(n_validation, min(job.resource, _ROWS_FOR_A_FINE_CUT))
        held = {"validation": subset(validation, n_validation, strata, seed)}
        train = subset(train, int(share * len(train)), strata, seed)
        if stopping := problem.stopping:
            keys = problem.data.keys().take(train)
            kept, last = stopping_split(
                keys, stopping.fraction, forward=stopping.forward, seed=seed
            )
            if len(last):  # A tiny subset has none to spare, and trains for all its rounds.
                train, held["stopping"] = train[kept], train[last]
        return train, held

    def _is_kernel(self, estimator: Any) -> bool:
        data = self._problem.data
        return len(data) == data.n_features and get_tags(estimator).input_tags.pairwise


def _through(stage: Stage, step: Step, keeps_step: bool) -> Stage:
    transformer, train, held = step.transformer, stage.train, stage.held
    if hasattr(transformer, "fit_resample"):
        train = Dataset(*transformer.fit_resample(train.X, train.y, **step.fit_params))
    elif not is_skipped(transformer):
        if hasattr(transformer, "fit_transform"):
            X = transformer.fit_transform(train.X, train.y, **step.fit_params)
        else:
            X = transformer.fit(train.X, train.y, **step.fit_params).transform(train.X)
        train = replace(train, X=X)
        held = {name: replace(part, X=transformer.transform(part.X)) for name, part in held.items()}
    return Stage(train, held, (*stage.fitted, transformer) if keeps_step else ())


def copied(data: Dataset) -> Dataset:
    return replace(data, X=_copy(data.X), y=_copy(data.y), weights=_copy(data.weights))


def _copy(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return values.copy(order="K")  # Another memory order would round sums differently.
    if isinstance(values, pd.DataFrame | pd.Series) or sparse.issparse(values):
        return deepcopy(values)
    return copy(values)
