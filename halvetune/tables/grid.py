"""A file's cells, before any of them is given a type."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from halvetune.errors import quoted

# One column, null where a cell is empty. It is text, unless the format stores types.
Cells: TypeAlias = pa.ChunkedArray
# What a format with types says of a column that is held here as text.
StoredAs: TypeAlias = Literal["text", "numbers"]


class Record(NamedTuple):
    """One row of the file, with the line on which it starts."""

    line: int
    cells: list[str]

    @property
    def extent(self) -> int:
        """How many cells there are up to the last one that holds something."""
        filled = (n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip())
        return next(filled, 0)

    @property
    def shown(self) -> str:
        return quoted(", ".join(cell.strip() for cell in self.cells[: self.extent]))


@dataclass(frozen=True)
class Grid:
    names: list[str]
    columns: list[Cells]
    lines: NDArray[np.int64]
    stored_as: Mapping[int, StoredAs] = field(default_factory=dict)

    def records(self, start: int, count: int) -> list[Record]:
        rows = zip(
            *(column.slice(start, count).to_pylist() for column in self.columns), strict=True
        )
        lines = self.lines[start:][:count].tolist()
        return [Record(n, [cell or "" for cell in row]) for n, row in zip(lines, rows, strict=True)]

    def keep(self, mask: NDArray[np.bool_]) -> "Grid":
        first = int(mask.argmax()) if mask.any() else 0
        if mask[first:].all():  # As below a header; a slice copies nothing.
            columns = [column.slice(first) for column in self.columns]
        else:
            columns = [column.filter(mask) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[mask])


def plain(text: str) -> str:
    """Drop the differences that nobody can see, which would split one category in two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\xa0", " "))
    return text.strip()
