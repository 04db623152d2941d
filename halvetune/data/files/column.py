"""One column on its way from cells to values."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.data.files.content import plain
from halvetune.data.files.gaps import is_gap
from halvetune.data.files.grid import Cells
from halvetune.data.files.reading import Reading

_SAMPLE_SIZE = 100


@dataclass(frozen=True)
class DecimalMark:
    """The file's decimal mark: shown by its values or options, or else only the usual one."""

    mark: str | None = None
    is_shown: bool = False


@dataclass(frozen=True)
class Column:
    name: str
    cells: Cells
    lines: NDArray[np.int64]
    reading: Reading
    decimal: DecimalMark = field(default_factory=DecimalMark)

    @cached_property
    def sample(self) -> list[str]:
        """Values from all over the column, gaps aside."""
        is_sparse = 2 * self.cells.null_count > len(self.cells)
        cells = self.cells.drop_null() if is_sparse else self.cells
        step = max(1, len(cells) // _SAMPLE_SIZE)
        values = (plain(cells[i].as_py() or "") for i in range(0, len(cells), step))
        return [value for value in values if not is_gap(value)]

    def holding(self, cells: Cells) -> "Column":
        return self if cells is self.cells else replace(self, cells=cells)

    def note(self, message: str) -> None:
        self.reading.note(message, self.name)

    def refuse_if_used(self, value: str, problem: str) -> None:
        """Raise at the first line that holds `value`, unless nothing depends on this column."""
        if self.reading.used(self.name):
            row = pc.index(self.cells, value).as_py()
            raise self.reading.doubt(f"column {self.name!r} {problem}", int(self.lines[row]))
