"""scikit-learn's forests and boosters."""

import warnings
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils.class_weight import compute_sample_weight

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params, Part, replaced
from halvetune.models.cache import Cache, content_key
from halvetune.models.conditions import Conditions, set_aside
from halvetune.models.ensembles import (
    MOST_CATEGORIES,
    Booster,
    Boosting,
    Ensemble,
    leaf_size_factor,
    shrink_count,
    shrink_depth,
)
from halvetune.models.libraries.sklearn.general import Estimator

_STOPS_ITSELF_ABOVE = 10_000


class Tree(Estimator):
    def thin(self, share: float) -> None:
        shrink_depth(self, "max_depth", None, share)
        _shrink_leaves(self, share)


def _shrink_leaves(adapter: Adapter, share: float) -> None:
    shrink_count(adapter, "min_samples_leaf", None, leaf_size_factor(share))
    shrink_count(adapter, "min_samples_split", None, leaf_size_factor(share), least=2)


class Trees(Ensemble, Estimator):
    fitted_trees: ClassVar = "estimators_"

    def shrink_leaves(self, share: float) -> None:
        _shrink_leaves(self, share)

    def first_trees(self, n_trees: int) -> Any:
        smaller = copy(self.model)
        type(self)(smaller).cut(n_trees)
        return smaller

    def cut(self, n_trees: int) -> None:
        setattr(self.model, self.fitted_trees, getattr(self.model, self.fitted_trees)[:n_trees])
        setattr(self.model, self.trees, n_trees)

    def resume(self, n_trees: int) -> Params:
        # A warning about going on with other rows, and these are the same.
        warnings.filterwarnings("ignore", "class_weight presets")
        self.set(**{self.trees: n_trees, "warm_start": True})
        return {}


class Forest(Trees):
    uses_threads = True
    rounds_alike_on_threads = True

    def parts(self) -> list[Part]:
        """Its attribute `estimator` is no parameter."""
        return []

    def thread_settings(self) -> list[str]:
        return ["n_jobs"]


class GradientBoosting(Boosting, Trees):
    needs: ClassVar = {"alpha": ("loss", ("huber", "quantile"))}

    def nest(self, n_rows: int) -> bool | None:
        return None if self.random_holdout(n_rows) else True

    def random_holdout(self, n_rows: int) -> str | None:
        return None if self.get("n_iter_no_change") is None else "n_iter_no_change"


class Histogram(Booster, Trees):
    trees = "max_iter"
    fitted_trees = "_predictors"
    may_weigh_codes = True
    column_settings = ("categorical_features", "interaction_cst")
    category_settings = ("categorical_features",)
    stopping_arguments = ("X_val", "y_val", "sample_weight_val")
    needs: ClassVar = {"quantile": ("loss", ("quantile",))}

    def takes_words(self, column: Any) -> bool:
        return bool(column.dtype == "category" or self.pointers({}).get("categorical_features"))

    def declares_categories(self, fit_params: Params) -> bool:
        return self.get("categorical_features") is None or super().declares_categories(fit_params)

    def intake(self) -> Intake:
        bins = self.get("max_bins")
        return Intake(
            min(bins, MOST_CATEGORIES) if isinstance(bins, int) and bins > 1 else MOST_CATEGORIES,
            keeps_gaps=True,
            needs_a_value_in_each_column=True,  # A small subset may well have none.
            keeps_integers=False,
            unsafe_in_names="",
        )

    def mark_categories(self, X: Any, places: tuple[int, ...]) -> Params:
        if places:
            self.set(categorical_features=list(places))
        return {}

    def nest(self, n_rows: int) -> bool | None:
        return None if self._stops_itself(n_rows) else True

    def random_holdout(self, n_rows: int) -> str | None:
        draws_rows = self._stops_itself(n_rows) and self.get("validation_fraction")
        return "early_stopping" if draws_rows else None

    def _stops_itself(self, n_rows: int) -> bool:
        setting = self.get("early_stopping")
        return n_rows > _STOPS_ITSELF_ABOVE if setting == "auto" else bool(setting)

    def loss_weights(self, labels: Any, y: Any) -> Any:
        is_by_loss = self.get("scoring") == "loss"
        return super().loss_weights(labels, y) if is_by_loss else np.ones(len(labels))

    def sharing_bins(self, shared: Cache, params: Params) -> AbstractContextManager[Any]:
        model, bin_data = self.model, self.model._bin_data

        def binned(*rows: Any, is_training_data: bool) -> Any:
            if not is_training_data:
                return bin_data(*rows, is_training_data=False)
            key = content_key(rows, model._bin_mapper.get_params())
            if (found := shared.get(key)) is None:
                found = model._bin_mapper, bin_data(*rows, is_training_data=True)
                shared.put(key, found, found[1].nbytes)
            model._bin_mapper = found[0]
            return found[1]

        return replaced(model, "_bin_data", binned)

    def fit_with(self, train: Dataset, params: Params) -> None:
        settings = self._following_moved_columns(train.X)
        if isinstance(by_label := self.get("class_weight"), dict):
            # It would look the weights up under its own codes of the labels.
            weights = compute_sample_weight(by_label, train.y)
            train = replace(
                train, weights=weights * (1 if train.weights is None else train.weights)
            )
            settings["class_weight"] = None
        with self.changed(**settings):
            super().fit_with(train, params)

    def fit_all_rounds(self, train: Dataset, params: Params, conditions: Conditions) -> None:
        held = None
        if train.has_links and self.random_holdout(len(train)):
            # Among rows of its own drawing it would find those that it has learnt, and never stop.
            size, forward = self.get("validation_fraction"), train.time is not None
            fraction = size if size < 1 else size / len(train)
            train, held = set_aside(train, fraction, forward=forward, seed=conditions.seed)
        if held := self.suited(held, train):
            self._fit_watching(held, train, params)
        else:
            self.fit_with(train, params)

    def fit_rounds(
        self, n_rounds: int, train: Dataset, params: Params, conditions: Conditions
    ) -> None:
        self.set(early_stopping=False)
        super().fit_rounds(n_rounds, train, params, conditions)

    def fit_until_no_gain(
        self, patience: int, train: Dataset, held: Dataset, params: Params
    ) -> int:
        self.set(n_iter_no_change=patience)
        self._fit_watching(held, train, params)
        best_round = max(1, int(self.model.validation_score_.argmax()))
        self.cut(best_round)
        return best_round

    def _fit_watching(self, held: Dataset, train: Dataset, params: Params) -> None:
        self.set(early_stopping=True)
        watched = {"X_val": held.X, "y_val": held.y, "sample_weight_val": held.weights}
        self.fit_with(train, params | watched)

    def _following_moved_columns(self, X: Any) -> Params:
        """It moves its categories to the front, and forgets to tell `interaction_cst`."""
        groups = self.pointers({}).get("interaction_cst")
        if groups is None or not _forgets_interactions():
            return {}
        moved_to = np.argsort(np.argsort(~self._is_category(X), kind="stable"))
        return {"interaction_cst": [moved_to[list(group)].tolist() for group in groups]}

    def _is_category(self, X: Any) -> Any:
        given, places = self.get("categorical_features"), np.arange(X.shape[1])
        if isinstance(given, str):
            is_table = isinstance(X, pd.DataFrame)
            return (X.dtypes == "category").to_numpy() if is_table else places < 0
        given = np.asarray([] if given is None else given)
        if given.dtype.kind == "b":
            return given
        return np.isin(X.columns if given.dtype.kind in "UO" else places, given)


@cache
def _forgets_interactions() -> bool:
    """Asked of the installed release, since a later one may mend it."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    X = np.tile([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]], (4, 1)).astype(float)
    model = HistGradientBoostingRegressor(
        max_iter=1, min_samples_leaf=1, categorical_features=[2], interaction_cst=[[0, 1], [2]]
    )
    # Only a tree that uses both of the first columns can tell three of their pairs apart.
    return len(np.unique(model.fit(X, 2 * X[:, 0] + X[:, 1]).predict(X))) < 3


ADAPTERS: dict[type[Adapter], str] = {
    Tree: "DecisionTree ExtraTree",
    Forest: "RandomForest ExtraTrees",
    GradientBoosting: "GradientBoosting",
    Histogram: "HistGradientBoosting",
}
