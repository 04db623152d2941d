"""Decide whether a column holds numbers, and refuse it where it nearly does."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.errors import Message, listed, quoted
from halvetune.tables.grid import Cells
from halvetune.tables.number_styles import (
    COMMA,
    POINT,
    Style,
    all_match,
    cast_numbers,
    is_number,
    styles_for,
    symbols_in,
)
from halvetune.tables.reading import setting
from halvetune.tables.values.codes import has_long_numbers
from halvetune.tables.values.column import Column
from halvetune.tables.values.decimal_marks import chosen_style
from halvetune.tables.values.units import in_training_unit, seconds

# More different numbers than this are a measurement, however many rows hold a word instead.
_MANY_NUMBERS = 10
_MOST_GRADES = 20  # Up to so many different values, `2-` is taken for a grade and not for -2.
# A negative number this far from all others, which are not negative, is likely a code for a gap.
_LARGEST_GAP_CODE = -99
_UNIT = re.compile(r"-?[0-9][0-9.,]* ?((?:[^\W\d]|°)\D{0,7})")
_ACCOUNTING_MINUS = r"^\(([^()]+)\)$|^([^-]+)-$"


def plain_numbers(column: Column) -> Cells | None:
    """The fast way, for nothing but bare digits and decimal points."""
    # Arrow would also take hexadecimal digits.
    if POINT not in column.styles or (numbers := cast_numbers(column.cells)) is None:
        return None
    is_sure = column.stored_as == "numbers" or column.reading.shown.get("decimal") == "."
    return numbers if is_sure or not _holds(column.cells, ".") else None


def written_numbers(column: Column, *, required: bool) -> Cells | None:
    """Numbers among gap markers, or with other punctuation; None for a column of text."""
    column, found = column.without_gaps(among_numbers=True)
    if column.cells.null_count == len(column.cells) and found and not required:
        return None
    numbers = plain_numbers(column) or seconds(column)
    numbers = numbers or _measurements(column, required) or _accounts(column, required)
    if numbers is None and (required or not column.sample or any(map(is_number, column.sample))):
        numbers = _styled_numbers(column, required)
    if numbers is not None:
        column.note_gaps(found)
        column.reading.gaps_among_numbers.update(found)
    return numbers


def number_series(numbers: Cells, column: Column) -> pd.Series:
    """Without the declared gaps, and in the unit of the training rows."""
    if column.declared_gaps:
        gaps = pd.Series(numbers.to_numpy()).isin(_declared_numbers(column))
        numbers = pc.if_else(gaps.to_numpy(), None, numbers)
    if numbers.null_count and numbers.type == pa.int64() and has_long_numbers(numbers):
        return pd.Series(pd.array(numbers.to_pylist(), dtype="Int64"))
    values: pd.Series = numbers.to_pandas()
    if column.option("dtype") is None:
        _doubt_gap_code(values.to_numpy(), column)
    return in_training_unit(values, column)


def _declared_numbers(column: Column) -> list[float]:
    """The declared gaps, written as in Python or as in the training file."""
    reading, markers = column.reading, column.declared_gaps
    style = COMMA if (reading.hint("decimal") or reading.shown.get("decimal")) == "," else POINT
    written = pa.chunked_array([list(filter(style.regex.match, markers))], pa.string())
    return [*pd.to_numeric(markers, errors="coerce"), *style.parse(written).to_pylist()]


def _holds(cells: Cells, text: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, text)).as_py())


def _doubt_gap_code(values: NDArray[Any], column: Column) -> None:
    lowest = np.fmin.reduce(values, initial=0)
    if not (-np.inf < lowest <= _LARGEST_GAP_CODE and lowest == int(lowest)):
        return
    rest = values[values > lowest]
    if (values == lowest).sum() < 2 or not rest.size or rest.min() <= lowest / 10:
        return
    problem = f"{int(lowest)}, far below the rest; if it marks a gap, set"
    if column.is_quantity and column.name in column.reading.labels:
        # A model can learn what such a feature means, but not such a target.
        raise column.reading.doubt(
            f"column {column.name!r} holds {problem} ",
            column.as_gaps([int(lowest)]),
            "; if it is a value, set ",
            column.typed_as("float"),
            line=int(column.lines[(values == lowest).argmax()]),
        )
    column.note(f"holds {problem} ", setting(na_values=[int(lowest)]))


def _measurements(column: Column, required: bool) -> Cells | None:
    """Such as `12 kg`. A few such values may be categories, and `900` is not like `1.2K`."""
    is_varied = column.known.unit if column.known else len(set(column.sample)) > _MANY_NUMBERS
    match = _UNIT.fullmatch(column.sample[0]) if column.sample else None
    if column.is_label or not is_varied or not match:
        return None
    ending = "".join(rf"\x{{{ord(each):x}}}" for each in match[1])
    if not all_match(column.cells, f"-?[0-9][0-9.,]* ?{ending}"):
        return None
    cells = pc.replace_substring_regex(column.cells, f" ?{ending}$", "")
    if not _fit_a_style(cells, column):
        return None
    _take_unit(match[1], column)
    return _styled_numbers(column.holding(cells), required)


def _accounts(column: Column, required: bool) -> Cells | None:
    """With `(12)` or `12-` for -12. Among few values, `2-` is a grade."""
    odd = [value for value in column.sample if not is_number(value)]
    is_varied = required or len(set(column.sample)) > _MOST_GRADES
    if column.is_label or not is_varied or not all(re.match(_ACCOUNTING_MINUS, v) for v in odd):
        return None
    cells = pc.replace_substring_regex(column.cells, _ACCOUNTING_MINUS, r"-\1\2")
    if cells.equals(column.cells) or not _fit_a_style(cells, column):
        return None
    column.note("read (12) and 12- as -12")
    return _styled_numbers(column.holding(cells), required)


def _fit_a_style(cells: Cells, column: Column) -> bool:
    return not all(len(style.misfits(cells)) for style in styles_for(column.reading.options))


def _styled_numbers(column: Column, required: bool) -> Cells | None:
    styles = styles_for(column.reading.options)
    misfits = {style: style.misfits(column.cells) for style in styles}
    fitting = [style for style in styles if not len(misfits[style])]
    if not fitting:
        _doubt_words(column, min(misfits.values(), key=len), required)
        return None
    style = fitting[0] if len(fitting) == 1 else chosen_style(fitting, column)
    return None if style is None else _parse(column, style)


def _parse(column: Column, style: Style) -> Cells | None:
    symbols = symbols_in(column.cells)
    if len(symbols) > 1:
        value = column.cells.filter(pc.match_substring(column.cells, symbols[1]))[0].as_py()
        column.refuse_if_used(
            value, f"mixes the units {listed(symbols)}; convert them to one, or ", _as_text(column)
        )
        return None
    numbers = style.parse(column.cells)
    if symbols == ["%"]:
        _doubt_fractions(numbers, column)
    if symbols:
        _take_unit(symbols[0], column)
    elif style.decimal == "," and _holds(column.cells, ","):
        column.note("read with a decimal comma")
    elif pc.any(pc.match_substring_regex(column.cells, f"[{style.thousands}]")).as_py():
        column.note("read with a separator between thousands")
    return numbers


def _take_unit(unit: str, column: Column) -> None:
    column.reading.units[column.name] = unit
    if not column.is_label:
        column.note(f"read as numbers, without the {unit!r}")


def _doubt_fractions(numbers: Cells, column: Column) -> None:
    is_small = pc.and_(pc.less_equal(pc.abs(numbers), 1), pc.not_equal(numbers, 0))
    bare = column.cells.filter(pc.and_not(is_small, pc.match_substring(column.cells, "%")))
    if len(bare):
        value = bare[0].as_py()
        problem = f"holds percentages and {quoted(value)}, which may be a fraction or a percentage"
        column.refuse_if_used(value, f"{problem}; write every value with its %")


def _doubt_words(column: Column, words: Cells, required: bool) -> None:
    distinct = pc.unique(words)
    filled = len(column.cells) - column.cells.null_count
    distinct_numbers = pc.count_distinct(column.cells).as_py() - len(distinct)
    if required or 2 * len(words) <= filled or distinct_numbers > max(_MANY_NUMBERS, len(distinct)):
        values = distinct.slice(0, _MANY_NUMBERS).to_pylist()
        fixes, held_numbers = (
            [Message("Mend them")],
            column.known and column.known.holds == "numbers",
        )
        if len(values) == len(distinct):
            fixes.append(Message("read them as gaps with ", column.as_gaps(values)))
        if column.is_label or not held_numbers:
            fixes.append(_as_text(column))
        column.refuse_if_used(
            values[0],
            f"{'held numbers in training' if held_numbers else 'holds numbers'}, but {len(words)} "
            f"of its {filled} values are not, such as {listed(values[:3])}. ",
            Message.joining(", or ", fixes),
        )


def _as_text(column: Column) -> Message:
    return Message("read the column as text with ", column.typed_as("str"))
