"""Run the steps of reading a file in order."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from halvetune.errors import did_you_mean
from halvetune.tables.cells.decoding import read_bytes, unpacked
from halvetune.tables.cells.formats import grid_in
from halvetune.tables.grid import plain
from halvetune.tables.precedent import Precedent
from halvetune.tables.reading import Reading
from halvetune.tables.values.dtypes import typed_frame
from halvetune.tables.values.stored_types import as_written


@dataclass(frozen=True)
class Table:
    """A file's rows, and a note for whatever was skipped or reinterpreted on the way."""

    frame: pd.DataFrame
    digest: str  # Of the bytes that were read.
    copied: pd.DataFrame
    reading: Reading

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.reading.notes()))


def read_table(
    path: Path,
    options: Mapping[str, Any] = {},
    *,
    labels: Collection[str] = (),
    quantities: Collection[str] = (),
    used: Callable[[str], bool] = lambda _: True,
    precedent: Precedent | None = None,
    keeps_every_row: bool = False,
    copy: Collection[str] = (),
) -> Table:
    """Read a CSV, TSV, Parquet, Feather or .xlsx file, or raise `Mistakes` with cause and fix.

    `options` are keys of `data.read`. In `labels`, words such as `None` are values, and no two
    spellings are merged. `quantities` are never codes. A doubt about a column that is not `used`
    never refuses the file. The columns to `copy` are also given as they are written.
    """
    options = (precedent.binding_options if precedent else {}) | dict(options)
    reading = Reading(path, options, labels, quantities, used, precedent, keeps_every_row)
    content = read_bytes(reading)
    digest = hashlib.sha256(content).hexdigest()
    grid = grid_in(unpacked(content, reading), reading)
    del content  # As large as the table itself.
    if not len(grid.lines) or not grid.columns:
        raise reading.unreadable("it has no rows of data")
    named = dict(zip(map(plain, grid.names), grid.columns, strict=True))
    if twins := [name for name in copy if list(map(plain, grid.names)).count(name) > 1]:
        raise reading.unreadable(f"several columns are named {twins[0]!r}; keep one")
    copied = pd.DataFrame({name: as_written(named[name]) for name in copy if name in named})
    if precedent is None:
        _check_named_columns(list(named), reading)
    del named
    return Table(typed_frame(grid, reading), digest, copied, reading)


def _check_named_columns(columns: list[str], reading: Reading) -> None:
    for key in ("dtype", "na_values"):
        by_column = reading.options.get(key)
        names = list(map(str, by_column if isinstance(by_column, Mapping) else ()))
        for name in (name for name in names if name not in columns):
            problem = f"data.read.{key} names {name!r}, which is not a column"
            others = {each.casefold(): each for each in columns if each not in names}
            if hint := did_you_mean(others.get(name.casefold(), name), others.values()):
                raise reading.doubt(problem + hint)
            reading.note(problem)
