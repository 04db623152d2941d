"""Parquet files, whose columns bring their own types."""

import numpy as np
import pandas as pd
import pyarrow as pa

from halvetune.data.files.dtypes import typed_frame, with_nan_gaps
from halvetune.data.files.grid import Grid
from halvetune.data.files.names import column_names, frame_of
from halvetune.data.files.reading import Reading, setting
from halvetune.data.files.styles import is_number
from halvetune.errors import listed

_SAMPLE_ROWS = 200
_COLUMN_OPTIONS = ("dtype", "na_values")
_REREADABLE = ("string", "integer", "floating", "decimal", "empty")


def parquet_frame(content: bytes, reading: Reading) -> pd.DataFrame:
    reading.line_word = "row"
    frame = _load(content, reading)
    names = column_names([str(name) for name in frame.columns], reading)
    columns = (frame.iloc[:, i] for i in range(len(names)))
    kept = {name: _checked(each, name, reading) for name, each in zip(names, columns, strict=True)}
    return frame_of(kept, reading)


def _load(content: bytes, reading: Reading) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content)).read()
        frame: pd.DataFrame = table.to_pandas()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise reading.unreadable(f"it is not a readable Parquet file: {error}") from error
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        reading.note(f"the saved index {listed(map(str, named))} is read as a column")
        frame = frame.reset_index(named)
    elif not frame.index.equals(pd.RangeIndex(len(frame))):
        reading.note("left out the saved index")
    return frame.reset_index(drop=True)


def _checked(column: pd.Series, name: str, reading: Reading) -> pd.Series:
    holds = pd.api.types.infer_dtype(column)
    is_overridden = any(reading.column_option(key, name) is not None for key in _COLUMN_OPTIONS)
    if holds in _REREADABLE and (
        is_overridden or (name in reading.text_columns and holds != "string")
    ):
        return _read_again(column, name, reading)
    if holds == "decimal":
        return column.astype(float)
    sample = column.dropna().head(_SAMPLE_ROWS).tolist() if holds == "string" else []
    if 2 * sum(map(is_number, sample)) > len(sample):
        fix = setting(dtype={name: "float"})
        reading.note(f"holds numbers stored as text, and stays text; for numbers set {fix}", name)
    return with_nan_gaps(column) if holds == "string" else column


def _read_again(column: pd.Series, name: str, reading: Reading) -> pd.Series:
    """Through text, so that `dtype` and `na_values` mean what they mean for a CSV file."""
    cells = pa.chunked_array([pa.array(column.astype(object), from_pandas=True).cast(pa.string())])
    return typed_frame(Grid([name], [cells], np.arange(len(column)) + 1), reading)[name]
