"""One column on its way from cells to values."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.errors import Fix, Message, listed
from halvetune.tables.gaps import blank_out, is_gap, usual_gaps
from halvetune.tables.grid import Cells, StoredAs, plain
from halvetune.tables.number_styles import COMMA, POINT, Style
from halvetune.tables.precedent import Profile
from halvetune.tables.reading import Reading, setting

_SAMPLE_SIZE = 100  # Values that are examined in Python; Arrow checks the whole column.


@dataclass(frozen=True)
class Column:
    name: str
    cells: Cells
    lines: NDArray[np.int64]
    reading: Reading
    stored_as: StoredAs | None = None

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

    @property
    def known(self) -> Profile | None:
        """What the column was like in training, if this is a later file."""
        return self.reading.precedent.columns.get(self.name) if self.reading.precedent else None

    @property
    def is_quantity(self) -> bool:
        return self.name in self.reading.quantities

    @property
    def is_label(self) -> bool:
        """Whether it holds classes or groups, among which two spellings are two values."""
        return self.name in self.reading.labels and not self.is_quantity

    @property
    def declared_gaps(self) -> list[str]:
        values = self.option("na_values")
        if not isinstance(values, list | tuple):
            values = [] if values is None else [values]
        return [str(each).strip() for each in values]

    def option(self, key: str) -> Any:
        return self.reading.column_option(key, self.name)

    def holding(self, cells: Cells) -> "Column":
        return self if cells is self.cells else replace(self, cells=cells)

    def mapped(self, written: pa.Array, values: Any) -> Cells:
        """The cells with each of the `written` values replaced by its counterpart in `values`."""
        return pc.take(pa.array(values, from_pandas=True), pc.index_in(self.cells, written))

    def without_gaps(self, *, among_numbers: bool, but: Any = ()) -> tuple["Column", list[str]]:
        """With null for the usual signs of a gap, and the signs that were there."""
        is_label = self.name in self.reading.labels
        signs = usual_gaps(is_label=is_label, among_numbers=among_numbers).difference(but)
        cells, found = blank_out(
            self.cells, signs if self.reading.options.get("keep_default_na", True) else ()
        )
        return self.holding(cells), found

    def note(self, *message: str | Fix | Message) -> None:
        self.reading.note(Message(*message), self.name)

    def note_gaps(self, found: list[str]) -> None:
        if found:
            keep = setting(keep_default_na=False)
            self.note(f"read {listed(found)} as a gap; ", keep, " turns that off")

    def typed_as(self, dtype: str) -> Fix:
        return setting(dtype={self.name: dtype})

    def as_gaps(self, values: list[Any]) -> Fix:
        """The setting that makes gaps of these values as well as those that are gaps already."""
        gaps = [*self.declared_gaps, *values]
        is_for_all = not isinstance(self.reading.options.get("na_values") or {}, dict)
        return setting(na_values=gaps if is_for_all else {self.name: gaps})

    def refuse_if_used(self, value: Any, *problem: str | Fix | Message) -> None:
        """Raise at the first line that holds `value`, unless nothing depends on this column."""
        if self.reading.used(self.name):
            row = pc.index(self.cells, value).as_py()
            line = int(self.lines[row]) if row >= 0 else None
            raise self.reading.doubt(f"column {self.name!r} ", *problem, line=line)
