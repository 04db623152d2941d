"""A job's rows, carried through the steps before the model. Each prefix is fitted once."""

import time
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import get_tags

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.folds import stopping_split
from halvetune.data.preprocess import Preprocessing
from halvetune.data.subsets import subset, subset_of_groups
from halvetune.engine.jobs import Job
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.nesting import FIT_TRANSFORM, fit_in_place
from halvetune.fitting.problem import Order, Problem
from halvetune.fitting.relabelling import relabelled
from halvetune.fitting.scoring import needs_whole_model
from halvetune.models.adapter import Params
from halvetune.models.cache import Cache, size_of
from halvetune.models.conditions import Conditions
from halvetune.models.ensembles import Booster
from halvetune.models.pipelines import is_plain_pipeline, last_step, shaping
from halvetune.models.registry import adapt
from halvetune.models.walking import seed_generators
from halvetune.models.wrapper import is_skipped

_ROWS_TO_SEE_OVERFIT = 300  # The gap is only a hint, and must cost little to measure.
# A large table that is this quick to make again is not worth a worker's memory.
_LARGE_BYTES = 32e6
_QUICK_BYTES_PER_SECOND = 100e6
_ROOM_ON_A_LOW_RUNG = 8  # Times as large: many quick fits use it, and its remaking would show.


class Step(NamedTuple):
    transformer: Any  # A pipeline's is the job's own copy, and is fitted in place.
    own_params: Callable[[Params], Params] | None  # Picks its fit parameters; None for our step.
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

    def steps(
        self, order: Order, estimator: Any, preprocessing: Preprocessing | None
    ) -> list[Step]:
        steps, first_key = [], ""
        if preprocessing:
            ours = preprocessing.for_saving if order.job.is_refit else preprocessing.for_folds
            first_key = f"{id(preprocessing)} "
            steps.append(Step(ours, None, first_key))
        if is_plain_pipeline(estimator):
            names = [name for name, _ in estimator.steps]
            for place, (name, transformer) in enumerate(estimator.steps[:-1]):
                key = first_key + name + shaping(order.forms, names[place + 1 :])
                own = partial(self._problem.params_of_step, estimator, f"{name}__")
                steps.append(Step(transformer, own, key))
        return steps

    def after(self, job: Job, estimator: Any, steps: list[Step]) -> Stage:
        """The job's rows after `steps`; the caller may change them."""
        is_kernel = self._is_kernel(estimator)
        # A wrapper's boosters each set aside some of the rows that they get.
        stops = bool(self._problem.stopping) and isinstance(adapt(last_step(estimator)), Booster)
        rows = (self._problem.row_share(job), job.fold, is_kernel, stops)
        key = (rows, steps[-1].key if steps else None)
        if cached := self._cache.get(key):
            return cached.copied()  # type: ignore[no-any-return]
        start = time.perf_counter()
        if steps:
            keeps_step = self._keeps_steps or job.is_refit
            stage = self._through(self.after(job, estimator, steps[:-1]), steps[-1], keeps_step)
        else:
            stage = self._cut(job, is_kernel, stops)
        if job.is_refit:
            return stage
        n_bytes = size_of(stage)
        is_slow = time.perf_counter() - start > n_bytes / _QUICK_BYTES_PER_SECOND
        large = _LARGE_BYTES * (_ROOM_ON_A_LOW_RUNG if self._problem.is_thinned(job) else 1)
        is_kept = (n_bytes < large or is_slow) and self._cache.put(key, stage, n_bytes)
        return stage.copied() if is_kept else stage

    def _cut(self, job: Job, is_kernel: bool, stops: bool) -> Stage:
        problem, data = self._problem, self._problem.data
        if job.is_refit:
            return Stage(copied(data), {})
        train, held = self._rows(job, stops)
        if problem.scores_training_rows:
            held["train"] = problem.labelled(train)
        if problem.is_thinned(job):
            held["sample"] = self._subset(
                problem.labelled(train), _ROWS_TO_SEE_OVERFIT, problem.seed
            )

        def part(rows: Rows) -> Dataset:
            return data.take(rows).against(train) if is_kernel else data.take(rows)

        return Stage(part(train), {name: part(rows) for name, rows in held.items()})

    def _rows(self, job: Job, stops: bool) -> tuple[Rows, dict[str, Rows]]:
        problem, share = self._problem, self._problem.row_share(job)
        fold, seed = problem.folds[job.fold], problem.seed + job.fold
        train = self._subset(fold.train, int(share * len(fold.train)), seed)
        n_validation = fidelity_of(problem, job).n_validation_rows
        held = {"validation": self._subset(fold.validation, n_validation, seed)}
        if (n_more := n_validation - len(fold.validation)) > 0:
            spare = self._subset(self._unseen(fold.train, train), n_more, seed)
            held["validation"] = np.union1d(fold.validation, spare)
        if stops and (stopping := problem.stopping):
            keys = problem.data.keys().take(train)
            kept, last = stopping_split(
                keys, stopping.fraction, forward=stopping.forward, seed=seed
            )
            if len(last):  # A tiny subset has none to spare, and trains for all its rounds.
                train, held["stopping"] = train[kept], train[last]
        return train, held

    def _unseen(self, rows: Rows, train: Rows) -> Rows:
        """Those of the rows that can score a fit on `train`: neither its own nor their copies."""
        originals = self._problem.data.originals()
        return self._problem.labelled(rows[~np.isin(originals[rows], originals[train])])

    def _subset(self, rows: Rows, n_rows: int, seed: int) -> Rows:
        data = self._problem.data
        if self._problem.ranks_queries:
            return subset_of_groups(rows, n_rows, data.groups, seed)
        return subset(rows, n_rows, data.strata, seed)

    def _is_kernel(self, estimator: Any) -> bool:
        data = self._problem.data
        return len(data) == data.n_features and get_tags(estimator).input_tags.pairwise

    def _through(self, stage: Stage, step: Step, keeps_step: bool) -> Stage:
        transformer, train, held = step.transformer, stage.train, stage.held
        if step.own_params is None:
            transformer = deepcopy(transformer)
            train = replace(train, X=transformer.fit_transform(train.X, train.y))
        elif not is_skipped(transformer):
            train = self._fit_step(transformer, step.own_params, train)
        if not (is_skipped(transformer) or hasattr(transformer, "fit_resample")):
            held = {
                name: replace(rows, X=transformer.transform(rows.X)) for name, rows in held.items()
            }
        return Stage(train, held, (*stage.fitted, transformer) if keeps_step else ())

    def _fit_step(self, step: Any, own_of: Callable[[Params], Params], train: Dataset) -> Dataset:
        problem = self._problem
        params = own_of(problem.fit_params)
        own = replace(train, weights=None, row_params=own_of(train.row_params))
        conditions = Conditions(problem.seed, problem.labels, is_routed=problem.is_routed)
        coded, own, conditions = relabelled(step, own, conditions)
        seed_generators(step, problem.seed)
        if hasattr(step, "fit_resample"):
            X, y = step.fit_resample(own.X, own.y, **params)
            return Dataset(X, coded.labels_[y] if coded else y)
        if hasattr(step, FIT_TRANSFORM):
            return replace(train, X=fit_in_place(step, own, params, conditions, FIT_TRANSFORM))
        step.fit(own.X, own.target, **params | own.row_params)
        return replace(train, X=step.transform(own.X))


def copied(data: Dataset) -> Dataset:
    parts = {name: _copy(getattr(data, name)) for name in ("X", "y", "given_y", "weights")}
    return replace(data, **parts, row_params=deepcopy(data.row_params))


def _copy(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return values.copy(order="K")  # Another memory order would round sums differently.
    if isinstance(values, pd.DataFrame | pd.Series) or sparse.issparse(values):
        return deepcopy(values)
    return copy(values)
