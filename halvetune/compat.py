"""All use of libraries' private APIs, apart from what an adapter knows of its own models."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sklearn.metrics._scorer import _Scorer
from sklearn.utils import _safe_indexing
from sklearn.utils._param_validation import HasMethods, make_constraint


def indexed(values: Any, places: Any, axis: int = 0) -> Any:
    """Some rows or columns of an array, frame, sparse matrix or list."""
    return _safe_indexing(values, places, axis=axis)


class Metric(NamedTuple):
    """What `make_scorer` was given."""

    function: Callable[..., Any]
    greater_is_better: bool
    response_methods: tuple[str, ...]
    arguments: dict[str, Any]  # The scorer's own: to change them changes it.


def is_metric_scorer(scorer: Any) -> bool:
    """Whether `make_scorer` made it, so that it only asks a model for predictions."""
    return type(scorer) is _Scorer


def metric_of(scorer: Any) -> Metric | None:
    if not is_metric_scorer(scorer):
        return None
    methods = scorer._response_method
    methods = (methods,) if isinstance(methods, str) else tuple(methods)
    return Metric(scorer._score_func, scorer._sign > 0, methods, scorer._kwargs)


def declared_constraints(owner: type, name: str) -> list[Any]:
    """What a class says that a parameter may be. Each has `is_satisfied_by` and `hidden`."""
    declared = getattr(owner, "_parameter_constraints", None)
    listed = declared.get(name) if isinstance(declared, Mapping) else None
    try:
        return [make_constraint(each) for each in listed] if isinstance(listed, list) else []
    except ValueError:  # Another library's own kind of constraint.
        return []


def asks_for_methods(constraint: Any) -> bool:
    return isinstance(constraint, HasMethods)


def path_in_workbook(sheet: Any) -> str:
    """Where the XML of one of openpyxl's read-only sheets lies in the file's archive."""
    return str(sheet._worksheet_path)
