"""Lay records out in columns, and refuse those that do not fit."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from halvetune.data.files.grid import Cells, Grid, Record
from halvetune.data.files.header import Header
from halvetune.data.files.reading import Reading, setting
from halvetune.errors import listed


def grid_of(header: Header, records: Iterable[Record], reading: Reading) -> Grid:
    """The records below the header; a row of another length would shift its values."""
    names = header.names
    rows = [record for record in records if record.line >= header.first_data_line]
    _check_lengths(names, rows, reading)
    blank = [""] * len(names)
    by_column = zip_longest(blank, *(row.cells[: len(names)] for row in rows), fillvalue="")
    columns = [_cells(cells[1:]) for cells in by_column]
    return Grid(names, columns, np.array([row.line for row in rows], dtype=np.int64))


def _cells(values: Iterable[str]) -> Cells:
    return pa.chunked_array([pa.array([value or None for value in values], pa.string())])


def _check_lengths(names: list[str], rows: Sequence[Record], reading: Reading) -> None:
    end = len(rows)
    while end and rows[end - 1].extent <= 1 and len(names) > 2:
        end -= 1  # Footnotes are dealt with later.
    misfits = [row for row in rows if len(row.cells) > len(names) and row.extent > len(names)]
    if not misfits and "names" not in reading.options:
        misfits = _short_rows(rows[:end], len(names))
    if misfits:
        raise reading.doubt(_misfit_problem(misfits, len(names), reading), misfits[0].line)


def _short_rows(rows: Sequence[Record], width: int) -> list[Record]:
    """A row may stop before the columns that are empty throughout."""
    short = [row for row in rows if len(row.cells) < width and row.extent]
    filled = max(row.extent for row in rows) if short else 0
    return [row for row in short if len(row.cells) < filled]


def _misfit_problem(misfits: list[Record], width: int, reading: Reading) -> str:
    first, lines = misfits[0], [row.line for row in misfits]
    cause = (
        "a value that holds the separator needs quotes"
        if len(first.cells) > width
        else "a gap needs its separator, unless `data.read.names` lists the columns"
    )
    others = f" (also lines {listed(lines[1:])})" if lines[1:] else ""
    fix = (
        f"leave it out with {reading.skipping(lines)}"
        if len(lines) <= 20
        else f"name the right separator, as in {setting(sep=';')}"
    )
    return (
        f"{first.shown} has {len(first.cells)} values for {width} columns{others}; "
        f"{cause}. Mend the file, or {fix}"
    )
