"""Digits that are names, not amounts: as numbers, two of them could become one."""

import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.errors import listed
from halvetune.tables.grid import Cells
from halvetune.tables.number_styles import all_match, is_number
from halvetune.tables.values.column import Column

LARGEST_EXACT_FLOAT = 2**53
LONG_CODE = 10**10  # Above the seconds since 1970, and below a barcode.
ZERO_PADDED = r"^0[0-9]+$"
_CODE = re.compile("^0[0-9]|^[0-9]+(?:[eE][0-9]+|[.][12]0)$")
_FEW_VALUES = 30  # Of a sample of 100: more are measurements, which people type as they like.
_MOST_CATEGORIES = 255  # Up to so many long numbers may be categories, and must differ in float32.
_RARE = 0.05  # Up to this share of leading zeros may be slips in a column of amounts.


def look_like_codes(column: Column) -> bool:
    """Judged before numbers are parsed, which would refuse letters among the codes."""
    if column.stored_as == "text" and column.is_label and not column.known:
        return True
    gaps, digits = column.declared_gaps, list(filter(str.isdigit, column.sample))
    others = (each for each in column.sample if not each.isdigit() and each not in gaps)
    if _is_settled(column) or not digits or any(map(is_number, others)):
        return False
    n_padded = sum(bool(re.match(ZERO_PADDED, each)) for each in digits)
    if n_padded > _RARE * len(digits):
        _note_codes(column)
        return True
    are_amounts = len(set(map(len, digits))) > 1 and 2 * len(set(digits)) > len(digits)
    return column.stored_as == "text" and not are_amounts


def are_codes(numbers: Cells, column: Column) -> bool:
    """Whether a column that can be read as these numbers has to stay text."""
    if _is_settled(column):
        return False
    if column.is_label and column.name in column.reading.units:
        return True
    cells = column.cells.filter(numbers.is_valid()) if numbers.null_count else column.cells
    if column.stored_as == "text" and _has_several_spellings(numbers, cells):
        column.note(
            "stays text, as it spells some numbers in two ways; give amounts the dtype float"
        )
        return True
    is_whole = pa.types.is_integer(numbers.type) or has_long_numbers(numbers)
    if is_whole and has_long_numbers(numbers, LONG_CODE) and _are_too_long(numbers, cells, column):
        return True
    if pa.types.is_integer(numbers.type):
        starts = cells.filter(pc.starts_with(cells, "0"))
        is_padded = pc.any(pc.greater(pc.binary_length(starts), 1)).as_py()
        if is_padded and (
            column.is_label or pc.count_distinct(pc.binary_length(cells)).as_py() == 1
        ):
            _note_codes(column)
            return True
        return bool(is_padded or column.is_label) and _would_merge(numbers, cells, column)
    if column.is_label and all_match(cells, "[0-9]+(?:[eE][0-9]+)?"):
        return True
    is_few = column.is_label or len(set(column.sample)) <= _FEW_VALUES
    is_padded = any(re.match("0[0-9]", each) for each in column.sample)
    return (is_few or is_padded) and _would_merge(numbers, cells, column)


def has_long_numbers(numbers: Cells, limit: int = LARGEST_EXACT_FLOAT) -> bool:
    extremes = pc.min_max(numbers).as_py().values()
    return any(abs(each or 0) >= limit for each in extremes)


def _is_settled(column: Column) -> bool:
    return column.is_quantity or column.known is not None


def _note_codes(column: Column) -> None:
    if not column.is_label:
        column.note("read as codes, for their leading zeros; give amounts the dtype float")


def _has_several_spellings(numbers: Cells, cells: Cells) -> bool:
    return bool(pc.count_distinct(cells).as_py() > pc.count_distinct(numbers).as_py())


def _are_too_long(numbers: Cells, cells: Cells, column: Column) -> bool:
    if pa.types.is_integer(numbers.type):
        distinct = pc.unique(numbers).drop_null().to_numpy()
        # Models hold features as float64, and trees as float32.
        held = distinct.astype(np.float32 if len(distinct) <= _MOST_CATEGORIES else np.float64)
        if column.is_label or len(np.unique(held)) == len(distinct):
            return False
    elif not all_match(cells, "[-+]?[0-9]+"):
        return False
    column.note("read as text, because its numbers are too long to hold exactly")
    return True


def _would_merge(numbers: Cells, cells: Cells, column: Column) -> bool:
    """True where spellings of one number are surely different values; a doubt is refused."""
    numbers = numbers.drop_null()
    if not _has_several_spellings(numbers, cells):
        return False
    spellings_of = defaultdict(list)
    for text, number in dict(zip(cells.to_pylist(), numbers.to_pylist(), strict=True)).items():
        spellings_of[number].append(text)
    are_whole = not column.cells.null_count and all(each % 1 == 0 for each in spellings_of)
    for number, spellings in spellings_of.items():
        # 1 and 1.0 are what two exports of one column give; 1.1 and 1.10 may be versions.
        is_code = any(map(_CODE.match, spellings)) or (column.is_label and number % 1)
        if len(spellings) > 1 and is_code and column.is_label:
            return True
        if len(spellings) > 1 and (is_code or column.is_label):
            column.refuse_if_used(
                spellings[1],
                f"holds {listed(spellings)}. If these differ, set ",
                column.typed_as("str"),
                f"; if all mean {number:g}, set ",
                column.typed_as("int" if are_whole else "float"),
            )
    return False
