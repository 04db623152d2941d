"""What is known about each family of tree ensembles. A subclass may differ, so none counts."""

import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

from halvetune.data.dataset import Dataset

Params = dict[str, Any]
_HISTOGRAM_STOPS_ITSELF_ABOVE = 10_000
# LightGBM's random draws start anew when it goes on. With only these changed, it makes none.
_LIGHTGBM_DRAWLESS = """
    class_weight importance_type learning_rate max_bin max_depth min_child_samples
    min_child_weight min_split_gain n_estimators n_jobs num_leaves random_state reg_alpha
    reg_lambda verbose verbosity
"""


@dataclass(frozen=True)
class Family:
    trees: str  # The parameter that counts them.
    is_booster: bool
    # Whether a larger model's first trees are the smaller model, given the parameters and rows.
    is_nested: Callable[[Any, int], bool]
    first_trees: Callable[[Any, int], Any]
    # Sets a fitted model to go on to so many trees, and gives the parameters for that fit;
    # None if it might not end exactly as a cold fit does.
    resume: Callable[[Any, int], Params | None] = lambda model, n_trees: None
    # Sets a model to stop on the given rows, and gives the parameters for its fit.
    stop_early: Callable[[Any, Dataset, int], Params] | None = None
    rounds_used: Callable[[Any], int] = lambda model: 0
    # The parameters that make a model train for exactly this many rounds.
    fixed_rounds: Callable[[Any, int], Params] = lambda model, rounds: {"n_estimators": rounds}
    # Whether a fitted model has a tree for each of its rounds, so that it can be cut by count.
    is_gapless: Callable[[Any], bool] = lambda model: True


def _sliced(trees: str, attribute: str) -> Callable[[Any, int], Any]:
    def first_trees(model: Any, n_trees: int) -> Any:
        smaller = copy(model)
        setattr(smaller, attribute, getattr(model, attribute)[:n_trees])
        setattr(smaller, trees, n_trees)
        return smaller

    return first_trees


def _warm_start(trees: str) -> Callable[[Any, int], Params]:
    def resume(model: Any, n_trees: int) -> Params:
        # A warning about going on with other rows, and these are the same.
        warnings.filterwarnings("ignore", "class_weight presets")
        model.set_params(**{trees: n_trees, "warm_start": True})
        return {}

    return resume


def histogram_stops_itself(model: Any, n_rows: int) -> bool:
    if model.early_stopping == "auto":
        return n_rows > _HISTOGRAM_STOPS_ITSELF_ABOVE
    return bool(model.early_stopping)


def histogram_stop_early(model: Any, rows: Dataset, rounds: int) -> Params:
    model.set_params(early_stopping=True, n_iter_no_change=rounds)
    return {"X_val": rows.X, "y_val": rows.y, "sample_weight_val": rows.weights}


def lightgbm_settings(model: Any, main_name: str) -> Params:
    """What the model sets one of LightGBM's parameters to, under any of its names."""
    from lightgbm.basic import _ConfigAliases

    names = _ConfigAliases.get(main_name)
    return {name: value for name, value in vars(model).items() if name in names}


def only_adds_trees(model: Any) -> bool:
    """False for boosters such as dart, whose later rounds change what earlier ones built."""
    if family_of(model) is LIGHTGBM:
        return set(lightgbm_settings(model, "boosting").values()) <= {"gbdt", "gbrt", "goss"}
    return getattr(model, "booster", None) in (None, "gbtree")


def _lightgbm_is_nested(model: Any, n_rows: int) -> bool:
    return only_adds_trees(model) and len(lightgbm_settings(model, "num_iterations")) == 1


def _lightgbm_first_trees(model: Any, n_trees: int) -> Any:
    smaller = copy(model)
    text = model.booster_.model_to_string(num_iteration=n_trees)
    smaller._Booster = type(model.booster_)(model_str=text)
    return smaller


def _lightgbm_resume(model: Any, n_trees: int) -> Params | None:
    defaults = type(model)().get_params()
    changed = {name for name, value in model.get_params().items() if value != defaults.get(name)}
    if not changed.issubset(_LIGHTGBM_DRAWLESS.split()):
        return None
    model.set_params(n_estimators=n_trees - model.n_estimators)
    return {"init_model": model.booster_}


def _lightgbm_stop_early(model: Any, rows: Dataset, rounds: int) -> Params:
    from lightgbm import early_stopping

    # Its successor, eval_y, leaves a classifier's labels uncoded, and so stops on nonsense.
    warnings.filterwarnings("ignore", "The argument 'eval_set' is deprecated")
    weights = None if rows.weights is None else [rows.weights]
    stop = early_stopping(rounds, verbose=False)
    return {"eval_set": [(rows.X, rows.y)], "eval_sample_weight": weights, "callbacks": [stop]}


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
    resume=_warm_start("n_estimators"),
)
GRADIENT = Family(
    "n_estimators",
    is_booster=True,
    is_nested=lambda model, n_rows: model.n_iter_no_change is None,
    first_trees=_sliced("n_estimators", "estimators_"),
    resume=_warm_start("n_estimators"),
)
HISTOGRAM = Family(
    "max_iter",
    is_booster=True,
    is_nested=lambda model, n_rows: not histogram_stops_itself(model, n_rows),
    first_trees=_sliced("max_iter", "_predictors"),
    resume=_warm_start("max_iter"),
    stop_early=histogram_stop_early,
    rounds_used=lambda model: max(1, int(model.validation_score_.argmax())),
    fixed_rounds=lambda model, rounds: {"max_iter": rounds, "early_stopping": False},
)
LIGHTGBM = Family(
    "n_estimators",
    is_booster=True,
    is_nested=_lightgbm_is_nested,
    first_trees=_lightgbm_first_trees,
    resume=_lightgbm_resume,
    stop_early=_lightgbm_stop_early,
    rounds_used=lambda model: int(model.best_iteration_ or model.n_estimators_),
    fixed_rounds=lambda model, n: dict.fromkeys(lightgbm_settings(model, "num_iterations"), n),
    # A round whose sample of rows or columns allows no split leaves no tree.
    is_gapless=lambda model: model.booster_.current_iteration() == model.n_estimators,
)
XGBOOST = Family(
    "n_estimators",
    is_booster=True,
    is_nested=lambda model, n_rows: only_adds_trees(model) and not model.callbacks,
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
    count = getattr(model, family.trees)
    return 100 if count is None else int(count)  # XGBoost leaves its default unset.
