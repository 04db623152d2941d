"""Give each column of a grid its type."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.errors import MistakeCollector
from halvetune.tables.grid import Grid
from halvetune.tables.reading import Reading
from halvetune.tables.values.codes import are_codes, look_like_codes
from halvetune.tables.values.column import Column
from halvetune.tables.values.dates import shown_order, typed_as_known
from halvetune.tables.values.decimal_marks import shown_decimal
from halvetune.tables.values.names import column_names, frame_of
from halvetune.tables.values.numbers import (
    number_series,
    plain_numbers,
    written_numbers,
)
from halvetune.tables.values.stored_types import as_stored, as_text
from halvetune.tables.values.text import category_of, text_values, trimmed

_TRUTH_VALUES = ["true", "false"]


def typed_frame(grid: Grid, reading: Reading) -> pd.DataFrame:
    """Empties `grid`, so that the values of one column can take the memory of another's text."""
    names = column_names(grid.names, reading)
    columns = [
        Column(name, cells, grid.lines, reading, grid.stored_as.get(i))
        for i, (name, cells) in enumerate(zip(names, grid.columns, strict=True))
    ]
    grid.columns.clear()
    reading.shown |= _shown([each for each in columns if each.cells.type == pa.string()], reading)
    values = dict.fromkeys(names, pd.Series())
    # Labels last, when the other columns have shown how this file writes a gap.
    columns.sort(key=lambda column: column.is_label)
    mistakes = MistakeCollector()
    while columns:
        column = columns.pop(0)
        with mistakes.check():
            values[column.name] = _like_training(_typed(column), column)
    mistakes.raise_if_any()
    return frame_of(values, reading)


def _shown(written: list[Column], reading: Reading) -> dict[str, Any]:
    decimal = shown_decimal(written, reading)
    return shown_order(written) | ({"decimal": decimal} if decimal else {})


def _typed(column: Column) -> pd.Series:
    if (stored := as_stored(column)) is not None:
        return stored
    order = column.cells.unify_dictionaries() if pa.types.is_dictionary(column.cells.type) else None
    column = as_text(column)
    if (dtype := column.option("dtype")) is not None:
        return _as_declared(trimmed(column), dtype)
    holds = column.known.holds if column.known else None
    if order is not None and holds in (None, "text") and not column.is_quantity:
        return category_of(text_values(trimmed(column), rewrites_dates=False), order)
    if holds in ("text", "dates") or look_like_codes(column):
        return text_values(trimmed(column))
    numbers = plain_numbers(column)
    if numbers is None:
        column = trimmed(column)
        if (truths := _truth_values(column)) is not None:
            return truths
        numbers = written_numbers(column, required=holds == "numbers")
        if numbers is None:
            return text_values(column)
    if are_codes(numbers, column):
        return text_values(trimmed(column))
    return number_series(numbers, column)


def _like_training(values: pd.Series, column: Column) -> pd.Series:
    """A pipeline of the user's own may need the very types that it was fitted on."""
    known = column.known
    if known is None or not column.reading.used(column.name):
        return values
    if known.holds == "dates":
        return typed_as_known(values, known, column)
    if known.dtype == "duration" and values.dtype.kind != "m":
        return pd.to_timedelta(values, unit="s")
    if known.dtype in ("category", "ordered category"):
        categories = list(dict.fromkeys([*(known.categories or ()), *values.dropna().unique()]))
        return values.astype(pd.CategoricalDtype(categories, ordered=known.dtype != "category"))
    return values


def _truth_values(column: Column) -> pd.Series | None:
    if not column.sample or any(value.lower() not in _TRUTH_VALUES for value in column.sample):
        return None
    column, found = column.without_gaps(among_numbers=False)
    positions = pc.index_in(pc.ascii_lower(column.cells), pa.array(_TRUTH_VALUES))
    if positions.null_count > column.cells.null_count:
        return None
    column.note_gaps(found)
    truths: pd.Series = pc.equal(positions, 0).to_pandas()
    return truths.astype("boolean") if positions.null_count else truths


def _as_declared(column: Column, dtype: str) -> pd.Series:
    try:
        declared = pd.api.types.pandas_dtype(dtype)
        if declared.kind in "iuf":
            return _declared_numbers(column, declared)
        if declared.kind == "b":
            return _declared_truths(column).astype(declared)
        text = text_values(column, rewrites_dates=declared.kind == "M")
        return text if declared.kind == "U" else text.astype(declared)
    except (TypeError, ValueError, OverflowError) as error:
        raise column.reading.doubt(
            f"column {column.name!r} cannot be read as {dtype!r} ({error}); "
            "use float, int, bool, category or str, as in ",
            column.typed_as("str"),
        ) from error


def _declared_numbers(column: Column, dtype: Any) -> pd.Series:
    values = _truth_values(column)
    if values is None:
        numbers = written_numbers(column, required=True)
        if numbers is None:
            return text_values(column)
        values = number_series(numbers, column)
    cast: pd.Series = values.astype(dtype)
    if dtype.kind != "f" and (cast != values).any():
        raise ValueError("that would change its values")
    return cast


def _declared_truths(column: Column) -> pd.Series:
    return _declared_numbers(column, np.dtype(float)).astype("boolean")
