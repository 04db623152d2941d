"""Data from a function: one of scikit-learn's, or one beside the spec."""

from collections.abc import Mapping
from contextlib import chdir
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from halvetune.data.dataset import Dataset
from halvetune.data.roles import plain_values
from halvetune.errors import mistake
from halvetune.spec.building.importing import local_sources, resolve
from halvetune.spec.building.objects import build

_KEY = ("data", "loader")


def call_loader(path: str, params: dict[str, Any], folder: Path, seed: int) -> Dataset:
    loader = _loader(path if "." in path else f"sklearn.datasets.{path}", folder)
    arguments = build(params, ("data", "params"))
    if "random_state" in signature(loader).parameters:
        arguments = {"random_state": seed} | arguments
    try:
        with chdir(folder):  # Its paths are relative to the spec, as all others are.
            loaded = loader(**arguments)
    except (Exception, SystemExit) as error:  # A loader can raise anything.
        raise mistake(_KEY, f"{path} raised {type(error).__name__}: {error}") from error
    return _as_dataset(loaded, path)


def _loader(path: str, folder: Path) -> Any:
    loader = resolve(path, _KEY)
    module = getattr(loader, "__module__", None) or ""
    loads = path.rpartition(".")[2].startswith(("load_", "make_", "fetch_"))
    is_local = module == "__main__" or module in local_sources(folder)
    if not callable(loader) or not (is_local or (module.startswith("sklearn.datasets") and loads)):
        fix = "name a function of sklearn.datasets, or of a module beside the spec"
        raise mistake(_KEY, f"{path} is no loader; {fix}")
    return loader


def _as_dataset(loaded: Any, path: str) -> Dataset:
    match loaded:
        case tuple([X, y, *_]):
            pass
        case Mapping() if "data" in loaded:
            X, y = loaded["data"], loaded.get("target")
        case _:
            X, y = loaded, None
    if not isinstance(X, list) and not getattr(X, "shape", ()):
        raise mistake(_KEY, f"{path} gave {type(X).__name__}; it should return X, y")
    if y is not None:
        y = _indexable(y) if sparse.issparse(y) else _target(y)
    data = Dataset(_indexable(X), y)
    if not len(data) or (y is not None and np.shape(y)[:1] != (len(data),)):
        raise mistake(_KEY, f"{path} gave {len(data)} rows of X, and y of shape {np.shape(y)}")
    return data


def _indexable(values: Any) -> Any:
    """Most sparse formats cannot give some of their rows."""
    return values.tocsr() if sparse.issparse(values) else values


def _target(y: Any) -> Any:
    values = plain_values(y)
    # Records, as for survival times, have no one notion of a gap.
    if values.dtype.names is None and np.any(pd.isna(y)):
        raise mistake(_KEY, "y has gaps; fill them in or remove the rows")
    return values
