"""Gives a table's columns their roles: features, target, groups, weights and time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halvetune.data.dataset import Dataset
from halvetune.errors import MistakeCollector, did_you_mean, mistake

_COLUMNS_TO_LIST = 12


@dataclass(frozen=True)
class Roles:
    target: str | list[str] | None = None
    features: str | list[str] | None = None
    drop: Sequence[str] = ()
    groups: str | None = None
    weights: str | None = None
    time: str | None = None

    def named(self, role: str) -> list[str]:
        names = getattr(self, role) or []
        return [names] if isinstance(names, str) else list(names)

    @property
    def reserved(self) -> dict[str, str]:
        """The role of each column that is needed and is not a feature."""
        roles = ("time", "weights", "groups", "target")
        return {name: role for role in roles for name in self.named(role)}

    def is_used(self, name: str) -> bool:
        is_wanted = self.features is None or name in self.named("features")
        return name in self.reserved or (is_wanted and name not in self.drop)

    def assign(self, frame: pd.DataFrame) -> Dataset:
        self._check_names(frame)
        found, columns = MistakeCollector(), {}
        for role, convert in _CONVERTERS.items():
            with found.check():
                if names := getattr(self, role):
                    _require_no_gaps(frame[self.named(role)], role)
                    columns[role] = convert(frame[names])
        found.raise_if_any()
        return Dataset(self._features(frame), columns.pop("target", None), **columns)

    def _features(self, frame: pd.DataFrame) -> Any:
        if isinstance(self.features, str):
            column = frame[self.features]
            # Vectorizers refuse a gap, which in text means that nothing was written.
            is_text = pd.api.types.infer_dtype(column) == "string"
            return column.astype(object).fillna("") if is_text else column
        wanted: list[str] = self.features or list(frame.columns)
        names = [n for n in wanted if self.is_used(n) and n not in self.reserved]
        if not names:
            raise mistake("data", "no column is left as a feature; check features and drop")
        return frame[names]

    def _check_names(self, frame: pd.DataFrame) -> None:
        found, columns = MistakeCollector(), [str(name) for name in frame.columns]
        listing = f"; the columns are {', '.join(map(repr, columns[:_COLUMNS_TO_LIST]))}"
        listing += ", ..." if len(columns) > _COLUMNS_TO_LIST else ""
        for role in vars(self):
            for name in self.named(role):
                if name not in frame.columns:
                    hint = did_you_mean(name, columns) or listing
                    found.add(("data", role), f"there is no column {name!r}{hint}")
                elif role == "features" and name in self.reserved:
                    other = f"data.{self.reserved[name]}"
                    found.add("data.features", f"{name!r} is {other}, never a feature; remove it")
        found.raise_if_any()


def plain_values(values: Any) -> Any:
    """An array, with text in NumPy's own type, which scikit-learn sorts many times faster."""
    if isinstance(values, pd.Series | pd.DataFrame):
        values = values.to_numpy()
    array = np.asarray(values)
    if array.dtype != object:
        return array
    is_text = pd.api.types.infer_dtype(array.ravel()).startswith(("string", "mixed"))
    return array.astype(str) if is_text and np.isscalar(array.flat[0]) else np.array(array.tolist())


def _require_no_gaps(columns: pd.DataFrame, role: str) -> None:
    gaps = np.flatnonzero(columns.isna().any(axis=1))
    if len(gaps):
        raise mistake(
            ("data", role),
            f"{', '.join(map(repr, columns))} is missing in {len(gaps):,} of {len(columns):,} "
            f"rows, first in data row {gaps[0] + 1}; fill those in or remove the rows",
        )


def _weights(column: "pd.Series[Any]") -> Any:
    weights = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        problem = f"data row {bad[0] + 1} has the weight {column.tolist()[bad[0]]!r}"
        raise mistake("data.weights", f"{problem}; weights are numbers from 0")
    return weights


def _times(column: "pd.Series[Any]") -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return plain_values(column)
    times = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
    if len(bad := np.flatnonzero(times.isna())):
        problem = f"data row {bad[0] + 1} has the time {column.tolist()[bad[0]]!r}"
        raise mistake("data.time", f"{problem}; use numbers, or dates such as 2024-01-31 18:00")
    return times.dt.tz_localize(None).to_numpy()


_CONVERTERS = {"target": plain_values, "groups": plain_values, "weights": _weights, "time": _times}
