"""Digests of live objects. Code that cannot be imported by name counts with all that it uses."""

import sys
from collections.abc import Iterator
from functools import cached_property, reduce
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from joblib.hashing import NumpyHasher
from pandas.api.extensions import ExtensionArray
from scipy import sparse

MAIN = "__main__"
_INSTALLED = {"site-packages", "dist-packages"}
# Python and scikit-learn keep these on a class for themselves.
_BOOKKEEPING = ("_abc_", "_sklearn_", "__slotnames__", "__firstlineno__", "__doc__", "__dict__")


def digest(value: Any, modules_used: set[str] | None = None) -> str:
    """Adds to `modules_used` those whose code counts only by its name."""
    return str(_Hasher(set() if modules_used is None else modules_used).hash(value))


def import_path_of(code: Any) -> str | None:
    """None for a lambda or a closure, and for what a script or a notebook defines."""
    module, name = code.__module__, code.__qualname__
    found = reduce(
        lambda at, part: getattr(at, part, None), name.split("."), sys.modules.get(module)
    )
    is_importable = module == "builtins" or (module != MAIN and found is code)
    return f"{module}.{name}" if is_importable else None


def is_installed(source: Path) -> bool:
    """Else it is the user's own code, which may be edited at any time."""
    return not _INSTALLED.isdisjoint(source.parts)


class _Hasher(NumpyHasher):  # type: ignore[misc]
    def __init__(self, modules_used: set[str]) -> None:
        super().__init__()
        self._modules_used = modules_used
        self._seen: dict[int, int] = {}

    def save(self, value: Any) -> None:
        try:
            super().save(self._essence(value))
        except Exception:  # It cannot be pickled. Its text mostly has its address.
            super().save(repr(value))

    def _essence(self, value: Any) -> Any:
        match value:
            case ModuleType():
                self._modules_used.add(value.__name__)
                return value.__name__
            case type() | FunctionType():
                return self._definition(value)
            case CodeType():  # Not its file or line, which change with edits that do not matter.
                return value.co_code, value.co_names, value.co_consts
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case set() | frozenset():
                return sorted(digest(item, self._modules_used) for item in value)
            case dict() if type(value) is dict:  # Their order may matter.
                return {n: item for n, item in enumerate(value.items())}  # noqa: C416
        if "__wrapped__" in getattr(value, "__dict__", ()) or hasattr(type(value), "__wrapped__"):
            return type(value), value.__wrapped__, getattr(value, "__dict__", None)
        return _without_layout(value)

    def _definition(self, value: type | FunctionType) -> Any:
        if path := import_path_of(value):
            self._modules_used.add(value.__module__)
            return path
        if id(value) in self._seen:
            return self._seen[id(value)]
        self._seen[id(value)] = len(self._seen)
        if isinstance(value, type):
            members = [each for each in vars(value).items() if not each[0].startswith(_BOOKKEEPING)]
            return value.__bases__, members
        names = sorted(value.__globals__.keys() & set(_names(value.__code__)))
        used = [value.__globals__[name] for name in names]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, used


def _without_layout(value: Any) -> Any:
    """The same rows may lie in memory in many ways."""
    if isinstance(value, pd.DataFrame):
        return value.columns, value.index, [column.array for _, column in value.items()]
    if isinstance(value, pd.Series):
        return value.name, value.index, value.array
    if isinstance(value, pd.Index | ExtensionArray):
        return str(value.dtype), getattr(value.dtype, "categories", None), np.asarray(value)
    if sparse.issparse(value):
        rows = value.tocsr().sorted_indices()
        return rows.shape, rows.data, rows.indices, rows.indptr
    if type(value) is np.ndarray:
        return (
            (value.shape, value.ravel().tolist())
            if value.dtype == object
            else np.asarray(value, order="C")
        )
    return value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
