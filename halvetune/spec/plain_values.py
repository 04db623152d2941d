"""A spec given from Python, as the plain values that YAML could have held."""

import math
import os
from collections.abc import Mapping
from typing import Any

from halvetune.errors import KeyPath, MistakeCollector
from halvetune.keys.limits import MAX_VALUES, Allowance


def make_plain(value: Any, source: str) -> Any:
    """A deep copy of lists, dicts and scalars. Live objects raise `Mistakes`."""
    found = MistakeCollector()
    plain = _plain(value, (), Allowance(source), found)
    found.raise_if_any()
    return plain


def _plain(value: Any, key: KeyPath, allowance: Allowance, found: MistakeCollector) -> Any:
    allowance.spend(len(key), len(value) if isinstance(value, str) else 0)
    if hasattr(value, "tolist") and not isinstance(value, type):
        if (size := getattr(value, "size", 0)) > MAX_VALUES:
            allowance.spend(len(key), values=size)
        value = value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and math.isnan(value):
        return math.nan  # Containers compare by identity first, so equal specs stay equal.
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(item, (*key, n), allowance, found) for n, item in enumerate(value)]
    if isinstance(value, Mapping):
        names = [_plain(name, key, allowance, found) for name in value]
        if not any(isinstance(name, list | dict) for name in names):
            pairs = zip(names, value.values(), strict=True)
            return {name: _plain(item, (*key, name), allowance, found) for name, item in pairs}
        found.add(key, "a key must be text or a number")
    else:
        found.add(key, f"a spec holds plain values, not live objects; write {_form_for(value)}")
    return None


def _form_for(value: Any) -> str:
    if hasattr(value, "rvs") and hasattr(value, "dist"):
        return repr({value.dist.name: list(value.args) or value.kwds})
    if hasattr(value, "named_steps") and not isinstance(value, type):
        return "{'steps': {name: estimator, ...}}"
    if any(hasattr(value, method) for method in ("get_params", "get_n_splits", "rvs")):
        path = _import_path(value if isinstance(value, type) else type(value))
        return f"{{'class': {path!r}, 'params': {{...}}}}"
    if callable(value) and hasattr(value, "__qualname__"):
        return f"{{'function': {_import_path(value)!r}}}"
    return f"this {type(value).__name__} as text, a number, a list or a mapping, or name its file"


def _import_path(named: Any) -> str:
    public_module = str(getattr(named, "__module__", "module")).split("._")[0]
    return f"{public_module}.{named.__qualname__}"
