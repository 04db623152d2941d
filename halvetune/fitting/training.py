"""Trains a job's model, going on from an earlier one where that gives the same result."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from halvetune.data.dataset import Dataset
from halvetune.engine.jobs import REFIT
from halvetune.fitting.cache import Cache, size_of
from halvetune.fitting.ensembles import HISTOGRAM, Family, Params, family_of, n_trees
from halvetune.fitting.labels import CodedLabels, needs_codes
from halvetune.fitting.problem import EPOCHS, Order, Problem
from halvetune.fitting.stages import Stage
from halvetune.fitting.thinning import thin


class Trainer:
    def __init__(self, problem: Problem, cache: Cache) -> None:
        self._problem = problem
        self._cache = cache

    def train(
        self, order: Order, model: Any, stage: Stage, params: Params
    ) -> tuple[Any, int | None]:
        """The fitted model, and the rounds that early stopping chose."""
        train, stopping = stage.train, stage.held.get("stopping")
        if train.weights is not None:
            params = params | {"sample_weight": train.weights}
        if not needs_codes(model, train.y, self._problem.positive):
            return self._train(order, model, train, stopping, params)
        labels = CodedLabels(model, self._problem.positive).learn_codes(train.y)
        train = replace(train, y=labels.coded(train.y))
        stopping = stopping and replace(stopping, y=labels.coded(stopping.y))
        labels.estimator_, rounds = self._train(order, model, train, stopping, params)
        return labels, rounds

    def _train(
        self, order: Order, model: Any, train: Dataset, stopping: Dataset | None, params: Params
    ) -> tuple[Any, int | None]:
        problem, job, family = self._problem, order.job, family_of(model)
        if problem.resource == EPOCHS and job.candidate >= 0:
            return self._by_epochs(order, model, train, params), None
        if family is None:
            return _fit(model, train, params), None
        if order.rounds:
            model.set_params(**{family.trees: order.rounds})
            model.set_params(**({"early_stopping": False} if family is HISTOGRAM else {}))
        if problem.thins_ensembles and problem.row_share(job) < 1:
            thin(model, family, problem.row_share(job))
        elif problem.growth and job.fold != REFIT and family.is_nested(model, len(train)):
            return self._grown(order, model, family, train, params), None
        if stopping and problem.stopping and family.stop_early:
            _fit(model, train, params | family.stop_early(model, stopping, problem.stopping.rounds))
            rounds = family.rounds_used(model)
            # The other libraries already predict from their best round.
            return family.first_trees(model, rounds) if family is HISTOGRAM else model, rounds
        return _fit(model, train, params), None

    def _by_epochs(self, order: Order, model: Any, train: Dataset, params: Params) -> Any:
        key, n_epochs = self._problem.lineage(order.job), order.job.resource
        earlier, n_done = self._cache.pop(key) or (model, 0)
        model, n_done = (earlier, n_done) if n_done <= n_epochs else (model, 0)
        if is_classifier(model):
            params = params | {"classes": _classes(self._problem.data.y)}
        for _ in range(n_done, n_epochs):
            _fit(model, train, params, "partial_fit")
            params = {name: value for name, value in params.items() if name != "classes"}
        self._cache.put(key, (model, n_epochs), size_of(model))
        return model

    def _grown(
        self, order: Order, model: Any, family: Family, train: Dataset, params: Params
    ) -> Any:
        key = (order.job.candidate < 0, *self._problem.lineage(order.job))
        wanted, earlier = n_trees(model, family), self._cache.get(key)
        if earlier is not None and n_trees(earlier, family) >= wanted:
            return family.first_trees(earlier, wanted)
        if earlier is not None and family.warm_starts:
            # Out of the cache first: a fit that fails would leave it half grown.
            self._cache.pop(key)
            model = earlier.set_params(**{family.trees: wanted, "warm_start": True})
        _fit(model, train, params)
        self._cache.put(key, model, size_of(model))
        return model


def _fit(model: Any, data: Dataset, params: Params, method: str = "fit") -> Any:
    rows = (data.X,) if data.y is None else (data.X, data.y)
    getattr(model, method)(*rows, **params)
    return model


def _classes(y: Any) -> Any:
    return np.unique(y) if np.ndim(y) == 1 else [np.unique(each) for each in np.asarray(y).T]
