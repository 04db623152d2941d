"""Trains a job's model, going on from an earlier one where that gives the same result."""

from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from halvetune.data.dataset import Dataset
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.labels import CodedLabels
from halvetune.fitting.nesting import fit_in_place
from halvetune.fitting.problem import EPOCHS, Order, Problem
from halvetune.fitting.relabelling import relabelled
from halvetune.models.adapter import Params
from halvetune.models.cache import Cache, size_of
from halvetune.models.conditions import Conditions
from halvetune.models.ensembles import Booster, Ensemble
from halvetune.models.registry import adapt
from halvetune.models.threads import threads
from halvetune.models.walking import places_in, seed_generators


class Trainer:
    def __init__(self, problem: Problem, cache: Cache) -> None:
        self._problem = problem
        self._cache = cache

    def train(
        self, order: Order, model: Any, train: Dataset, params: Params, conditions: Conditions
    ) -> tuple[Any, int | None]:
        """The fitted model, and the rounds that early stopping chose."""
        problem = self._problem
        if problem.has_unlabelled_rows and not adapt(model).takes_unlabelled_rows:
            train = train.take(problem.labelled(np.arange(len(train)), train))
        coded, train, conditions = relabelled(model, train, conditions)
        if order.rounds and _has_one_booster_fit(model):
            conditions = replace(conditions, fixed_rounds=order.rounds)
        if problem.resource == EPOCHS and not order.job.is_baseline:
            model = self._by_epochs(order, model, train, params, conditions, coded)
        else:
            model = self._fitted(order, model, train, params, conditions)
        if coded:
            coded.estimator_ = model
        rounds = conditions.rounds_used
        return coded or model, round(fmean(rounds)) if rounds else None

    def _fitted(
        self, order: Order, model: Any, train: Dataset, params: Params, conditions: Conditions
    ) -> Any:
        problem, job, adapter = self._problem, order.job, adapt(model)
        if not job.is_refit and (share := fidelity_of(problem, job).thinning):
            thin(model, share)
        elif problem.growth and not job.is_refit and _can_grow(adapter, len(train)):
            return self._grown(order, model, train, params, conditions)
        _fit(order, model, train, params, conditions)
        return model

    def _by_epochs(
        self,
        order: Order,
        model: Any,
        train: Dataset,
        params: Params,
        conditions: Conditions,
        coded: CodedLabels | None,
    ) -> Any:
        key, n_epochs = self._problem.lineage(order.job, order.forms), order.job.resource
        earlier, n_done = self._cache.pop(key) or (model, 0)
        model, n_done = (earlier, n_done) if n_done <= n_epochs else (model, 0)
        for epoch in range(n_done, n_epochs):
            first = {}
            if epoch == 0 and is_classifier(model):
                first["classes"] = _classes(train.y if coded else self._problem.data.y)
            # For each epoch, so that a model that goes on draws what a cold one does.
            seed_generators(model, conditions.seed + epoch)
            adapt(model).fit_epoch(train, params | first, conditions)
        self._cache.put(key, (model, n_epochs), size_of(model))
        return model

    def _grown(
        self, order: Order, model: Any, train: Dataset, params: Params, conditions: Conditions
    ) -> Any:
        ensemble: Any = adapt(model)
        lineage = self._problem.lineage(order.job, order.forms)
        key, wanted = (order.job.is_baseline, ensemble.nest(len(train)), lineage), ensemble.n_trees
        earlier: Ensemble | None = self._cache.get(key)
        if earlier and earlier.n_trees >= wanted:
            return earlier.first_trees(wanted)
        if earlier and (resuming := earlier.resume(wanted)) is not None:
            # Out of the cache first: a fit that fails would leave it half grown.
            ensemble, params = self._cache.pop(key), params | resuming
        _fit(order, ensemble.model, train, params, conditions)
        if ensemble.n_trees != wanted:  # It was told only how many to add.
            ensemble.set(**{ensemble.trees: wanted})
        if ensemble.has_a_tree_for_each_round():
            self._cache.put(key, ensemble, size_of(ensemble.model))
        return ensemble.model


def _fit(order: Order, model: Any, train: Dataset, params: Params, conditions: Conditions) -> None:
    seed_generators(model, conditions.seed)
    with threads(model, order.threads):
        fit_in_place(model, train, params, conditions)


def thin(model: Any, share: float) -> None:
    for place in places_in(model):
        if place.predicts and place.adapter.is_exact:
            place.adapter.thin(share)


def _can_grow(adapter: Any, n_rows: int) -> bool:
    is_ensemble = isinstance(adapter, Ensemble) and adapter.counts_trees
    return is_ensemble and adapter.nest(n_rows) is not None


def _has_one_booster_fit(model: Any) -> bool:
    """Else one number of rounds would not suit them all, and each stops early in the refit too."""
    boosters = [p for p in places_in(model) if isinstance(p.adapter, Booster) and p.predicts]
    return len(boosters) == 1 and boosters[0].fitted_once


def _classes(y: Any) -> Any:
    return np.unique(y) if np.ndim(y) == 1 else [np.unique(each) for each in np.asarray(y).T]
