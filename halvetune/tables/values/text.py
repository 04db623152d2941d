"""Columns of text: without invisible characters, and spelt as in the training rows."""

import re
from collections import defaultdict
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.errors import Message, listed, quoted
from halvetune.tables.gaps import AMONG_FEATURES, blank_out
from halvetune.tables.grid import Cells, plain
from halvetune.tables.values.codes import ZERO_PADDED
from halvetune.tables.values.column import Column
from halvetune.tables.values.dates import ISO_DATE, are_local_dates, iso_dates

_BARE_NUMBER = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")


def trimmed(column: Column) -> Column:
    """Without spaces around values, and without the gaps that the user declared."""
    cells = column.cells
    # A loader's categories, or those of 0.1.0, may differ in nothing but their padding.
    known = (column.known and column.known.categories) or ()
    exact = {each for each in known if isinstance(each, str) and each != plain(each)}
    if not exact and pc.all(pc.string_is_ascii(cells), min_count=0).as_py():
        cells = pc.ascii_trim_whitespace(cells)
    else:
        written = pc.unique(cells).drop_null()
        cells = column.mapped(written, [v if v in exact else plain(v) for v in written.to_pylist()])
    if not cells.equals(column.cells):
        column.reading.padded.add(column.name)
    declared = column.declared_gaps
    return column.holding(blank_out(cells, declared)[0] if declared else cells)


def text_values(column: Column, *, rewrites_dates: bool = True) -> pd.Series:
    known = column.known.categories if column.known and column.known.holds == "text" else None
    if known:
        column = _respelt(column, known)
    is_dates = column.known and column.known.holds == "dates"
    column, found = column.without_gaps(among_numbers=bool(is_dates), but=known or _no_gaps(column))
    column.note_gaps(found)
    cells = column.cells
    if column.is_label and not is_dates:
        _doubt_gaps_among_labels(column)
        if known and are_local_dates(known[:100]) and any(map(ISO_DATE.match, column.sample)):
            here, there = quoted(column.sample[0]), quoted(known[0])
            problem = f"holds dates such as {here}, but {there} in the training rows"
            column.refuse_if_used(column.sample[0], f"{problem}; write them alike")
    elif rewrites_dates and not known:
        cells = iso_dates(column)
    return with_nan_gaps(cells.to_pandas())


def category_of(text: pd.Series, stored: Cells) -> pd.Series:
    """With the categories in their stored order, which a model may go by."""
    order = stored.chunk(0).dictionary.cast(pa.string()).drop_null().to_pylist()
    present = dict.fromkeys(text.dropna().unique())
    categories = [each for each in dict.fromkeys([*map(plain, order), *present]) if each in present]
    return text.astype(pd.CategoricalDtype(categories, ordered=stored.type.ordered))


def with_nan_gaps(text: pd.Series) -> pd.Series:
    """Before pandas 3, Arrow's text is held as objects, with None where `read_csv` has NaN."""
    return text.where(text.notna(), np.nan) if text.dtype == object else text


def _no_gaps(column: Column) -> list[str]:
    """Beside US and DE, NA is Namibia or North America."""
    are_places = all(map(_ABBREVIATION.fullmatch, column.sample))
    return ["NA"] if are_places and any(len(each) == 2 for each in column.sample) else []


def _doubt_gaps_among_labels(column: Column) -> None:
    if column.known or column.option("dtype"):
        return
    found = blank_out(column.cells, (AMONG_FEATURES | {"None"}).difference(_no_gaps(column)))[1]
    as_gaps = Message("if it marks a gap, set ", column.as_gaps(found))
    if signs := sorted(column.reading.gaps_among_numbers.intersection(found)):
        problem = Message(f"holds {listed(signs)}, which is a gap in other columns; ", as_gaps)
        column.refuse_if_used(signs[0], problem, "; if it is a label, ", column.typed_as("str"))
    elif found:
        column.note(f"kept {listed(found)} as a label; ", as_gaps)


def _respelt(column: Column, known: list[str]) -> Column:
    """Spreadsheets and data frames write the code 007 as 7 or 7.0, and True as TRUE."""
    written = pc.unique(column.cells).drop_null()
    values, categories = written.to_pylist(), set(known)
    if categories.issuperset(values):
        return column
    # A file that has kept some leading zeros has lost none.
    as_numbers = not any(re.match(ZERO_PADDED, each) for each in values)
    spellings = defaultdict(list)
    for category in known:
        spellings[_meaning(category, as_numbers)].append(category)
    for i, value in enumerate(values):
        likes = [] if value in categories else spellings[_meaning(value, as_numbers)]
        if len(set(map(plain, likes))) > 1:
            problem = (
                f"holds {quoted(value)}, which may be any of the training values {listed(likes)}"
            )
            column.refuse_if_used(value, f"{problem}; write it as one of them")
        values[i] = likes[0] if likes else value
    return column.holding(column.mapped(written, values))


def _meaning(text: str, as_numbers: bool) -> object:
    text = plain(text).strip("'").replace("\r\n", "\n")
    if as_numbers and _BARE_NUMBER.fullmatch(text):
        return Decimal(text.replace(",", "."))
    return text.lower() if text.lower() in ("true", "false") else text
