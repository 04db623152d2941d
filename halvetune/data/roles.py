"""Gives a table's columns their roles: features, target, groups, weights and time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halvetune.data.dataset import Dataset, Rows
from halvetune.errors import Fix, Message, MistakeCollector, did_you_mean, mistake

_COLUMNS_TO_LIST = 12  # In a message: all of a small table, and the start of a wide one.
_LONGEST_FIXED_TEXT = 64  # In characters. NumPy's text type trades memory for speed.


@dataclass(frozen=True)
class Roles:
    target: str | list[str] | None = None
    features: str | list[str] | None = None
    drop: Sequence[str] = ()
    groups: str | None = None
    weights: str | None = None
    time: str | None = None
    dropna: Sequence[str] = ()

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
        return name in self.reserved or name in self.dropna or (is_wanted and name not in self.drop)

    def complete_rows(self, frame: pd.DataFrame) -> Rows:
        """The rows that `dropna` keeps."""
        self._check_names(frame)
        rows = np.flatnonzero(frame[self.named("dropna")].notna().all(axis=1))
        if not len(rows):
            raise mistake("data.dropna", "every row has a gap there; name other columns")
        return rows

    def assign(self, frame: pd.DataFrame) -> Dataset:
        frame = frame.reset_index(drop=True)  # Messages number the rows by this index.
        if len(rows := self.complete_rows(frame)) < len(frame):
            labels = [n for n in self.named("target") + self.named("groups") if n in self.dropna]
            frame = frame.iloc[rows]
            # The gaps had turned whole numbers into floats.
            frame = frame.assign(**{name: frame[name].convert_dtypes() for name in labels})
        found = MistakeCollector()
        columns: dict[str, Any] = {"places": rows} if self.dropna else {}
        for role, convert in _CONVERTERS.items():
            with found.check():
                if names := getattr(self, role):
                    self._require_no_gaps(frame, role)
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
        names = [n for n in dict.fromkeys(wanted) if n not in self.drop and n not in self.reserved]
        if not names:
            raise mistake("data", "no column is left as a feature; check features and drop")
        return frame[names]

    def _check_names(self, frame: pd.DataFrame) -> None:
        found, columns = MistakeCollector(), [str(name) for name in frame.columns]
        listing = f"; the columns are {', '.join(map(repr, columns[:_COLUMNS_TO_LIST]))}"
        listing += ", ..." if len(columns) > _COLUMNS_TO_LIST else ""
        for name in frame.columns[frame.columns.duplicated()]:
            if self.is_used(name):
                found.add("data", f"several columns are named {name!r}; give each its own name")
        for role in vars(self):
            for name in self.named(role):
                if name not in frame.columns:
                    hint = did_you_mean(name, columns) or listing
                    found.add(("data", role), f"there is no column {name!r}{hint}")
                elif role == "features" and name in self.reserved:
                    other = f"data.{self.reserved[name]}"
                    found.add("data.features", f"{name!r} is {other}, never a feature; remove it")
        found.raise_if_any()

    def _require_no_gaps(self, frame: pd.DataFrame, role: str) -> None:
        is_gap = frame[self.named(role)].isna()
        if len(gaps := frame.index[is_gap.any(axis=1)]):
            names = list(is_gap.columns[is_gap.any()])
            message = Message(
                f"{', '.join(map(repr, names))} is missing in {len(gaps):,} of {len(frame):,} "
                f"rows, first in data row {gaps[0] + 1}; "
                "fill those in, or leave the rows out with ",
                Fix("data.dropna", [*self.dropna, *names]),
            )
            raise mistake(("data", role), message)


def plain_values(values: Any) -> Any:
    """An array, with text in NumPy's own type, which scikit-learn sorts many times faster."""
    if isinstance(values, pd.Series | pd.DataFrame):
        values = values.to_numpy()
    try:
        array = np.asarray(values, dtype=object if isinstance(values, list) else None)
        if array.dtype != object or _has_long_text(array):
            return array
        return np.array(array.tolist())
    except ValueError as error:
        fix = "for several labels a row, give one column of 0 and 1 for each label"
        raise mistake("data", f"targets or groups are lists of several lengths; {fix}") from error


def _has_long_text(array: Any) -> bool:
    """NumPy's type gives each text the room of the longest."""
    is_text = pd.api.types.infer_dtype(array.ravel(), skipna=False) == "string"
    return is_text and max(map(len, array.flat)) > _LONGEST_FIXED_TEXT


def _refuse_first(column: "pd.Series[Any]", is_bad: Any, role: str, wanted: str) -> None:
    if len(bad := column[is_bad]):
        problem = f"data row {bad.index[0] + 1} holds {bad.tolist()[0]!r}"
        raise mistake(("data", role), f"{problem}; use {wanted}")


def checked_weights(column: "pd.Series[Any]") -> Any:
    weights = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float)
    _refuse_first(column, ~(np.isfinite(weights) & (weights >= 0)), "weights", "numbers from 0")
    if not weights.any():
        raise mistake("data.weights", "every weight is 0; name another column")
    return weights


def _times(column: "pd.Series[Any]") -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(column.cat.categories.dtype)
    if pd.api.types.is_numeric_dtype(column) or column.dtype.kind == "m":
        return plain_values(column)
    times = pd.to_datetime(column, format="ISO8601", errors="coerce", utc=True)
    _refuse_first(column, times.isna(), "time", "numbers, or dates such as 2024-01-31 18:00")
    return times.dt.tz_localize(None).to_numpy()


_CONVERTERS = {
    "target": plain_values,
    "groups": plain_values,
    "weights": checked_weights,
    "time": _times,
}
