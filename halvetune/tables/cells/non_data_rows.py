"""Leave out, and announce, the rows that are not data."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.errors import listed
from halvetune.tables.gaps import is_gap
from halvetune.tables.grid import Cells, Grid, Record
from halvetune.tables.number_styles import is_number
from halvetune.tables.reading import Reading

_TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)


def data_rows(grid: Grid, reading: Reading, unsplit_lines: Collection[int] = ()) -> Grid:
    """`unsplit_lines` are those without a separator, which no program writes for a row."""
    if not reading.keeps_every_row:
        grid = _without(grid, are_empty(grid), "empty rows", reading)
    if len(grid.names) > 1:
        grid = _without(grid, _are_equal_to(grid.names, grid), "repeats of the header", reading)
    places = np.arange(len(grid.lines))
    if len(places) and _is_rule(grid.records(0, 1)[0], reading):
        grid, places = (
            _without(grid, places == 0, "the dashes under the header", reading),
            places[:-1],
        )
    end = len(places)
    while end > 1 and _is_footer(grid.records(end - 1, 1)[0], grid, unsplit_lines, reading):
        end -= 1
    if end == len(places):
        return grid
    return _without(
        grid, places >= end, f"the footer from {grid.records(end, 1)[0].shown}", reading
    )


def are_empty(grid: Grid) -> NDArray[np.bool_]:
    return _are_equal_to([""] * len(grid.columns), grid)


def _holds(cells: Cells, text: str) -> NDArray[np.bool_]:
    if text:
        return np.array(pc.fill_null(pc.equal(pc.utf8_trim_whitespace(cells), text), False))
    return np.array(pc.fill_null(pc.utf8_is_space(cells), True))


def _are_equal_to(values: list[str], grid: Grid) -> NDArray[np.bool_]:
    """Compares only the rows that still match, which in a clean file is none after one column."""
    mask = _holds(grid.columns[0], values[0]).astype(bool)
    for value, cells in zip(values[1:], grid.columns[1:], strict=True):
        if mask.any():
            mask[mask] = _holds(cells.filter(mask), value)
    return mask


def _is_rule(row: Record, reading: Reading) -> bool:
    is_dashes = row.extent > 1 and not "".join(row.cells).strip("-=: ")
    # Single dashes may be gaps.
    return is_dashes and not (reading.keeps_every_row and max(map(len, row.cells)) < 3)


def _is_footer(row: Record, grid: Grid, unsplit_lines: Collection[int], reading: Reading) -> bool:
    """A lone remark or a row of totals, whose first word stands nowhere else in its column."""
    filled = [(i, cell.strip()) for i, cell in enumerate(row.cells) if cell.strip()]
    position, first = filled[0] if filled else (0, "")
    # In a sheet, the table may start further right.
    is_lone = len(filled) == 1 and not any(grid.names[:position])
    is_remark = is_lone and len(grid.names) - position > 2 and not is_number(first)
    is_total = _TOTAL.fullmatch(first) and all(
        is_number(c) or is_gap(c) or c == first for _, c in filled
    )
    if not (is_remark or is_total) or _holds(grid.columns[position], first).sum() > 1:
        return False
    if not reading.keeps_every_row or row.line in unsplit_lines:
        return True
    # A row with one value still needs a prediction, so only a word among numbers is a remark.
    known = reading.precedent and reading.precedent.columns.get(grid.names[position])
    return bool(known and known.holds in ("numbers", "dates") and _is_word(first))


def _is_word(cell: str) -> bool:
    return cell[0].isalpha() and not is_gap(cell) and cell.lower() not in ("true", "false")


def _without(grid: Grid, mask: NDArray[np.bool_], what: str, reading: Reading) -> Grid:
    if not mask.any():
        return grid
    word = f"{reading.line_word}s" if mask.sum() > 1 else reading.line_word
    reading.note(f"skipped {what}: {word} {listed(grid.lines[mask].tolist())}")
    return grid.keep(~mask)
