"""XGBoost."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from copy import copy
from functools import cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params, replaced
from halvetune.models.cache import Cache, content_key
from halvetune.models.ensembles import MOST_CATEGORIES, Booster, leaf_size_factor

IS_SAFE_TO_FORK = True

_ALIASES = {
    "eta": "learning_rate",
    "min_split_loss": "gamma",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "seed": "random_state",
    "nthread": "n_jobs",
}
# It has no list to ask for: these reach its core, but are not in its constructors.
_EXTRAS = """
    aft_loss_distribution aft_loss_distribution_scale boost_from_average default_direction
    disable_default_eval_metric feature_selector huber_slope lambdarank_bias_norm
    lambdarank_normalization lambdarank_num_pair_per_sample lambdarank_pair_method
    lambdarank_score_normalization lambdarank_unbiased max_cached_hist_node ndcg_exp_gain
    normalize_type num_class num_target one_drop opt_dense_col process_type quantile_alpha
    rate_drop refresh_leaf sample_type seed_per_iteration skip_drop sparse_threshold top_k
    tweedie_variance_power updater
"""
_FOR_DART = ("rate_drop", "one_drop", "skip_drop", "sample_type", "normalize_type")
_FOR_TREES = """
    colsample_bylevel colsample_bynode colsample_bytree gamma grow_policy max_bin max_depth
    max_leaves min_child_weight subsample
"""
_FIRST_TO_DROP_TREES_WITHOUT_DART = (3, 3)
_BINNING = ("booster", "device", "max_bin", "sparse_threshold", "tree_method", "updater")
_BYTES_OF_A_CELL = 4  # Binned rows are kept both by row and by column.


def adapter_for(owner: type) -> type[Adapter] | None:
    return {
        "XGBModel": XGBoost,
        "XGBRegressor": XGBoost,
        "XGBClassifier": Classifier,
        "XGBRanker": Ranker,
    }.get(owner.__name__)


class XGBoost(Booster):
    uses_threads = True  # It takes an unset count for every core.
    default_rate = 0.3
    depth = ("max_depth", 6)
    leaves = ("max_leaves", None)
    tuple_settings = ("monotone_constraints",)
    per_column_settings = ("monotone_constraints", "feature_types", "feature_weights")
    column_settings = ("interaction_constraints",)
    category_settings = ("feature_types",)
    own_stopping = ("early_stopping_rounds",)
    stopping_arguments = ("eval_set", "sample_weight_eval_set")

    @classmethod
    @cache
    def main_names(cls) -> Mapping[str, str]:
        return {name: name for name in (*_EXTRAS.split(), *_ALIASES.values())} | _ALIASES

    def settings(self) -> Params:
        settings = super().settings()
        return settings | (settings.pop("kwargs", None) or {})

    def why_idle(self, name: str) -> str | None:
        from xgboost import __version__

        is_old = tuple(map(int, __version__.split(".")[:2])) < _FIRST_TO_DROP_TREES_WITHOUT_DART
        if name in _FOR_DART and is_old and self.get("booster") != "dart":
            return "booster: dart"
        if self.main_names().get(name, name) in _FOR_TREES.split() and self._is_linear:
            return "booster: gbtree"
        if name == "max_bin" and self.get("tree_method") == "exact":
            return "tree_method: hist"
        return None

    @property
    def _is_linear(self) -> bool:
        return bool(self.get("booster") == "gblinear")

    def thread_settings(self) -> list[str]:
        return ["n_jobs", *self.aliases_given("n_jobs")]

    def takes_words(self, column: Any) -> bool:
        return bool(column.dtype == "category")

    def intake(self) -> Intake:
        # Never sparse: it reads the zeros that a sparse matrix leaves out as gaps.
        if self._is_linear or self.get("tree_method") == "exact":
            return Intake(keeps_integers=False)
        return Intake(MOST_CATEGORIES, keeps_gaps=True, keeps_integers=False, unsafe_in_names="[]<")

    def mark_categories(self, X: Any, places: tuple[int, ...]) -> Params:
        if places:
            types = ["c" if place in places else "q" for place in range(X.shape[1])]
            self.set(enable_categorical=True, feature_types=types)
        elif isinstance(X, pd.DataFrame) and (X.dtypes == "category").any():
            self.set(enable_categorical=True)
        return {}

    @property
    def steps_add_up(self) -> bool:
        drops_trees = self.get("booster") == "dart" or self.get("rate_drop") or self.get("one_drop")
        return not (drops_trees or self._is_linear)

    @property
    def can_stop(self) -> bool:
        return self.steps_add_up and not self.name.startswith("XGBRF")

    def nest(self, n_rows: int) -> bool | None:
        return (self.steps_add_up and not self.get("callbacks")) or None

    def first_trees(self, n_trees: int) -> Any:
        smaller = copy(self.model)
        smaller._Booster = self.model.get_booster()[:n_trees]
        return smaller

    def shrink_trees(self, share: float) -> None:
        if not self._is_linear:
            super().shrink_trees(share)
            # It is a sum over rows, and so with rare classes a subset could not split at all.
            self.set(min_child_weight=self.get("min_child_weight", 1) * leaf_size_factor(share))

    def sharing_bins(self, shared: Cache, params: Params) -> AbstractContextManager[Any]:
        from xgboost import QuantileDMatrix

        create = self.model._create_dmatrix

        def matrix(ref: Any, **rows: Any) -> Any:
            if ref is not None or rows.get("base_margin") is not None:
                return create(ref, **rows)
            key = content_key(rows, [self.get(name) for name in _BINNING])
            if (found := shared.get(key)) is None:
                found = create(ref, **rows)
                if isinstance(found, QuantileDMatrix):  # Others are binned anew by each fit.
                    shared.put(key, found, _BYTES_OF_A_CELL * found.num_row() * found.num_col())
            return found

        return replaced(self.model, "_create_dmatrix", matrix)

    def fit_until_no_gain(
        self, patience: int, train: Dataset, held: Dataset, params: Params
    ) -> int:
        params = params | {f"eval_{name}": [value] for name, value in self.queries(held).items()}
        params |= {"eval_set": [(held.X, held.y)], "verbose": False}
        if held.weights is not None:
            params["sample_weight_eval_set"] = [held.weights]
        with self.changed(early_stopping_rounds=patience):
            self.fit_with(train, params)
        return int(self.model.best_iteration) + 1


class Classifier(XGBoost):
    @property
    def is_lopsided(self) -> bool:
        """Its category splits depend on the labels' order, but users' functions need their own."""
        return not any(callable(self.get(name)) for name in ("objective", "eval_metric"))

    @property
    def needs_numbered_labels(self) -> bool:
        return True

    def about_last_label(self) -> list[str]:
        neutral = {"scale_pos_weight": 1, "base_score": 0.5}
        names = [name for name, value in neutral.items() if self.get(name, value) != value]
        return names + (["monotone_constraints"] if self.get("monotone_constraints") else [])

    def loss_weights(self, labels: Any, y: Any) -> Any:
        if len(labels) == 2 and self.get("eval_metric") is None:
            return np.array([1, self.get("scale_pos_weight", 1)])
        return np.ones(len(labels))


class Ranker(XGBoost):
    is_ranker: ClassVar = True

    def takes_weights(self, method: str = "fit") -> bool:
        """It weighs only whole queries."""
        return method == "score"

    def queries(self, rows: Dataset) -> Params:
        return {"qid": rows.groups}
