"""Describe the training columns for the files that are read after them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from halvetune.tables.precedent import Precedent, Profile
from halvetune.tables.reading import Reading
from halvetune.tables.values.dates import DATE_PARSING, ISO_DATE, zone_of
from halvetune.tables.values.units import DURATION

INFERRED_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "boolean")
_MOST_CHARACTERS = 2_000_000  # Of one column's categories, which the run's folder has to hold.
_FIRST_LOOK = 100_000  # Free text passes that limit within so many rows.
# The share of rows whose value occurs once is about the share of new rows with an unseen value.
# Above this share, unseen values are expected, and are no sign of another spelling.
_OPEN_SHARE = 0.2


def precedent_of(
    columns: Mapping[str, pd.Series], options: dict[str, Any], reading: Reading | None
) -> Precedent:
    """`reading` is how the columns were read, unless they come from a loader."""
    units = reading.units if reading else {}
    profiles = {name: _profile(each, units.get(name, "")) for name, each in columns.items()}
    if reading is None:
        return Precedent(options, columns=profiles)
    return Precedent(options, reading.shown, reading.replaced_names, profiles)


def _profile(column: pd.Series, unit: str) -> Profile:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return _numbers(column.to_numpy(), unit)
    values = column.dropna()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return _category(values)
    if values.empty:
        return Profile("other")
    match pd.api.types.infer_dtype(values):
        case holds if holds in INFERRED_NUMBERS:
            return _numbers(values.to_numpy(float), unit)
        case "timedelta64":
            return Profile("numbers", "duration", DURATION)
        case "datetime64":
            return _dates(values, f"time {values.dt.tz or ''}".strip())
        case "date":
            return _dates(values, "date")
        case "mixed-integer" | "time":
            return _text(values.astype(str))
        case "string":
            is_dates = all(map(ISO_DATE.fullmatch, values.iloc[:: len(values) // 200 + 1]))
            return _dates(values, None) if is_dates else _text(values)
    return Profile("other")


def _numbers(values: Any, unit: str) -> Profile:
    sizes = np.abs(values.astype(float))
    sizes = sizes[(sizes > 0) & (sizes < np.inf)]
    if not sizes.size:
        return Profile("other" if np.isnan(values).all() else "numbers", unit=unit)
    return Profile("numbers", unit=unit, span=(float(sizes.min()), float(sizes.max())))


def _dates(values: pd.Series, dtype: str | None) -> Profile:
    ends = pd.Series([values.min(), values.max()])
    years = pd.to_datetime(ends, errors="coerce", **DATE_PARSING).dt.year
    if years.hasnans:  # There are words among the dates, so later files need not be dates.
        return _text(values) if dtype is None else Profile("other")
    return Profile("dates", dtype, zone_of(values), (int(years[0]), int(years[1])))


def _text(values: pd.Series) -> Profile:
    counts = values.head(_FIRST_LOOK).value_counts(sort=False)
    if len(values) > _FIRST_LOOK and _fit_in_a_run(counts):
        counts = values.value_counts(sort=False)
    if not _fit_in_a_run(counts):
        return Profile("text")
    return Profile("text", categories=counts.index.tolist(), is_open=_is_open(counts))


def _fit_in_a_run(counts: pd.Series) -> bool:
    return bool(counts.index.str.len().to_numpy().sum() <= _MOST_CHARACTERS)


def _category(values: pd.Series) -> Profile:
    counts = values.value_counts(sort=False)
    holds = pd.api.types.infer_dtype(values.cat.categories)
    if holds not in ("string", *INFERRED_NUMBERS):
        return Profile("other")
    dtype = "ordered category" if values.cat.ordered else "category"
    kind = Profile("text" if holds == "string" else "numbers", dtype)
    return kind._replace(categories=values.cat.categories.tolist(), is_open=_is_open(counts))


def _is_open(counts: pd.Series) -> bool:
    return bool((counts == 1).sum() > _OPEN_SHARE * counts.sum())
