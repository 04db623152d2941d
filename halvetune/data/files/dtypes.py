"""Give each column of a grid its type."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.data.files.column import Column
from halvetune.data.files.dates import iso_dates
from halvetune.data.files.gaps import (
    blank_out,
    declared_gaps,
    note_gap_like_labels,
    note_gaps,
    usual_gaps,
)
from halvetune.data.files.grid import Cells, Grid, plain
from halvetune.data.files.names import column_names, frame_of
from halvetune.data.files.numbers import (
    number_series,
    plain_numbers,
    shown_decimal,
    written_numbers,
)
from halvetune.data.files.reading import Reading, setting
from halvetune.errors import MistakeCollector

_TRUTH_VALUES = ["true", "false"]


def typed_frame(grid: Grid, reading: Reading) -> pd.DataFrame:
    """Empties `grid`, so that the values of one column can take the memory of another's text."""
    names = column_names(grid.names, reading)
    columns = [
        Column(name, cells, grid.lines, reading)
        for name, cells in zip(names, grid.columns, strict=True)
    ]
    grid.columns.clear()
    reading.shown_decimal = shown_decimal(columns, reading)
    values = {}
    mistakes = MistakeCollector()
    while columns:
        column = columns.pop(0)
        with mistakes.check():
            values[column.name] = _typed(column)
    mistakes.raise_if_any()
    return frame_of(values, reading)


def _typed(column: Column) -> pd.Series:
    dtype = column.reading.column_option("dtype", column.name)
    if dtype is not None:
        return _as_declared(_trimmed(column), dtype)
    if column.name in column.reading.text_columns:
        return _text(_trimmed(column))
    numbers = plain_numbers(column)
    if numbers is None:
        column = _trimmed(column)
        numbers = written_numbers(column, required=False)
    if numbers is not None:
        return number_series(numbers, column)
    truths = _truth_values(column)
    return _text(column) if truths is None else truths


def _trimmed(column: Column) -> Column:
    """Without spaces around values, and without the gaps that the user declared."""
    cells = _plain_cells(column.cells)
    declared = declared_gaps(column.name, column.reading)
    return column.holding(blank_out(cells, declared)[0] if declared else cells)


def _plain_cells(cells: Cells) -> Cells:
    if pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        return pc.ascii_trim_whitespace(cells)
    distinct = pc.unique(cells).drop_null()
    written = distinct.to_pylist()
    cleaned = list(map(plain, written))
    return cells if cleaned == written else pc.take(pa.array(cleaned), pc.index_in(cells, distinct))


def _truth_values(column: Column) -> pd.Series | None:
    if not column.sample or any(value.lower() not in _TRUTH_VALUES for value in column.sample):
        return None
    markers = usual_gaps(column.name, column.reading, among_numbers=False)
    cells, found = blank_out(column.cells, markers)
    positions = pc.index_in(pc.ascii_lower(cells), pa.array(_TRUTH_VALUES))
    if positions.null_count > cells.null_count:
        return None
    note_gaps(found, column.name, column.reading)
    truths: pd.Series = pc.equal(positions, 0).to_pandas()
    return truths.astype("boolean") if cells.null_count else truths


def _text(column: Column, *, rewrite_dates: bool = True) -> pd.Series:
    name, reading = column.name, column.reading
    cells, found = blank_out(column.cells, usual_gaps(name, reading, among_numbers=False))
    note_gaps(found, name, reading)
    if name in reading.labels:
        note_gap_like_labels(cells, name, reading)
    elif rewrite_dates:
        cells = iso_dates(column.holding(cells))
    return with_nan_gaps(cells.to_pandas())


def with_nan_gaps(text: pd.Series) -> pd.Series:
    """Before pandas 3, Arrow's text is held as objects, with None where `read_csv` has NaN."""
    return text.where(text.notna(), np.nan) if text.dtype == object else text


def _as_declared(column: Column, dtype: str) -> pd.Series:
    try:
        declared = pd.api.types.pandas_dtype(dtype)
        if declared.kind in "iuf":
            return _declared_numbers(column, declared)
        if declared.kind == "b":
            return _declared_truths(column).astype(declared)
        text = _text(column, rewrite_dates=declared.kind == "M")
        return text if declared.kind == "U" else text.astype(declared)
    except (TypeError, ValueError, OverflowError) as error:
        raise column.reading.doubt(
            f"column {column.name!r} cannot be read as {dtype!r} ({error}); "
            f"use float, int, bool, category or str, as in {setting(dtype={column.name: 'str'})}"
        ) from error


def _declared_numbers(column: Column, dtype: Any) -> pd.Series:
    numbers = written_numbers(column, required=True)
    if numbers is None:
        return _text(column)
    values = number_series(numbers, column)
    cast: pd.Series = values.astype(dtype)
    if dtype.kind != "f" and (cast != values).any():
        raise ValueError("that would change its values")
    return cast


def _declared_truths(column: Column) -> pd.Series:
    truths = _truth_values(column)
    return (
        _declared_numbers(column, np.dtype(float)).astype("boolean") if truths is None else truths
    )
