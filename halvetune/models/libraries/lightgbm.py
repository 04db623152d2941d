"""LightGBM."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cache
from threading import get_ident
from typing import Any, ClassVar, NamedTuple

import numpy as np

from halvetune.data.dataset import Dataset
from halvetune.data.preprocess.intake import Intake
from halvetune.models.adapter import Adapter, Params, arguments_of, replaced
from halvetune.models.cache import Cache, content_key
from halvetune.models.ensembles import MOST_CATEGORIES, Booster, leaf_size_factor, shrink_count

IS_SAFE_TO_FORK = True

# Its random draws start anew when it goes on. With only these changed, it makes none.
_DRAWLESS = """
    class_weight importance_type learning_rate max_bin max_depth min_child_samples
    min_child_weight min_split_gain n_estimators n_jobs num_leaves random_state reg_alpha
    reg_lambda verbose verbosity
"""
_ROW_SHARES = ("subsample", "pos_bagging_fraction", "neg_bagging_fraction")
_FOR_DART = ("drop_rate", "max_drop", "skip_drop", "xgboost_dart_mode", "uniform_drop")
# These have no part in binning, apart from what `_filtering_leaf_size` says.
_AFTER_BINNING = """
    bagging_fraction bagging_freq cat_l2 cat_smooth extra_trees feature_fraction
    feature_fraction_bynode lambda_l1 lambda_l2 learning_rate max_depth min_data_in_leaf
    min_gain_to_split min_sum_hessian_in_leaf num_leaves scale_pos_weight
""".split()  # noqa: SIM905
_DEFAULT_LEAF_SIZE = 20
_BYTES_OF_A_CELL, _BYTES_OF_A_ROW = 2, 8


class _Bins(NamedTuple):
    dataset: Any
    leaf_size: float

    def suit(self, leaf_size: float) -> bool:
        """Whether binning with that leaf size would drop the same columns."""
        if leaf_size == self.leaf_size:
            return True
        columns = range(self.dataset.num_feature())
        return leaf_size < self.leaf_size and all(map(self.dataset.feature_num_bin, columns))

    @property
    def n_bytes(self) -> int:
        of_a_row = _BYTES_OF_A_ROW + _BYTES_OF_A_CELL * self.dataset.num_feature()
        return int(self.dataset.num_data() * of_a_row)


def adapter_for(owner: type) -> type[Adapter] | None:
    if owner.__name__ == "LGBMRanker":
        return Ranker
    return LightGBM if owner.__name__ in ("LGBMClassifier", "LGBMRegressor", "LGBMModel") else None


class LightGBM(Booster):
    uses_threads = True  # It ignores threadpoolctl, and takes an unset count for every core.
    leaves = ("num_leaves", 31)
    per_column_settings = ("monotone_constraints", "feature_contri", "max_bin_by_feature")
    column_settings = ("categorical_feature", "interaction_constraints")
    category_settings = ("categorical_feature",)
    own_stopping = ("early_stopping_round",)
    stopping_arguments = ("callbacks", "eval_set", "eval_X", "eval_y", "eval_sample_weight")

    @classmethod
    @cache
    def main_names(cls) -> Mapping[str, str]:
        from lightgbm.basic import _ConfigAliases

        aliases = _ConfigAliases._get_all_param_aliases()
        return {alias: main for main, names in aliases.items() for alias in names}

    @classmethod
    def overruled_by(cls, name: str, defaults: Params) -> str | None:
        # It prefers the main name, then the shortest alias; rounds are settled before that.
        mains = cls.main_names()
        if (main := mains.get(name, name)) in (name, "num_iterations"):
            return None
        for other, default in defaults.items():
            is_rival = default is not None and mains.get(other) == main
            if is_rival and (other == main or (len(other), other) < (len(name), name)):
                return other
        return None

    def complete(self, searched: Collection[str]) -> str | None:
        super().complete(searched)
        is_searched = "bagging_freq" in map(self.main_names().get, searched)
        if is_searched or self.get("subsample_freq") or self._uses_goss or not self._samples_rows:
            return None
        self.set(subsample_freq=1)
        return "LightGBM gets subsample_freq: 1, without which it would train on every row"

    def why_idle(self, name: str) -> str | None:
        main = self.main_names().get(name)
        if main in _FOR_DART and self.get("boosting_type") != "dart":
            return "boosting_type: dart"
        if main in ("top_rate", "other_rate") and not self._uses_goss:
            return "data_sample_strategy: goss"
        if main == "bagging_freq" and not self._samples_rows:
            return "a subsample below 1"
        if main == "linear_lambda" and not self.get("linear_tree"):
            return "linear_tree: true"
        return None

    @property
    def _samples_rows(self) -> bool:
        return any(self.get(name, 1) != 1 for name in _ROW_SHARES)

    @property
    def _uses_goss(self) -> bool:
        return "goss" in (self.get("boosting_type"), self.get("data_sample_strategy"))

    def thread_settings(self) -> list[str]:
        return ["n_jobs", *self.aliases_given("n_jobs")]

    def takes_words(self, column: Any) -> bool:
        return bool(column.dtype == "category")

    def intake(self) -> Intake:
        unsafe = '",:[]{}\t\r\n'
        return Intake(
            MOST_CATEGORIES, keeps_gaps=True, keeps_integers=False, unsafe_in_names=unsafe
        )

    def mark_categories(self, X: Any, places: tuple[int, ...]) -> Params:
        return {"categorical_feature": list(places)} if places else {}

    def about_last_label(self) -> list[str]:
        weighing = ("scale_pos_weight", "pos_bagging_fraction", "neg_bagging_fraction")
        names = [name for name in weighing if self.get(name, 1) != 1]
        if self.get("monotone_constraints") is not None:
            names.append("monotone_constraints")
        if "average_precision" in str(self.get("metric")):
            names.append("metric")
        return names

    @property
    def steps_add_up(self) -> bool:
        return self.get("boosting_type") in ("gbdt", "gbrt", "goss")

    def nest(self, n_rows: int) -> bool | None:
        return self.steps_add_up or None

    def first_trees(self, n_trees: int) -> Any:
        smaller, booster = copy(self.model), self.model.booster_
        smaller._Booster = type(booster)(model_str=booster.model_to_string(num_iteration=n_trees))
        return smaller

    def resume(self, n_trees: int) -> Params | None:
        model, defaults = self.model, type(self.model)().get_params()
        changed = {name for name, v in model.get_params().items() if v != defaults.get(name)}
        if not changed.issubset(_DRAWLESS.split()):
            return None
        model.set_params(n_estimators=n_trees - model.n_estimators)
        return {"init_model": model.booster_}

    def has_a_tree_for_each_round(self) -> bool:
        """A round whose sample of rows or columns allows no split leaves no tree."""
        return bool(self.model.booster_.current_iteration() == self.n_trees)

    def shrink_trees(self, share: float) -> None:
        super().shrink_trees(share)
        shrink_count(self, "min_child_samples", None, leaf_size_factor(share))
        self.set(feature_pre_filter=False)  # Then all leaf sizes share their bins.

    @contextmanager
    def sharing_bins(self, shared: Cache, params: Params) -> Iterator[None]:
        import lightgbm.sklearn as interface

        make, new, thread = vars(interface)["Dataset"], {}, get_ident()
        is_first = iter([params.get("init_model") is None])  # Going on needs the raw rows.

        def dataset(params: Params, **rows: Any) -> Any:
            # Later ones are the rows to stop on, and other threads have fits of their own.
            if get_ident() != thread or not next(is_first, False):
                return make(params=params, **rows)
            settings = {self.main_name(name): value for name, value in params.items()}
            binning = {name: v for name, v in settings.items() if name not in _AFTER_BINNING}
            key = content_key(rows, repr(sorted(binning.items())))
            leaf_size = self._filtering_leaf_size
            if (bins := shared.get(key)) and bins.suit(leaf_size):
                bins.dataset.params = dict(params)
                return bins.dataset
            new[key] = _Bins(make(params=params, **rows), leaf_size)
            return new[key].dataset

        with replaced(interface, "Dataset", dataset):
            yield
        for key, bins in new.items():
            shared.put(key, bins, bins.n_bytes)

    @property
    def _filtering_leaf_size(self) -> float:
        """Binning drops the columns that cannot be split into leaves of this size."""
        is_filtering = self.get("feature_pre_filter", True)
        return float(self.get("min_data_in_leaf", _DEFAULT_LEAF_SIZE)) if is_filtering else 0.0

    def loss_weights(self, labels: Any, y: Any) -> Any:
        if self.get("metric") is not None:
            return np.ones(len(labels))
        weights = super().loss_weights(labels, y)
        if len(labels) == 2 and self.get("is_unbalance"):
            return weights / np.unique(y, return_counts=True)[1] * len(y)
        return weights * [1, self.get("scale_pos_weight", 1)] if len(labels) == 2 else weights

    def fit_until_no_gain(
        self, patience: int, train: Dataset, held: Dataset, params: Params
    ) -> int:
        from lightgbm import early_stopping

        stop = early_stopping(
            patience,
            first_metric_only=bool(self.get("first_metric_only")),
            min_delta=self.get("early_stopping_min_delta", 0.0),
            verbose=False,
        )
        params = params | {f"eval_{name}": [value] for name, value in self.queries(held).items()}
        params |= {"callbacks": [stop], "eval_sample_weight": [held.weights]}
        if "eval_X" not in arguments_of(self.model.fit):  # Before release 4.7.
            self.fit_with(train, params | {"eval_set": [(held.X, held.y)]})
        elif hasattr(self.model, "predict_proba"):
            self._fit_on_codes(train, held, params)
        else:
            self.fit_with(train, params | {"eval_X": held.X, "eval_y": held.y})
        return int(self.model.best_iteration_ or self.model.n_estimators_)

    def _fit_on_codes(self, train: Dataset, held: Dataset, params: Params) -> None:
        """It codes the labels of `y` but not those of `eval_y`, and would stop on nonsense."""
        labels, codes = np.unique(train.y, return_inverse=True)
        weights = self.get("class_weight")
        if isinstance(weights, dict):
            weights = dict(enumerate(weights.get(label, 1) for label in labels.tolist()))
        params = params | {"eval_X": held.X, "eval_y": np.searchsorted(labels, held.y)}
        with self.changed(class_weight=weights):
            self.fit_with(train.with_y(codes), params)
        self.model._classes = self.model._le.classes_ = labels


class Ranker(LightGBM):
    is_ranker: ClassVar = True

    def queries(self, rows: Dataset) -> Params:
        return {"group": np.bincount(np.asarray(rows.groups))}
