"""What an estimator can take, judged without importing its library."""

from collections.abc import Collection, Mapping
from enum import Enum, auto
from typing import Any

from sklearn.utils import get_tags

# A bound on width for every booster, and HistGradientBoosting's own limit.
_MOST_CATEGORIES = 255
_CATEGORY_PARAMS = (
    "categorical_features",
    "categorical_feature",
    "categorical_column",
    "cat_feature",
    "cat_column",
    "feature_types",
)
_COLUMN_PARAMS = (
    *_CATEGORY_PARAMS,
    "monotonic_cst",
    "interaction_cst",
    "monotone_constraints",
    "interaction_constraints",
    "feature_weights",
    "feature_contri",
)
_NUMERIC_PACKAGES = (
    "cluster decomposition discriminant_analysis ensemble._forest ensemble._gb linear_model "
    "mixture naive_bayes neighbors neural_network preprocessing._data svm tree"
)
_NUMERIC_MODULES = (
    *(f"sklearn.{name}" for name in _NUMERIC_PACKAGES.split()),
    "lightgbm",
    "xgboost",
)


class Booster(Enum):
    """The estimators that take categories and gaps as they are."""

    HISTOGRAM = auto()
    LIGHTGBM = auto()
    XGBOOST = auto()


def booster_of(estimator: Any) -> Booster | None:
    classes = _class_names(estimator)
    if "BaseHistGradientBoosting" in classes:
        return Booster.HISTOGRAM
    if "LGBMModel" in classes:
        return Booster.LIGHTGBM
    if "XGBModel" in classes:
        params = _params(estimator)
        splits_categories = params["booster"] != "gblinear" and params["tree_method"] != "exact"
        return Booster.XGBOOST if splits_categories else None
    return None


def is_from_boosting_library(estimator: Any) -> bool:
    return not _class_names(estimator).isdisjoint({"LGBMModel", "XGBModel"})


def most_categories(estimator: Any, booster: Booster) -> int:
    max_bins = _params(estimator).get("max_bins") if booster is Booster.HISTOGRAM else None
    if isinstance(max_bins, int) and max_bins > 1:
        return min(max_bins, _MOST_CATEGORIES)
    return _MOST_CATEGORIES


def declares_categories(estimator: Any) -> bool:
    """Whether the user has said which columns are categories."""
    params = _params(estimator)
    if "categorical_features" in params and params["categorical_features"] is None:
        return True
    return any(_is_set(params.get(name)) for name in _CATEGORY_PARAMS)


def category_settings(
    booster: Booster, positions: list[int], width: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The estimator's and the fit's parameters that mark these columns as categories."""
    if booster is Booster.HISTOGRAM:
        return {"categorical_features": positions}, {}
    if booster is Booster.LIGHTGBM:
        return {}, {"categorical_feature": positions}
    categories = set(positions)
    types = ["c" if position in categories else "q" for position in range(width)]
    return {"enable_categorical": True, "feature_types": types}, {}


def codes_settings(candidate: Any, n_categories: Mapping[int, int]) -> dict[str, Any]:
    """Undo `category_settings` where the candidate's searched parameters rule them out."""
    booster = booster_of(candidate)
    if booster is None:
        return {"enable_categorical": False, "feature_types": None}
    if booster is not Booster.HISTOGRAM:
        return {}
    most = most_categories(candidate, booster)
    native = [position for position, n in n_categories.items() if n <= most]
    return {"categorical_features": native or None} if len(native) < len(n_categories) else {}


def is_pairwise(estimator: Any) -> bool:
    try:
        return bool(get_tags(estimator).input_tags.pairwise)
    except AttributeError:  # It does not inherit from BaseEstimator.
        return False


def needs_numbers(estimator: Any) -> bool:
    """Whether it is known to; most classes do not say so in their tags."""
    return type(estimator).__module__.startswith(_NUMERIC_MODULES) and not _parts(estimator)


def is_vectorizer(estimator: Any) -> bool:
    return "_VectorizerMixin" in _class_names(estimator)


def column_param(estimator: Any) -> str | None:
    """A parameter that the user set and that points at columns, by place or by name."""
    return next(iter(_column_params(estimator)), None)


def names_columns(estimator: Any, names: Collection[str]) -> bool:
    return any(_mentions(value, names) for value in _column_params(estimator).values())


def takes_sparse(estimator: Any) -> bool:
    """A meta-estimator's tags do not always speak for its parts, so it never does."""
    if _parts(estimator) or not hasattr(estimator, "__sklearn_tags__"):
        return False
    try:
        # XGBoost reads the zeros that a sparse matrix leaves out as gaps.
        return get_tags(estimator).input_tags.sparse and not is_from_boosting_library(estimator)
    except AttributeError:  # A mixin without BaseEstimator behind it.
        return False


def prepares_columns_itself(estimator: Any) -> bool:
    """Whether it wraps a user's pipeline that picks or encodes columns."""
    preparers = {"ColumnTransformer", "_BaseEncoder", "_VectorizerMixin"}
    return any(_class_names(part) & preparers for part in _parts(estimator))


def _class_names(estimator: Any) -> set[str]:
    return {each.__name__ for each in type(estimator).__mro__}


def _params(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params(deep=True))


def _parts(estimator: Any) -> list[Any]:
    return [value for value in _params(estimator).values() if hasattr(value, "fit")]


def _column_params(estimator: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in _params(estimator).items()
        if name.rpartition("__")[2] in _COLUMN_PARAMS and _is_set(value)
    }


def _is_set(value: Any) -> bool:
    general = ("from_dtype", "auto", "pairwise", "no_interactions")
    return value is not None and not (isinstance(value, str) and value in general)


def _mentions(value: Any, names: Collection[str]) -> bool:
    if isinstance(value, str):
        return value in names or value.startswith("name:")
    if isinstance(value, Mapping | list | tuple | set):
        return any(_mentions(each, names) for each in value)
    return False
