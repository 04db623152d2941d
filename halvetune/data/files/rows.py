"""Leave out, and announce, the rows that are not data."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.data.files.grid import Cells, Grid, Record
from halvetune.data.files.numbers import is_number
from halvetune.data.files.reading import Reading, listed

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def data_rows(grid: Grid, reading: Reading) -> Grid:
    empty = _rows_where(grid, lambda cells, _: _holds(cells, ""))
    grid = _without(grid, empty, "empty rows", reading)
    repeats = _rows_where(grid, _holds) if len(grid.names) > 1 else empty[:0]
    grid = _without(grid, repeats, "repeats of the header", reading)
    end = len(grid.lines)
    while end > 1 and _is_footer(grid.row(end - 1), grid):
        end -= 1
    if end == len(grid.lines):
        return grid
    footer = np.arange(end, len(grid.lines))
    return _without(grid, footer, f"the footer from {grid.row(end).shown}", reading)


def _holds(cells: Cells, text: str) -> NDArray[np.bool_]:
    trimmed = pc.utf8_trim_whitespace(cells)
    return np.asarray(pc.fill_null(pc.equal(trimmed, text), not text))


def _rows_where(grid: Grid, test: Callable[[Cells, str], NDArray[np.bool_]]) -> NDArray[np.int64]:
    """The rows whose every cell passes; in a clean file the first column rules them all out."""
    rows = np.flatnonzero(test(grid.columns[0], grid.names[0]))
    for name, cells in zip(grid.names[1:], grid.columns[1:], strict=True):
        if rows.size:
            rows = rows[test(cells.take(rows), name)]
    return rows


def _is_footer(row: Record, grid: Grid) -> bool:
    """A lone remark or a row of totals, whose first word stands nowhere else in its column."""
    position, first = next((i, cell.strip()) for i, cell in enumerate(row.cells) if cell.strip())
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
