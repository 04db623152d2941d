"""The ways in which files say that a value is missing."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from halvetune.tables.grid import Cells

UNCOMPUTED = "#UNCOMPUTED!"  # Stands for a formula whose result the workbook does not store.
_NEVER_VALUES = {"?", "NaN", "nan", "<NA>", "NaT", r"\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!"}
_NEVER_VALUES |= {"#NAME?", "#NUM!", "#NULL!", UNCOMPUTED}
# These may be labels: North America, or the null hypothesis.
AMONG_FEATURES = _NEVER_VALUES | {"NA", "N/A", "n/a", "NULL", "null"}
_SIGNS = {mark * count for mark in "-*.?_\N{EN DASH}\N{EM DASH}" for count in range(1, 6)}
_AMONG_NUMBERED_LABELS = AMONG_FEATURES | _SIGNS
# These are categories in their own right among words, and gaps among numbers.
_WORDS = {"na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "missing", "unknown"}
_AMONG_NUMBERS = _AMONG_NUMBERED_LABELS | {
    spell(word) for word in _WORDS for spell in (str.lower, str.upper, str.title)
}


def is_gap(cell: str) -> bool:
    """Whether the cell would be a gap in a column of numbers."""
    return not cell or cell in _AMONG_NUMBERS


def usual_gaps(*, is_label: bool, among_numbers: bool) -> set[str]:
    if among_numbers:
        return _AMONG_NUMBERED_LABELS if is_label else _AMONG_NUMBERS
    return _NEVER_VALUES if is_label else AMONG_FEATURES


def blank_out(cells: Cells, markers: Collection[str]) -> tuple[Cells, list[str]]:
    """The cells with null for each marker, and the markers that were there."""
    is_marker = pc.is_in(cells, pa.array(["", *markers], pa.string()))
    if not pc.any(is_marker).as_py():
        return cells, []
    found = pc.unique(cells.filter(is_marker)).to_pylist()
    return pc.if_else(is_marker, None, cells), sorted(filter(None, found))
