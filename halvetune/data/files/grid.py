"""A file's cells as text, before any of them is given a type."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from halvetune.errors import quoted

# One column of text, null where a cell is empty.
Cells: TypeAlias = pa.ChunkedArray


class Record(NamedTuple):
    """One row of the file, with the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """How many cells there are up to the last one that holds something."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    @property
    def shown(self) -> str:
        return quoted(", ".join(cell.strip() for cell in self.cells[: self.extent]))


@dataclass(frozen=True)
class Grid:
    names: list[str]
    columns: list[Cells]
    lines: NDArray[np.int64]

    def row(self, index: int) -> Record:
        cells = [column[index].as_py() or "" for column in self.columns]
        return Record(int(self.lines[index]), cells)

    def keep(self, mask: NDArray[np.bool_]) -> "Grid":
        columns = [column.filter(mask) for column in self.columns]
        return Grid(self.names, columns, self.lines[mask])


def plain(text: str) -> str:
    """Drop the differences that nobody can see, which would split one category in two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\xa0", " "))
    return text.strip()
