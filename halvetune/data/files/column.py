"""One column on its way from cells to values."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.data.files.gaps import is_gap
from halvetune.data.files.grid import Cells, plain
from halvetune.data.files.reading import Reading
from halvetune.data.files.styles import COMMA, POINT, Style

_SAMPLE_SIZE = 100


@dataclass(frozen=True)
class Column:
    name: str
    cells: Cells
    lines: NDArray[np.int64]
    reading: Reading

    @cached_property
    def sample(self) -> list[str]:
        """Values from all over the column, gaps aside."""
        is_sparse = 2 * self.cells.null_count > len(self.cells)
        cells = self.cells.drop_null() if is_sparse else self.cells
        step = max(1, len(cells) // _SAMPLE_SIZE)
        values = map(plain, filter(None, cells.take(np.arange(0, len(cells), step)).to_pylist()))
        return [value for value in values if not is_gap(value)]

    @cached_property
    def styles(self) -> list[Style]:
        """The usual styles in which the whole sample is numbers."""
        return [style for style in (POINT, COMMA) if all(map(style.regex.match, self.sample))]

    def holding(self, cells: Cells) -> "Column":
        return self if cells is self.cells else replace(self, cells=cells)

    def note(self, message: str) -> None:
        self.reading.note(message, self.name)

    def refuse_if_used(self, value: str, problem: str) -> None:
        """Raise at the first line that holds `value`, unless nothing depends on this column."""
        if self.reading.used(self.name):
            row = pc.index(self.cells, value).as_py()
            raise self.reading.doubt(f"column {self.name!r} {problem}", int(self.lines[row]))
