"""The space, under any of its three names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halvetune.errors import KeyPath, MistakeCollector, mistake
from halvetune.keys.kinds import subspaces_of
from halvetune.live.settings import Arguments
from halvetune.methods.settings import Settings
from halvetune.planning.subspaces import LIVE, read_space
from halvetune.space.space import Space

NAMES = ("space", "param_grid", "param_distributions")


def name_of_space(arguments: Arguments) -> str:
    return next((name for name in NAMES if arguments[name] is not None), NAMES[0])


def space_of(arguments: Arguments, estimator: Any, settings: Settings) -> Space:
    name = name_of_space(arguments)
    if others := [each for each in NAMES if each != name and arguments[each] is not None]:
        raise mistake(others[0], f"{name} is given too; keep one of them")
    given = arguments[name]
    given = list(given) if isinstance(given, tuple) else given
    mappings = subspaces_of(given, (name,))
    if not mappings or not all(isinstance(each, Mapping) for _, each in mappings):
        raise mistake(name, f"got {given!r:.60}; use a dict of values to try, or a list of dicts")
    found = MistakeCollector()
    for key, mapping in mappings:
        for parameter, values in mapping.items():
            with found.check():
                _check(parameter, values, (*key, str(parameter)))
    found.raise_if_any()
    draws = any(LIVE.is_distribution(each) for _, mapping in mappings for each in mapping.values())
    samples = [key for key in ("n_candidates", "sampler") if getattr(settings, key) is not None]
    if name == "param_grid" and samples:
        raise mistake(
            samples[0], "a grid tries every point; remove it, or rename param_grid to space"
        )
    is_grid = name != "param_distributions" and not (draws or samples)
    return read_space(given, estimator, settings, is_grid=is_grid)


def _check(parameter: Any, values: Any, key: KeyPath) -> None:
    if not isinstance(parameter, str):
        raise mistake(key, "use a parameter's name")
    if LIVE.is_distribution(values):
        if key[0] == "param_grid":
            raise mistake(key, "a grid takes only lists; rename param_grid to space")
    elif isinstance(values, np.ndarray) and values.ndim != 1:
        raise mistake(key, f"the array has the shape {values.shape}; use a list of values")
    elif isinstance(values, str) or not isinstance(values, Sequence | np.ndarray | pd.Index):
        example = sorted(values, key=repr) if isinstance(values, set) else [values]
        raise mistake(key, f"use a list, such as {example!r:.60}, or a distribution with rvs")
    elif not len(values):
        raise mistake(key, "the list is empty; give at least one value")
