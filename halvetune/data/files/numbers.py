"""Decide whether a column holds numbers, and doubt it aloud where it nearly does."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.data.files.column import Column
from halvetune.data.files.gaps import blank_out, declared_gaps, note_gaps, usual_gaps
from halvetune.data.files.grid import Cells
from halvetune.data.files.reading import Reading, setting
from halvetune.data.files.styles import (
    POINT,
    Style,
    cast_numbers,
    is_number,
    styles_for,
    symbols_in,
)
from halvetune.errors import listed, quoted

# More different numbers than this are a measurement, however many rows hold a word instead.
_MANY_NUMBERS = 10
# A negative number this far from all others, which are not negative, is likely a code for a gap.
_LARGEST_GAP_CODE = -99
_ZERO_PADDED = re.compile(r"0\d+")
_WITH_UNIT = re.compile(r"-?[0-9][0-9.,]* ?([^\W\d]\D{0,7})")


def shown_decimal(columns: list[Column], reading: Reading) -> str | None:
    """The mark that the options set, or else that of all columns that fit one style only."""
    styles = set(styles_for(reading.options))
    if len(styles) > 1:
        styles = {column.styles[0] for column in columns if len(column.styles) == 1}
    return styles.pop().decimal if len(styles) == 1 else None


def plain_numbers(column: Column) -> Cells | None:
    """The fast way, for nothing but bare digits and decimal points."""
    # Arrow would also take hexadecimal digits.
    if POINT not in column.styles:
        return None
    numbers = cast_numbers(column.cells)
    if numbers is None or column.reading.decimal == ".":
        return numbers
    return None if pc.any(pc.match_substring(column.cells, ".")).as_py() else numbers


def written_numbers(column: Column, *, required: bool) -> Cells | None:
    """Numbers among gap markers, or with other punctuation; None for a column of text."""
    if not required and column.sample and not any(map(is_number, column.sample)):
        _note_units(column)
        return None
    markers = usual_gaps(column.name, column.reading, among_numbers=True)
    cells, found = blank_out(column.cells, markers)
    if cells.null_count == len(cells) and found and not required:
        return None
    column = column.holding(cells)
    numbers = plain_numbers(column)
    if numbers is None:
        numbers = _styled_numbers(column, required)
    if numbers is not None:
        note_gaps(found, column.name, column.reading)
    return numbers


def number_series(numbers: Cells, column: Column) -> pd.Series:
    """Without the declared gaps, and with a note where the numbers may be codes."""
    values: pd.Series = numbers.to_pandas()
    if declared := declared_gaps(column.name, column.reading):
        values = values.mask(values.isin(pd.to_numeric(declared, errors="coerce")))
    if padded := next(filter(_ZERO_PADDED.fullmatch, column.sample), None):
        fix = setting(dtype={column.name: "str"})
        column.note(f"read {quoted(padded)} as a number; if it is a code, set {fix}")
    _note_gap_code(values.to_numpy(), column)
    return values


def _note_gap_code(values: NDArray[Any], column: Column) -> None:
    lowest = np.fmin.reduce(values, initial=0)
    if -np.inf < lowest <= _LARGEST_GAP_CODE and lowest == int(lowest):
        rest = values[values > lowest]
        if (values == lowest).sum() > 1 and rest.size and rest.min() > lowest / 10:
            fix = setting(na_values=[int(lowest)])
            column.note(f"{int(lowest)} lies far below the rest; if it marks a gap, set {fix}")


def _styled_numbers(column: Column, required: bool) -> Cells | None:
    styles = styles_for(column.reading.options)
    misfits = {style: style.misfits(column.cells) for style in styles}
    fitting = [style for style in styles if not len(misfits[style])]
    if not fitting:
        _doubt_words(column, min(misfits.values(), key=len), required)
        return None
    style = fitting[0] if len(fitting) == 1 else _choose(fitting, column)
    return None if style is None else _parse(column, style)


def _choose(styles: list[Style], column: Column) -> Style | None:
    """Both styles fit values such as 1,234; the rest of the file decides, or else the user."""
    marked = column.cells.filter(pc.match_substring_regex(column.cells, "[.,]"))
    if not len(marked):
        return styles[0]
    value = marked[0].as_py()
    decimal = column.reading.decimal
    if decimal and (column.reading.shown_decimal or decimal in value):
        return next(style for style in styles if style.decimal == decimal)
    mark = "," if "," in value else "."
    column.refuse_if_used(
        value,
        f"holds {quoted(value)}, where {mark!r} may mark decimals or thousands; "
        f"set {setting(decimal=mark)} or {setting(thousands=mark)}",
    )
    return None


def _parse(column: Column, style: Style) -> Cells | None:
    symbols = symbols_in(column.cells)
    if len(symbols) > 1:
        value = column.cells.filter(pc.match_substring(column.cells, symbols[1]))[0].as_py()
        column.refuse_if_used(
            value, f"mixes the units {listed(symbols)}; convert them to one, or {_as_text(column)}"
        )
        return None
    numbers = style.parse(column.cells)
    if numbers is None:
        column.note("read as text, because its numbers are too long to hold exactly")
    elif symbols:
        column.note(f"read as numbers, without the {symbols[0]!r}")
    elif style.decimal == "," and pc.any(pc.match_substring(column.cells, ",")).as_py():
        column.note("read with a decimal comma")
        column.reading.learn("decimal", ",", column.name)
    elif pc.any(pc.match_substring_regex(column.cells, f"[{style.thousands}]")).as_py():
        column.note("read with a separator between thousands")
    return numbers


def _doubt_words(column: Column, words: Cells, required: bool) -> None:
    distinct = pc.unique(words)
    filled = len(column.cells) - column.cells.null_count
    distinct_numbers = pc.count_distinct(column.cells).as_py() - len(distinct)
    if required or 2 * len(words) <= filled or distinct_numbers > max(_MANY_NUMBERS, len(distinct)):
        values = distinct.slice(0, _MANY_NUMBERS).to_pylist()
        gaps = [*declared_gaps(column.name, column.reading), *values]
        as_gaps = f"read them as gaps with {setting(na_values={column.name: gaps})}, "
        column.refuse_if_used(
            values[0],
            f"holds numbers, but {len(words)} of its {filled} values are not, such as "
            f"{listed(values[:3])}. Mend them, {as_gaps * (len(values) == len(distinct))}"
            f"or {_as_text(column)}",
        )


def _note_units(column: Column) -> None:
    matches = [_WITH_UNIT.fullmatch(value) for value in set(column.sample)]
    units = {match and match[1] for match in matches}
    if len(matches) > _MANY_NUMBERS and len(units) == 1 and None not in units:
        column.note(f"read as text; remove the unit from {quoted(column.sample[0])} for numbers")


def _as_text(column: Column) -> str:
    return f"read the column as text with {setting(dtype={column.name: 'str'})}"
