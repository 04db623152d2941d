"""Leave out, and announce, the rows that are not data."""

import re

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.data.files.grid import Cells, Grid, Record
from halvetune.data.files.reading import Reading
from halvetune.data.files.styles import is_number
from halvetune.errors import listed

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def data_rows(grid: Grid, reading: Reading) -> Grid:
    if not reading.keeps_rows_of_gaps:
        grid = _without(grid, _rows_equal_to([""] * len(grid.names), grid), "empty rows", reading)
    if len(grid.names) > 1:
        grid = _without(grid, _rows_equal_to(grid.names, grid), "repeats of the header", reading)
    if len(grid.lines) and _is_rule(grid.row(0)):
        grid = _without(grid, np.arange(1), "the dashes under the header", reading)
    end = len(grid.lines)
    while end > 1 and _is_footer(grid.row(end - 1), grid):
        end -= 1
    if end == len(grid.lines):
        return grid
    footer = np.arange(end, len(grid.lines))
    return _without(grid, footer, f"the footer from {grid.row(end).shown}", reading)


def _holds(cells: Cells, text: str) -> NDArray[np.bool_]:
    if text:
        return np.asarray(pc.fill_null(pc.equal(pc.utf8_trim_whitespace(cells), text), False))
    return np.asarray(pc.fill_null(pc.utf8_is_space(cells), True))


def _rows_equal_to(values: list[str], grid: Grid) -> NDArray[np.int64]:
    """In a clean file, the first column rules every row out."""
    rows = np.flatnonzero(_holds(grid.columns[0], values[0]))
    for value, cells in zip(values[1:], grid.columns[1:], strict=True):
        if rows.size:
            rows = rows[_holds(cells.take(rows), value)]
    return rows


def _is_rule(row: Record) -> bool:
    return row.extent > 1 and not "".join(row.cells).strip("-=: ")


def _is_footer(row: Record, grid: Grid) -> bool:
    """A lone remark or a row of totals, whose first word stands nowhere else in its column."""
    filled = ((i, cell.strip()) for i, cell in enumerate(row.cells) if cell.strip())
    position, first = next(filled, (0, ""))
    is_remark = row.extent == 1 and len(grid.names) > 2 and not is_number(first)
    if not is_remark and not _TOTAL.fullmatch(first):
        return False
    return int(_holds(grid.columns[position], first).sum()) == 1


def _without(grid: Grid, rows: NDArray[np.int64], what: str, reading: Reading) -> Grid:
    if not rows.size:
        return grid
    word = reading.line_word + "s" * (rows.size > 1)
    reading.note(f"skipped {what}: {word} {listed(grid.lines[rows].tolist())}")
    kept = np.ones(len(grid.lines), dtype=bool)
    kept[rows] = False
    return grid.keep(kept)
