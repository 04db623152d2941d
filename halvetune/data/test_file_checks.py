"""Checks that a test file holds what the training rows do, before the search is paid for."""

from typing import Any

import numpy as np
import pandas as pd

from halvetune.data.dataset import Dataset
from halvetune.errors import MistakeCollector, listed


def require_alike(train: Dataset, test: Dataset) -> None:
    found, tested = MistakeCollector(), _columns(test)
    for name, column in _columns(train).items():
        if column.empty or tested[name].empty:
            continue
        if _is_numbers(column) != _is_numbers(tested[name]):
            both = f"{_example(tested[name])} here, but {_example(column)} in the training rows"
            found.add("data.test", f"{name} holds values such as {both}; write them alike")
        elif _has_infinity(tested[name]) and not _has_infinity(column):
            found.add("data.test", f"{name} holds an infinity; mend it, or remove the row")
    found.raise_if_any()
    if train.strata is not None and len(unseen := np.setdiff1d(test.y, train.y)):
        problem = f"no training row has its label {listed(unseen)}"
        found.add("data.test", f"{problem}; use only {listed(np.unique(train.y))}")
    found.raise_if_any()


def _columns(data: Dataset) -> dict[str, "pd.Series[Any]"]:
    roles = {"the target": data.y, "the group": data.groups, "the time": data.time}
    columns = {f"column {name!r}": each.dropna() for name, each in pd.DataFrame(data.X).items()}
    columns |= {role: pd.Series(each.ravel()) for role, each in roles.items() if each is not None}
    return columns


def _is_numbers(column: "pd.Series[Any]") -> bool:
    return np.asarray(column.head(1).tolist()).dtype.kind in "biuf"


def _has_infinity(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind == "f" and bool(np.isinf(column).any())


def _example(column: "pd.Series[Any]") -> str:
    return f"{column.head(1).tolist()[0]!r:.40}"
