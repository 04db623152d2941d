"""Choose the reader for a file, and run the steps in order."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from halvetune.data.files.content import as_utf8, read_bytes
from halvetune.data.files.delimited import delimited_grid
from halvetune.data.files.dtypes import typed_frame
from halvetune.data.files.parquet import parquet_frame
from halvetune.data.files.reading import Reading
from halvetune.data.files.rows import data_rows
from halvetune.data.files.workbook import workbook_grid
from halvetune.errors import did_you_mean

_PARQUET_START = b"PAR1"
_XLSX_START = b"PK\x03\x04"
_XLS_START = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    """A file's rows, and a note for whatever was skipped or reinterpreted on the way."""

    frame: pd.DataFrame
    notes: tuple[str, ...]
    read_as: dict[str, Any]  # Settings that the values showed, such as a decimal comma.


def read_table(
    path: Path,
    options: Mapping[str, Any] = {},
    *,
    labels: Collection[str] = (),
    text_columns: Collection[str] = (),
    used: Callable[[str], bool] = lambda _: True,
) -> Table:
    """Read a CSV, TSV, Parquet or .xlsx file, or raise `Mistakes` with the cause and the fix.

    `options` is the spec's `data.read`. In `labels`, words such as `None` are values and not
    gaps. `text_columns` stay text even if they hold only digits. A doubt about a column that
    is not `used` never refuses the file.
    """
    reading = Reading(path, options, labels, text_columns, used)
    frame = _read_frame(reading)
    if frame.empty:
        raise reading.unreadable("it has no rows of data")
    _note_idle_options(frame, reading)
    return Table(frame, reading.notes(), reading.learnt())


def _read_frame(reading: Reading) -> pd.DataFrame:
    content = read_bytes(reading)
    if content.startswith(_PARQUET_START) and content.endswith(_PARQUET_START):
        return parquet_frame(content, reading)
    if content.startswith(_PARQUET_START) or reading.path.suffix.lower() == ".parquet":
        raise reading.unreadable("it is not a whole Parquet file; export or copy it again")
    if content.startswith(_XLS_START):
        raise reading.unreadable("it is an old or encrypted Excel file; save it as .xlsx or CSV")
    if content.startswith(_XLSX_START):
        grid = workbook_grid(content, reading)
    else:
        grid = delimited_grid(as_utf8(content, reading), reading)
    del content  # As large as the table itself.
    grid = data_rows(grid, reading)
    return typed_frame(grid, reading)


def _note_idle_options(frame: pd.DataFrame, reading: Reading) -> None:
    # Not an error: a file to predict from lacks the target, and is read with the same options.
    for key in ("dtype", "na_values"):
        by_column = reading.options.get(key)
        for name in map(str, by_column if isinstance(by_column, Mapping) else ()):
            if name not in frame.columns:
                hint = did_you_mean(name, frame.columns)
                reading.note(f"data.read.{key} names {name!r}, which is not a column{hint}")
