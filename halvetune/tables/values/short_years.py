"""Years of two digits: which part of a date they are, and in which century."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from halvetune.errors import quoted
from halvetune.tables.reading import setting
from halvetune.tables.values.column import Column

_YEARS_AHEAD = 10  # Dates further off than this are more likely a century earlier.
_FEWEST_IN_ORDER = 8  # Fewer dates can be in order by chance.


def is_year_first(year_first: pd.Series, others: list[pd.Series], column: Column) -> bool:
    """Whether 22.01.08 is in 2022. Each series is one reading of the column's distinct values."""
    reading = column.reading
    if not others:
        return True
    if reading.hint("yearfirst") and reading.is_saved_alike:
        return True
    if column.known or len(year_first) < _FEWEST_IN_ORDER:
        return False
    if any(_is_sorted(each, column) for each in others):
        return False
    if _is_sorted(year_first, column):
        return True
    if 2 * year_first.dt.year.nunique() < others[0].dt.year.nunique():  # Days taken for years.
        column.refuse_if_used(
            column.sample[0],
            f"holds dates such as {quoted(column.sample[0])}, whose year may come first or last; "
            "set ",
            setting(yearfirst=True),
            " or ",
            setting(yearfirst=False),
        )
    return False


def in_their_century(dates: pd.Series, written: list[str], column: Column) -> pd.Series:
    """pandas has put the years of the column's distinct values into 1969 to 2068."""
    span, this_year = column.known and column.known.span, date.today().year
    if first_year := column.reading.options.get("first_year"):
        return _from_year(dates, first_year)
    if span and span[1] - span[0] < 100:
        return _from_year(dates, int(span[0] - (99 - (span[1] - span[0])) // 2))
    year = dates.max().year
    if not span and year > this_year and not _is_sorted(dates, column):
        for oldest in (dates.iloc[0], dates.iloc[-1]):
            moved = _from_year(dates, 1900 + oldest.year % 100)
            if _is_sorted(moved, column) and moved.max().year <= this_year + _YEARS_AHEAD:
                return moved
    if span or year > this_year + _YEARS_AHEAD:
        value = written[int(dates.argmax())]
        column.refuse_if_used(
            value,
            f"holds {quoted(value)}, which may be in {year - 100} or in {year}; name the first of "
            "the 100 years in which its dates lie, as in ",
            setting(first_year=this_year - 99),
        )
    return dates


def _is_sorted(distinct: pd.Series, column: Column) -> bool:
    places = pc.dictionary_encode(column.cells.drop_null().combine_chunks()).indices
    dates = distinct.iloc[np.asarray(places)]
    return dates.is_monotonic_increasing or dates.is_monotonic_decreasing


def _from_year(dates: pd.Series, first_year: int) -> pd.Series:
    shifts = first_year + (dates.dt.year - first_year) % 100 - dates.dt.year
    moved = [dates[shifts == each] + pd.DateOffset(years=int(each)) for each in shifts.unique()]
    return pd.Series(pd.concat(moved), index=dates.index)
