"""A file's cells as text, before any of them is given a type."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from halvetune.data.files.reading import Reading, listed, quoted, setting

# One column of text, null where a cell is empty.
Cells: TypeAlias = pa.ChunkedArray


class Record(NamedTuple):
    """One row of the file, with the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """How many cells there are up to the last one that holds something."""
        return max((i + 1 for i, cell in enumerate(self.cells) if cell.strip()), default=0)

    @property
    def shown(self) -> str:
        return quoted(", ".join(cell.strip() for cell in self.cells[: self.extent]))


@dataclass(frozen=True)
class Grid:
    names: list[str]
    columns: list[Cells]
    lines: NDArray[np.int64]
    # The decimal mark to assume where no value shows it; None if either is likely.
    usual_decimal: str | None = "."

    def row(self, index: int) -> Record:
        cells = [column[index].as_py() or "" for column in self.columns]
        return Record(int(self.lines[index]), cells)

    def keep(self, mask: NDArray[np.bool_]) -> "Grid":
        columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[mask])


def grid_of(names: list[str], records: Iterable[Record], reading: Reading) -> Grid:
    """Lay records out under the names; a row of another length would shift its values."""
    rows = list(records)
    _check_lengths(names, rows, reading)
    blank = [""] * len(names)
    by_column = zip_longest(blank, *(row.cells[: len(names)] for row in rows), fillvalue="")
    columns = [cells_of(cells[1:]) for cells in by_column]
    return Grid(names, columns, np.array([row.line for row in rows], dtype=np.int64))


def cells_of(values: Iterable[str]) -> Cells:
    return pa.chunked_array([pa.array([value or None for value in values], pa.string())])


def skipped_lines(reading: Reading) -> Collection[int]:
    """The lines that `skiprows` leaves out, counted from 0."""
    skiprows = reading.options.get("skiprows") or 0
    return range(skiprows) if isinstance(skiprows, int) else set(skiprows)


def skipping(lines: Iterable[int], reading: Reading) -> str:
    """The setting that skips these lines as well as those that are skipped already."""
    return setting(skiprows=sorted({*skipped_lines(reading), *(line - 1 for line in lines)}))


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
        f"leave it out with {skipping(lines, reading)}"
        if len(lines) <= 20
        else f"name the right separator, as in {setting(sep=';')}"
    )
    return (
        f"{first.shown} has {len(first.cells)} values for {width} columns{others}; "
        f"{cause}. Mend the file, or {fix}"
    )
