"""CatBoost."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params
from halvetune.models.conditions import Conditions
from halvetune.models.ensembles import Booster, Ensemble

IS_SAFE_TO_FORK = True

_SYNONYMS = """
    learning_rate eta, border_count max_bin, depth max_depth, rsm colsample_bylevel,
    random_seed random_state, l2_leaf_reg reg_lambda, loss_function objective,
    iterations n_estimators num_boost_round num_trees, od_wait early_stopping_rounds,
    max_leaves num_leaves, min_data_in_leaf min_child_samples
"""
_CHATTER = ("verbose", "silent", "logging_level")
# It chooses these by the number of rounds, unless they are set.
_CHOSEN_BY_ROUNDS = ("learning_rate", "leaf_estimation_iterations", "max_ctr_complexity")
_FEW_ROUNDS = 200  # Below this, it chooses the last two differently.
# With these, a round rescales all earlier trees.
_RESCALING = ("model_shrink_rate", "langevin", "posterior_sampling", "monotone_constraints")
_ANY_NUMBER_OF_CATEGORIES = 2**30


def adapter_for(owner: type) -> type[Adapter] | None:
    return {
        "CatBoostClassifier": Classifier,
        "CatBoostRegressor": CatBoost,
        "CatBoostRanker": Ranker,
    }.get(owner.__name__)


class CatBoost(Booster):
    depth = ("depth", 6)
    leaves = ("max_leaves", None)
    uses_threads = True  # It ignores threadpoolctl, and takes an unset count for every core.
    forgets_width_when_saved = True
    may_predict_a_column = True
    trees = "iterations"
    default_n_trees = 1000
    default_rate = None
    per_column_settings = ("monotone_constraints", "feature_weights")
    column_settings = ("cat_features", "ignored_features", "text_features", "embedding_features")
    category_settings = ("cat_features",)
    own_stopping = ("early_stopping_rounds", "use_best_model", "od_pval")
    stopping_arguments = ("eval_set", "early_stopping_rounds", "use_best_model")

    @classmethod
    @cache
    def main_names(cls) -> Mapping[str, str]:
        groups = [group.split() for group in _SYNONYMS.split(",")]
        return {name: group[0] for group in groups for name in group}

    def settings(self) -> Params:
        return self.model._init_params  # type: ignore[no-any-return]

    def put(self, settings: Params) -> None:
        """Its own `set_params` refuses a fitted model, and it takes None for a value."""
        merged = (self.settings() | settings).items()
        self.model._init_params = {name: value for name, value in merged if value is not None}
        self.model._canonized_params = None

    def complete(self, searched: Collection[str]) -> str | None:
        super().complete(searched)
        self.put({})
        if self.get("train_dir") is None:  # Or every fit writes into the current folder.
            self.set(allow_writing_files=self.get("allow_writing_files", False))
        if self.settings().keys().isdisjoint(_CHATTER):  # Or the log gets a line for each tree.
            self.set(verbose=False)
        if self.get("bagging_temperature") is None or self.get("bootstrap_type"):
            return None
        self.set(bootstrap_type="Bayesian")
        return "CatBoost gets bootstrap_type: Bayesian, which bagging_temperature is for"

    def why_idle(self, name: str) -> str | None:
        if self.main_name(name) == "max_leaves" and self.get("grow_policy") != "Lossguide":
            return "grow_policy: Lossguide"
        if self.main_name(name) == "min_data_in_leaf" and self._is_symmetric:
            return "grow_policy: Depthwise or Lossguide"
        return None

    @property
    def _is_symmetric(self) -> bool:
        return bool(self.get("grow_policy", "SymmetricTree") == "SymmetricTree")

    def seed(self, seed: int) -> None:
        if self.get("random_seed") is None:
            self.set(random_seed=seed)

    def thread_settings(self) -> list[str]:
        return ["thread_count"]

    def takes_words(self, column: Any) -> bool:
        return not column.isna().any()

    def intake(self) -> Intake:
        return Intake(
            _ANY_NUMBER_OF_CATEGORIES,
            whole_codes=True,
            keeps_gaps=True,
            keeps_integers=False,
            unsafe_in_names="",
            takes_raw_table=bool(self.get("text_features") or self.get("embedding_features")),
        )

    def mark_categories(self, X: Any, places: tuple[int, ...]) -> Params:
        if not places and isinstance(X, pd.DataFrame):
            others = [*self.get("text_features", ()), *self.get("embedding_features", ())]
            places = tuple(
                place
                for place, (name, dtype) in enumerate(X.dtypes.items())
                if dtype.kind == "O" and name not in others and place not in others
            )
        return {"cat_features": list(places)} if places else {}

    def default_scorer(self) -> Any:
        """The same as its own `score`, which takes no weights."""
        return super().default_scorer() or get_scorer("r2")

    def nest(self, n_rows: int) -> str | None:
        is_steady = self.get("learning_rate") and not any(map(self.get, _RESCALING))
        if not (is_steady and self._is_symmetric):  # It cuts no other trees.
            return None
        return "few rounds" if self.n_trees < _FEW_ROUNDS else "many rounds"

    def first_trees(self, n_trees: int) -> Any:
        smaller = self.model.copy()
        smaller.shrink(n_trees)
        return smaller

    def has_a_tree_for_each_round(self) -> bool:
        return bool(self.model.tree_count_ == self.n_trees)

    def thin(self, share: float) -> None:
        if self.get("learning_rate") is None:  # It lengthens its own steps for fewer trees.
            self.shrink_trees(share)
            Ensemble.thin(self, share)
        else:
            super().thin(share)

    def loss_weights(self, labels: Any, y: Any) -> Any:
        """It weighs the rows that it stops on itself."""
        return np.ones(len(labels))

    def fit_until_no_gain(
        self, patience: int, train: Dataset, held: Dataset, params: Params
    ) -> int:
        stopping = {"eval_set": self._pool(held, params), "early_stopping_rounds": patience}
        self.fit_with(train, params | stopping)
        return int(self.model.tree_count_)

    def fit_rounds(
        self, n_rounds: int, train: Dataset, params: Params, conditions: Conditions
    ) -> None:
        """With what it chose for the folds, which one round under their settings shows."""
        if any(self.get(name) is None for name in _CHOSEN_BY_ROUNDS):
            trial = type(self)(deepcopy(self.model))
            end_at_once = SimpleNamespace(after_iteration=lambda info: False)
            as_on_a_fold = replace(conditions, fixed_rounds=None, rounds_used=[])
            trial.fit(train, params | {"callbacks": [end_at_once]}, as_on_a_fold)
            chosen = trial.model.get_all_params()
            self.set(**{name: self.get(name, chosen.get(name)) for name in _CHOSEN_BY_ROUNDS})
        super().fit_rounds(n_rounds, train, params, conditions)

    def _pool(self, rows: Dataset, params: Params) -> Any:
        from catboost import Pool

        pointers = self.pointers(params)
        kinds = {name: pointers.get(name) for name in ("cat_features", "text_features")}
        return Pool(
            rows.X, rows.y, weight=rows.weights, thread_count=1, **kinds | self.queries(rows)
        )


class Classifier(CatBoost):
    label_settings = ("class_weights",)

    @property
    def is_lopsided(self) -> bool:
        """Its statistics of categories count the last label."""
        return True

    def refusal(self) -> str | None:
        if self.get("class_names") is not None:
            return "class_names reorders the classes; remove it, and set data.positive"
        return super().refusal()

    def about_last_label(self) -> list[str]:
        names = ["scale_pos_weight"] if self.get("scale_pos_weight", 1) != 1 else []
        return names + (["monotone_constraints"] if self.get("monotone_constraints") else [])

    def default_scorer(self) -> Any:
        return get_scorer("accuracy")

    def fit_with(self, train: Dataset, params: Params) -> None:
        if self.get("subsample") and len(np.unique(train.y)) > 2:  # Its default then takes none.
            self.set(bootstrap_type=self.get("bootstrap_type", "Bernoulli"))
        if isinstance(weights := self.get("class_weights"), dict):
            # It would order its classes as the mapping does, and scorers take them for sorted.
            self.set(class_weights=[weights.get(each, 1) for each in np.unique(train.y).tolist()])
        super().fit_with(train, params)


class Ranker(CatBoost):
    is_ranker: ClassVar = True

    def takes_weights(self, method: str = "fit") -> bool:
        """Its ranking losses ignore the weights of rows."""
        return method == "score"

    def queries(self, rows: Dataset) -> Params:
        return {"group_id": rows.groups}
