"""`X`, `y`, `groups` and `cv`."""

from copy import copy, deepcopy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import check_cv
from sklearn.utils import indexable

from halvetune.data.dataset import Dataset
from halvetune.data.roles import plain_values
from halvetune.errors import Mistakes, mistake


def dataset_of(X: Any, y: Any, groups: Any) -> Dataset:
    data = Dataset(_rows(X, "X"))
    if not len(data):
        raise mistake("X", "it has no rows")
    y, groups = (_beside(data, each, name) for each, name in ((y, "y"), (groups, "groups")))
    if groups is not None and np.size(groups) != len(data):
        raise mistake("groups", f"it has the shape {np.shape(groups)}; give one value for each row")
    try:
        target = y if y is None or sparse.issparse(y) else plain_values(y)
    except Mistakes:  # Sequences of several lengths, which only the estimator understands.
        target = np.fromiter(y, dtype=object)
    for name, values in (("y", target), ("groups", groups)):
        if _has_gaps(values):
            raise mistake(name, "it holds NaN or None; fill those in, or remove the rows")
    groups = None if groups is None else plain_values(groups).ravel()
    return Dataset(data.X, target, groups, given_y=y)


def splitter_of(cv: Any, data: Dataset, params: dict[str, Any]) -> Any:
    """`params` are the splitter's own, apart from the groups."""
    if isinstance(cv, Integral) and int(cv) >= 2:
        return int(cv)
    if cv is None:
        return None
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or hasattr(cv, "__iter__")):
        raise mistake("cv", f"got {cv!r:.60}; use a number from 2, a splitter, or a list of folds")
    if not hasattr(cv, "split"):
        if not (folds := list(cv)):
            raise mistake("cv", "it has no folds; a generator serves only once, so use a list")
        return check_cv(folds)
    if params:
        groups = {} if data.groups is None else {"groups": data.groups}
        return check_cv(list(cv.split(data.X, data.target, **params, **groups)))
    splitter = copy(cv)  # Planning may seed it. It may hold a generator, which has no deep copy.
    if isinstance(state := getattr(cv, "random_state", None), np.random.RandomState):
        splitter.random_state = deepcopy(state)
    return splitter


def _rows(values: Any, name: str) -> Any:
    rows = list(values) if isinstance(values, tuple) else values
    try:
        (rows,) = indexable(rows)
        is_rows = not isinstance(rows, str | dict) and len(Dataset(rows)) >= 0
    except (TypeError, IndexError):
        is_rows = False
    if not is_rows:
        fix = "use an array, a frame, a sparse matrix or a list"
        raise mistake(name, f"got {type(values).__name__}; {fix}")
    return rows


def _beside(data: Dataset, values: Any, name: str) -> Any:
    if values is None:
        return None
    if (n_rows := len(Dataset(rows := _rows(values, name)))) != len(data):
        raise mistake(name, f"it has {n_rows:,} rows, and X has {len(data):,}; give one for each")
    return rows


def _has_gaps(values: Any) -> bool:
    """Records, as for survival times, have no one notion of a gap."""
    is_records = isinstance(values, np.ndarray) and values.dtype.names
    may_have = not (values is None or is_records or sparse.issparse(values))
    return may_have and bool(np.any(pd.isna(values)))
