"""What is known about each family of tree ensembles. A subclass may differ, so none counts."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from inspect import signature
from typing import Any

from halvetune.data.dataset import Dataset

Params = dict[str, Any]
_HISTOGRAM_STOPS_ITSELF_ABOVE = 10_000


@dataclass(frozen=True)
class Family:
    trees: str  # The parameter that counts them.
    is_booster: bool
    # Whether a larger model's first trees are the smaller model, given the parameters and rows.
    is_nested: Callable[[Any, int], bool]
    first_trees: Callable[[Any, int], Any]
    warm_starts: bool = False  # Whether it adds trees exactly as a cold fit would.
    # Sets a model to stop on the given rows, and gives the parameters for its fit.
    stop_early: Callable[[Any, Dataset, int], Params] | None = None
    rounds_used: Callable[[Any], int] = lambda model: 0


def _sliced(trees: str, attribute: str) -> Callable[[Any, int], Any]:
    def first_trees(model: Any, n_trees: int) -> Any:
        smaller = copy(model)
        setattr(smaller, attribute, getattr(model, attribute)[:n_trees])
        setattr(smaller, trees, n_trees)
        return smaller

    return first_trees


def _histogram_is_nested(model: Any, n_rows: int) -> bool:
    if model.early_stopping == "auto":
        return n_rows <= _HISTOGRAM_STOPS_ITSELF_ABOVE
    return not model.early_stopping


def _histogram_stop_early(model: Any, rows: Dataset, rounds: int) -> Params:
    model.set_params(early_stopping=True, n_iter_no_change=rounds)
    return {"X_val": rows.X, "y_val": rows.y, "sample_weight_val": rows.weights}


def _lightgbm_is_nested(model: Any, n_rows: int) -> bool:
    params = model.get_params()
    kinds = {params.get(name) or "gbdt" for name in ("boosting_type", "boosting", "boost")}
    counts_otherwise = any(
        name.startswith(("num_iter", "num_boost", "num_round")) for name in params
    )
    return kinds <= {"gbdt", "goss"} and not counts_otherwise


def _lightgbm_first_trees(model: Any, n_trees: int) -> Any:
    smaller = copy(model)
    text = model.booster_.model_to_string(num_iteration=n_trees)
    smaller._Booster = type(model.booster_)(model_str=text)
    return smaller


def _lightgbm_stop_early(model: Any, rows: Dataset, rounds: int) -> Params:
    from lightgbm import early_stopping

    has_eval_x = "eval_X" in signature(model.fit).parameters
    data = {"eval_X": rows.X, "eval_y": rows.y} if has_eval_x else {"eval_set": [(rows.X, rows.y)]}
    weights = None if rows.weights is None else [rows.weights]
    stop = early_stopping(rounds, verbose=False)
    return data | {"eval_sample_weight": weights, "callbacks": [stop]}


def _xgboost_first_trees(model: Any, n_trees: int) -> Any:
    smaller = copy(model)
    smaller._Booster = model.get_booster()[:n_trees]
    return smaller


def _xgboost_stop_early(model: Any, rows: Dataset, rounds: int) -> Params:
    model.set_params(early_stopping_rounds=rounds)
    weights = None if rows.weights is None else [rows.weights]
    return {"eval_set": [(rows.X, rows.y)], "sample_weight_eval_set": weights, "verbose": False}


FOREST = Family(
    "n_estimators",
    is_booster=False,
    is_nested=lambda model, n_rows: True,
    first_trees=_sliced("n_estimators", "estimators_"),
    warm_starts=True,
)
GRADIENT = Family(
    "n_estimators",
    is_booster=True,
    is_nested=lambda model, n_rows: model.n_iter_no_change is None,
    first_trees=_sliced("n_estimators", "estimators_"),
    warm_starts=True,
)
HISTOGRAM = Family(
    "max_iter",
    is_booster=True,
    is_nested=_histogram_is_nested,
    first_trees=_sliced("max_iter", "_predictors"),
    warm_starts=True,
    stop_early=_histogram_stop_early,
    rounds_used=lambda model: max(1, int(model.validation_score_.argmax())),
)
LIGHTGBM = Family(
    "n_estimators",
    is_booster=True,
    is_nested=_lightgbm_is_nested,
    first_trees=_lightgbm_first_trees,
    stop_early=_lightgbm_stop_early,
    rounds_used=lambda model: int(model.best_iteration_ or model.n_estimators_),
)
XGBOOST = Family(
    "n_estimators",
    is_booster=True,
    is_nested=lambda model, n_rows: model.booster in (None, "gbtree") and not model.callbacks,
    first_trees=_xgboost_first_trees,
    stop_early=_xgboost_stop_early,
    rounds_used=lambda model: int(model.best_iteration) + 1,
)

_FAMILIES = {
    (library, stem + task): family
    for library, stem, family in [
        ("sklearn", "RandomForest", FOREST),
        ("sklearn", "ExtraTrees", FOREST),
        ("sklearn", "GradientBoosting", GRADIENT),
        ("sklearn", "HistGradientBoosting", HISTOGRAM),
        ("lightgbm", "LGBM", LIGHTGBM),
        ("xgboost", "XGB", XGBOOST),
    ]
    for task in ("Classifier", "Regressor")
}


def family_of(model: Any) -> Family | None:
    return _FAMILIES.get((type(model).__module__.partition(".")[0], type(model).__name__))


def n_trees(model: Any, family: Family) -> int:
    return int(getattr(model, family.trees) or 100)  # XGBoost leaves its default unset.
