"""Rules between keys. They read the raw spec, so they run even when single keys are wrong."""

from collections.abc import Iterator
from typing import Any

from halvetune.errors import KeyPath, Mistake
from halvetune.keys.kinds import subspaces_of
from halvetune.methods.rules import broken_settings

_Raw = dict[Any, Any]


def broken_rules(raw: _Raw) -> Iterator[Mistake]:
    given = _without_nulls(raw)
    if isinstance(given.get("data"), dict):
        yield from _data_rules(_without_nulls(given["data"]))
    yield from _space_rules(given)
    yield from broken_settings(given)


def _without_nulls(raw: _Raw) -> _Raw:
    return {key: value for key, value in raw.items() if value is not None}


def _exactly_one(given: _Raw, parent: KeyPath, first: str, second: str) -> Iterator[Mistake]:
    if first in given and second in given:
        yield Mistake((*parent, second), f"{first} is given too; keep one of them")
    elif first not in given and second not in given:
        yield Mistake((*parent, first), f"missing; give {first} or {second}")


def _data_rules(data: _Raw) -> Iterator[Mistake]:
    yield from _exactly_one(data, ("data",), "path", "loader")
    if data.get("params") and "loader" not in data:
        yield Mistake(("data", "params"), "only a loader takes params; for a file, use data.read")
    if data.get("read") and "path" not in data and not isinstance(data.get("test"), str):
        yield Mistake(("data", "read"), "no file is read; for a loader, use data.params")


def _space_rules(given: _Raw) -> Iterator[Mistake]:
    yield from _exactly_one(given, (), "param_grid", "param_distributions")
    if "param_grid" in given and "param_distributions" not in given:
        for name in ("sampler", "n_candidates"):
            if name in given:
                fix = "remove it, or rename param_grid to param_distributions"
                yield Mistake((name,), f"a grid tries every point; {fix}")
    for name in ("param_grid", "param_distributions"):
        for key, subspace in subspaces_of(given.get(name), (name,)):
            if isinstance(subspace, dict):
                for parameter, values in subspace.items():
                    yield from _values_rules(values, (*key, parameter))


def _values_rules(values: Any, key: KeyPath) -> Iterator[Mistake]:
    if isinstance(values, list):
        if not values:
            yield Mistake(key, "the list is empty; give at least one value")
    elif not isinstance(values, dict):
        yield Mistake(key, f"use a list of values, such as [{values!r:.40}]")
    elif key[0] == "param_grid":
        yield Mistake(key, "use a list of values; distributions go under param_distributions")
