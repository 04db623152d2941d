"""Trains a job's model, going on from an earlier one where that gives the same result."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold, stopping_split
from halvetune.fitting.cache import Cache, size_of
from halvetune.fitting.ensembles import (
    HISTOGRAM,
    Family,
    Params,
    family_of,
    histogram_stop_early,
    histogram_stops_itself,
    n_trees,
)
from halvetune.fitting.labels import CodedLabels, needs_codes
from halvetune.fitting.problem import EPOCHS, Order, Problem
from halvetune.fitting.scoring import arguments
from halvetune.fitting.stages import Stage
from halvetune.fitting.thinning import thin
from halvetune.fitting.threads import threads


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
        if problem.resource == EPOCHS and not job.is_baseline:
            return self._by_epochs(order, model, train, params), None
        if family is None:
            return _fit(order, model, train, params), None
        if order.rounds:
            model.set_params(**family.fixed_rounds(model, order.rounds))
        if problem.thin_below and problem.is_thinned(job):
            thin(model, family, job.resource / problem.thin_below)
        elif problem.growth and not job.is_refit and _can_grow(model, family, len(train)):
            return self._grown(order, model, family, train, params), None
        if stopping and problem.stopping and family.stop_early:
            params = params | family.stop_early(model, stopping, problem.stopping.rounds)
            _fit(order, model, train, params)
            rounds = family.rounds_used(model)
            # The other libraries already predict from their best round.
            return family.first_trees(model, rounds) if family is HISTOGRAM else model, rounds
        if family is HISTOGRAM and (split := _own_stopping_split(model, train, problem.seed)):
            train, held = map(train.take, split)
            params = params | histogram_stop_early(model, held, model.n_iter_no_change)
            params["sample_weight"] = train.weights
        return _fit(order, model, train, params), None

    def _by_epochs(self, order: Order, model: Any, train: Dataset, params: Params) -> Any:
        key, n_epochs = self._problem.lineage(order.job, order.forms), order.job.resource
        earlier, n_done = self._cache.pop(key) or (model, 0)
        model, n_done = (earlier, n_done) if n_done <= n_epochs else (model, 0)
        for epoch in range(n_done, n_epochs):
            needs_classes = epoch == 0 and is_classifier(model)
            classes = {"classes": _classes(self._problem.data.y)} if needs_classes else {}
            model.partial_fit(*arguments(train), **params | classes)
        self._cache.put(key, (model, n_epochs), size_of(model))
        return model

    def _grown(
        self, order: Order, model: Any, family: Family, train: Dataset, params: Params
    ) -> Any:
        key = (order.job.is_baseline, *self._problem.lineage(order.job, order.forms))
        wanted, earlier = n_trees(model, family), self._cache.get(key)
        if earlier is not None and n_trees(earlier, family) >= wanted:
            return family.first_trees(earlier, wanted)
        if earlier is not None and (resuming := family.resume(earlier, wanted)) is not None:
            # Out of the cache first: a fit that fails would leave it half grown.
            model, params = self._cache.pop(key), params | resuming
        _fit(order, model, train, params)
        setattr(model, family.trees, wanted)  # LightGBM was told only how many to add.
        if family.is_gapless(model):
            self._cache.put(key, model, size_of(model))
        return model


def _can_grow(model: Any, family: Family, n_rows: int) -> bool:
    count = getattr(model, family.trees)  # Any but a count is left for the library to judge.
    return isinstance(count, Integral) and int(count) > 0 and family.is_nested(model, n_rows)


def _own_stopping_split(histogram: Any, train: Dataset, seed: int) -> Fold | None:
    """Left to draw its own rows to stop on, it would find copies there and never stop."""
    size = histogram.validation_fraction
    if train.copies is None or not size or not histogram_stops_itself(histogram, len(train)):
        return None
    fraction = size if size < 1 else size / len(train)
    split = stopping_split(train, fraction, forward=False, seed=seed)
    return split if len(split.validation) else None


def _fit(order: Order, model: Any, data: Dataset, params: Params) -> Any:
    with threads(model, order.threads):
        model.fit(*arguments(data), **params)
    return model


def _classes(y: Any) -> Any:
    return np.unique(y) if np.ndim(y) == 1 else [np.unique(each) for each in np.asarray(y).T]
