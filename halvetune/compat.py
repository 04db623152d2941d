"""All use of libraries' private APIs, apart from what an adapter knows of its own models."""

import io
import pickle
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cloudpickle import cloudpickle
from sklearn.metrics._scorer import _Scorer
from sklearn.model_selection._search import BaseSearchCV as BaseSearchCV
from sklearn.utils import _safe_indexing
from sklearn.utils._param_validation import HasMethods, make_constraint

_MAIN = "__main__"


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


def unpickled_with_own_code(pickled: bytes) -> Any:
    """cloudpickle would copy a script's functions, and put copies of methods into its classes."""
    return _OwnCodeUnpickler(pickled).load()


class _OwnCodeUnpickler(pickle.Unpickler):
    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self._own: list[Any] = []

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        own = self._own

        def function(code: Any, namespace: dict[str, Any], *rest: Any) -> Any:
            known = _in_script(code.co_qualname) if namespace.get("__name__") == _MAIN else None
            if getattr(getattr(known, "__code__", None), "co_code", None) != code.co_code:
                return found(code, namespace, *rest)
            own.append(known)
            return known

        def empty_class(*parts: Any) -> Any:
            _, name, _, members, tracking_id, _ = parts
            known = cloudpickle._DYNAMIC_CLASS_TRACKER_BY_ID.get(tracking_id)
            known = known or (_in_script(name) if members.get("__module__") == _MAIN else None)
            if not isinstance(known, type):
                return found(*parts)
            own.append(known)
            return known

        def fill(code: Any, state: Any) -> Any:
            return code if any(code is each for each in own) else found(code, state)

        hooks = {
            "_make_function": function,
            "_make_skeleton_class": empty_class,
            "_function_setstate": fill,
            "_class_setstate": fill,
        }
        return hooks.get(name, found) if module == cloudpickle.__name__ else found


def _in_script(name: str) -> Any:
    return vars(sys.modules[_MAIN]).get(name)


def path_in_workbook(sheet: Any) -> str:
    """Where the XML of one of openpyxl's read-only sheets lies in the file's archive."""
    return str(sheet._worksheet_path)
