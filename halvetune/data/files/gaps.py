"""The ways in which files say that a value is missing."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from halvetune.data.files.grid import Cells
from halvetune.data.files.reading import Reading, setting
from halvetune.errors import listed

_NEVER_VALUES = {"?", "NaN", "nan", "<NA>", "NaT", r"\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!"}
_NEVER_VALUES |= {"#NAME?", "#NUM!", "#NULL!"}
# These may be labels: North America, or the null hypothesis.
_AMONG_FEATURES = _NEVER_VALUES | {"NA", "N/A", "n/a", "NULL", "null"}
_SIGNS = {mark * count for mark in "-*.?_\N{EN DASH}\N{EM DASH}" for count in range(1, 6)}
_AMONG_NUMBERED_LABELS = _AMONG_FEATURES | _SIGNS
# These are categories in their own right among words, and gaps among numbers.
_WORDS = {"na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "missing", "unknown"}
_AMONG_NUMBERS = _AMONG_NUMBERED_LABELS | {
    spell(word) for word in _WORDS for spell in (str.lower, str.upper, str.title)
}


def is_gap(cell: str) -> bool:
    """Whether the cell would be a gap in a column of numbers."""
    return not cell or cell in _AMONG_NUMBERS


def declared_gaps(name: str, reading: Reading) -> list[str]:
    values = reading.column_option("na_values", name)
    if values is None:
        return []
    return [
        str(each).strip() for each in (values if isinstance(values, list | tuple) else [values])
    ]


def usual_gaps(name: str, reading: Reading, *, among_numbers: bool) -> Collection[str]:
    if not reading.options.get("keep_default_na", True):
        return ()
    if among_numbers:
        return _AMONG_NUMBERED_LABELS if name in reading.labels else _AMONG_NUMBERS
    return _NEVER_VALUES if name in reading.labels else _AMONG_FEATURES


def blank_out(cells: Cells, markers: Collection[str]) -> tuple[Cells, list[str]]:
    """The cells with null for each marker, and the markers that were there."""
    is_marker = pc.is_in(cells, pa.array(["", *markers], pa.string()))
    if not pc.any(is_marker).as_py():
        return cells, []
    found = pc.unique(cells.filter(is_marker)).to_pylist()
    return pc.if_else(is_marker, None, cells), sorted(filter(None, found))


def note_gaps(found: list[str], name: str, reading: Reading) -> None:
    if found:
        keep = setting(keep_default_na=False)
        reading.note(f"read {listed(found)} as a gap; {keep} turns that off", name)


def note_gap_like_labels(cells: Cells, name: str, reading: Reading) -> None:
    _, found = blank_out(cells, _AMONG_FEATURES | {"None"})
    if found:
        fix = setting(na_values={name: found})
        reading.note(f"kept {listed(found)} as a label; if it marks a gap, set {fix}", name)
