"""Columns that come with a type: they keep it, or become the text that a CSV file would hold."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.tables.grid import Cells
from halvetune.tables.precedent import Holds
from halvetune.tables.values.codes import LARGEST_EXACT_FLOAT, LONG_CODE, has_long_numbers
from halvetune.tables.values.column import Column
from halvetune.tables.values.numbers import number_series
from halvetune.tables.values.text import with_nan_gaps


def as_stored(column: Column) -> pd.Series | None:
    """None for a column that has to go by way of text."""
    cells, known, holds = column.cells, column.known, _holds(column.cells.type)
    if holds == "other":
        is_spelt = known and known.holds == "text" and not pa.types.is_nested(cells.type)
        return None if is_spelt else as_written(cells)
    is_retyped = column.option("dtype") is not None or (
        known and known.holds not in (holds, "other")
    )
    if (
        holds is None
        or is_retyped
        or (pa.types.is_integer(cells.type) and has_long_numbers(cells, LONG_CODE))
    ):
        return None
    if pa.types.is_boolean(cells.type):
        truths: pd.Series = cells.to_pandas()
        return truths.astype("boolean") if cells.null_count else truths
    if holds == "numbers" and not pa.types.is_duration(cells.type):
        return number_series(cells, column)
    if holds == "numbers" and known and known.dtype != "duration":
        return None
    try:
        values: pd.Series = _without_declared_gaps(column).to_pandas()
    except (ValueError, OverflowError) as error:
        problem = f"column {column.name!r} holds a date that Python cannot ({error}); mend it"
        raise column.reading.unreadable(problem) from error
    return values


def as_text(column: Column) -> Column:
    kind = column.cells.type
    cells = _without_declared_gaps(column) if pa.types.is_temporal(kind) else column.cells
    if kind == pa.string():
        return column
    if pa.types.is_dictionary(kind):
        return replace(column, cells=cells.cast(pa.string()), stored_as="text")
    if pa.types.is_floating(kind):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        # Gaps turn integers into floats, and the code 7 is not "7.0".
        if pc.all(pc.less(pc.abs(cells), float(LARGEST_EXACT_FLOAT))).as_py():
            with suppress(pa.ArrowInvalid):
                cells = cells.cast(pa.int64())
    if not pa.types.is_integer(cells.type):  # As pandas spells them, for whoever loads the model.
        cells = pa.chunked_array([cells.to_pandas().astype("string")])
    return replace(column, cells=cells.cast(pa.string()), stored_as="numbers")


def as_written(cells: Cells) -> pd.Series:
    if pa.types.is_integer(cells.type) and cells.null_count:  # Floats would round them.
        return pd.Series(pd.array(cells.to_pylist()))
    return with_nan_gaps(cells.to_pandas())


def _holds(kind: pa.DataType) -> Holds | None:
    types = pa.types
    if types.is_timestamp(kind) or types.is_date(kind):
        return "dates"
    as_if_written = (types.is_string, types.is_dictionary, types.is_decimal, types.is_time)
    if types.is_null(kind) or any(test(kind) for test in as_if_written):
        return None
    numbers = (types.is_integer, types.is_floating, types.is_boolean, types.is_duration)
    return "numbers" if any(test(kind) for test in numbers) else "other"


def _without_declared_gaps(column: Column) -> Cells:
    cells = column.cells
    is_zoned = pa.types.is_timestamp(cells.type) and cells.type.tz
    local = pc.local_timestamp(cells) if is_zoned else cells
    for marker in column.declared_gaps:
        with suppress(pa.ArrowException):  # Not a date, so meant for other columns.
            time = pa.scalar(marker).cast(pa.timestamp("us")).cast(local.type)
            cells = pc.if_else(pc.equal(local, time), None, cells)
    return cells
