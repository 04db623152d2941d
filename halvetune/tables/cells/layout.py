"""Lay the rows below the header out in columns, and refuse those that do not fit."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.errors import Message, listed
from halvetune.tables.cells.header import HEAD_ROWS, find_header
from halvetune.tables.cells.non_data_rows import are_empty
from halvetune.tables.grid import Grid, Record
from halvetune.tables.reading import Reading, setting

_MOST_LINES_TO_SKIP = 20  # If more lines do not fit, the separator is more likely to be wrong.


def below_header(grid: Grid, misfits: list[Record], reading: Reading) -> Grid:
    """`grid` has the rows of the usual width; a row of another would shift its values."""
    first = int((~are_empty(grid)).argmax()) if len(grid.lines) else 0
    head = sorted(grid.records(first, HEAD_ROWS) + misfits[:HEAD_ROWS])
    header = find_header(head, reading)
    names, first_line = header.names, header.first_data_line
    skipped = {*header.skipped_lines, *(n for n in reading.skipped_lines if n >= first_line)}
    grid = grid.keep((grid.lines >= first_line) & ~np.isin(grid.lines, list(skipped)))
    misfits = [row for row in misfits if row.line >= first_line and row.line not in skipped]
    if len(grid.columns) != len(names):
        misfits = sorted(misfits + grid.records(0, len(grid.lines)))
        grid = grid_of([], names)
    _check_lengths(grid, misfits, reading)
    if not misfits:
        return Grid(names, grid.columns, grid.lines)
    others = grid_of(misfits, names)
    lines = np.concatenate([grid.lines, others.lines])
    order = np.argsort(lines)
    pairs = zip(grid.columns, others.columns, strict=True)
    columns = [pa.chunked_array(a.chunks + b.chunks, pa.string()).take(order) for a, b in pairs]
    return Grid(names, columns, lines[order])


def grid_of(rows: Sequence[Record], names: list[str]) -> Grid:
    by_column = zip_longest(names, *(row.cells[: len(names)] for row in rows), fillvalue="")
    columns = [[cell or None for cell in cells[1:]] for cells in by_column]
    lines = np.array([row.line for row in rows], dtype=np.int64)
    return Grid(names, [pa.chunked_array([each], pa.string()) for each in columns], lines)


def _check_lengths(grid: Grid, rows: list[Record], reading: Reading) -> None:
    width = len(grid.columns)
    wrong = [row for row in rows if len(row.cells) > width and row.extent > width]
    if rows and not wrong and "names" not in reading.options:
        wrong = _short_rows(grid, rows)
    if wrong:
        raise reading.doubt(_misfit_problem(wrong, width, reading), line=wrong[0].line)


def _short_rows(grid: Grid, rows: list[Record]) -> list[Record]:
    """A row may stop before the columns that are empty throughout, and so may a footnote."""
    is_filled = [pc.any(pc.invert(pc.utf8_is_space(each))).as_py() for each in grid.columns]
    extents = [n for n, filled in enumerate(is_filled, 1) if filled]
    extent = max(extents + [row.extent for row in rows])
    whole = [*grid.lines[~are_empty(grid)][-1:], *(row.line for row in rows if row.extent > 1)]
    end = max(whole, default=0) if len(grid.columns) > 2 else np.inf
    return [row for row in rows if row.extent and len(row.cells) < extent and row.line <= end]


def _misfit_problem(misfits: list[Record], width: int, reading: Reading) -> Message:
    first, lines = misfits[0], [row.line for row in misfits]
    cause = (
        "a value that holds the separator needs quotes"
        if len(first.cells) > width
        else "a gap needs its separator, unless `data.read.names` lists the columns"
    )
    others = f" (also lines {listed(lines[1:])})" if lines[1:] else ""
    fix = (
        Message("leave it out with ", reading.skipping(lines))
        if len(lines) <= _MOST_LINES_TO_SKIP
        else Message("name the right separator, as in ", setting(sep=";"))
    )
    return Message(
        f"{first.shown} has {len(first.cells)} values for {width} columns{others}; "
        f"{cause}. Mend the file, or ",
        fix,
    )
