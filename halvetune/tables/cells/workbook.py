"""One sheet of an .xlsx file, as the text that its cells show."""

import re
import warnings
from dataclasses import replace
from datetime import datetime, time, timedelta
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import pyarrow.compute as pc

from halvetune.compat import path_in_workbook
from halvetune.errors import Message, Mistakes, listed
from halvetune.tables.cells.header import HEAD_ROWS, find_header
from halvetune.tables.cells.layout import below_header, grid_of
from halvetune.tables.cells.non_data_rows import data_rows
from halvetune.tables.gaps import UNCOMPUTED
from halvetune.tables.grid import Grid, Record, StoredAs, plain
from halvetune.tables.number_styles import CURRENCIES
from halvetune.tables.reading import Reading, setting

# openpyxl's streaming reader saves much memory, but reports neither merged cells nor which values
# come from formulas. So these find them in the sheet's XML.
_MERGED = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(r'<(?:\w+:)?c [^>]*?\br="([A-Z]+\d+)"[^>/]*>\s*<(?:\w+:)?f[ >/]')
_SYMBOL = re.compile(rf"(?<!\[)[{CURRENCIES}%]")  # In `[$-409]`, the sign only opens a locale.
_MOST_EMPTY_COLUMNS = 100  # Up to so many are kept, so that notes number columns as the sheet does.
_LEAST_ROUNDED = 10**15  # A longer number may have lost digits, and must not pass for a code.
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')


class _Fraction(str):
    """The text of a cell that holds a number with decimals, whose mark is thus beyond doubt."""


def workbook_grid(content: bytes, reading: Reading) -> Grid:
    reading.line_word = "row"
    try:
        # openpyxl warns of every style and extension that it does not know.
        with warnings.catch_warnings(action="ignore"):
            rows, merged = _read_sheet(content, reading)
    except Mistakes:
        raise
    except Exception as error:  # A damaged archive can fail in any of its layers.
        raise reading.unreadable(
            f"it is not a readable .xlsx file ({error}); a zipped CSV needs a name ending in .zip"
        ) from error
    _fill_merged(rows, merged, reading)
    rows = _without_far_columns(rows)
    width = max((len(row.cells) for row in rows), default=1)
    grid = data_rows(below_header(grid_of(rows, [""] * width), [], reading), reading)
    _require_computed(grid, reading)
    fractions = {i for row in rows for i, cell in enumerate(row.cells) if type(cell) is _Fraction}
    numbers: StoredAs = "numbers"
    return replace(grid, stored_as=dict.fromkeys(fractions, numbers))


def _read_sheet(content: bytes, reading: Reading) -> tuple[list[Record], list[str]]:
    import openpyxl

    book = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)
    archive, sheets, merged = ZipFile(BytesIO(content)), {}, {}
    # Programs that cannot calculate store 0 for a formula, and ask Excel to do so on opening.
    is_stale = any(
        b'fullCalcOnLoad="1"' in archive.read(name)
        for name in archive.namelist()
        if name.endswith("/workbook.xml")
    )
    for sheet in book.worksheets:
        source = archive.read(path_in_workbook(sheet)).decode(errors="replace")
        sheets[sheet.title] = _rows(sheet, set(_FORMULA.findall(source)), is_stale, reading)
        merged[sheet.title] = _MERGED.findall(source)
    sizes = {
        sheet.title: sum(len(row.cells) for row in sheets[sheet.title])
        if sheet.sheet_state == "visible"
        else 0
        for sheet in book.worksheets
    }
    chosen = _choose_sheet(sizes, reading)
    return sheets[chosen], merged[chosen]


def _rows(sheet: Any, formulas: set[str], is_stale: bool, reading: Reading) -> list[Record]:
    sheet.reset_dimensions()  # Many programs state the size wrongly.
    rows, results, skipped, end = [], [], reading.skipped_lines, 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = Record(number, [_as_text(cell, reading) for cell in cells if number not in skipped])
        for i, cell in enumerate(cells if formulas and row.cells else ()):
            if getattr(cell, "coordinate", None) in formulas:
                results.append((row, i, cell.value, cell.data_type))
        rows.append(row)
        # pandas writes a gap as an empty text, where formatting alone leaves cells of no type.
        if row.extent or any(cell.data_type == "inlineStr" for cell in cells):
            end = number
    are_zeros = is_stale and not any(value for _, _, value, _ in results)
    for row, i, value, kind in results:
        if are_zeros or (value is None and kind != "str"):
            row.cells[i], end = UNCOMPUTED, max(end, row.line)
    return [Record(row.line, row.cells[: row.extent]) for row in rows[:end]]


def _as_text(cell: Any, reading: Reading) -> str:
    """What a CSV export would hold, but unrounded, so that both formats pass the same checks."""
    match value := cell.value:
        case None:
            return ""
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case timedelta():
            return f"{value.days} days {value - timedelta(value.days)}"
        case int() | float() if not isinstance(value, bool):
            return _number_text(value, cell.number_format, reading.options.get("decimal") or ".")
    return str(value)


def _number_text(value: float, form: str, decimal: str) -> str:
    if abs(value) < _LEAST_ROUNDED and value % 1 == 0:  # Some programs store 7 as 7.0.
        value = int(value)
    if "%" in _LITERAL.sub("", form):
        text = f"{value * 100:.15g}%"  # Excel keeps 15 digits, and 0.07 * 100 errs in the 17th.
    elif isinstance(value, int) and not form.strip("0"):
        text = f"{value:0{len(form)}}"
    else:
        symbol = _SYMBOL.search(form)
        text = f"{value}{symbol[0] if symbol else ''}"
    return _Fraction(text.replace(".", decimal)) if "." in text else text


def _choose_sheet(sizes: dict[str, int], reading: Reading) -> str:
    names = list(sizes)
    # The largest first, since a sheet of remarks often stands before the data.
    filled = sorted(filter(sizes.get, names), key=lambda name: -sizes[name]) or names
    choice = reading.options.get("sheet_name")
    # The training file's sheet is of no help in a workbook that has only one.
    if choice is None or (reading.precedent and len(names) == 1):
        if len(filled) > 1:
            read = f"read the sheet {filled[0]!r} and not {listed(filled[1:])}"
            reading.note(Message(f"{read}; choose another with ", setting(sheet_name=filled[1])))
        return filled[0]
    if choice in range(len(names)):
        return str(names[choice])
    if str(choice) in sizes:
        return str(choice)
    raise reading.doubt(
        f"it has no sheet {choice!r}, only {listed(names)}; set ", setting(sheet_name=filled[0])
    )


def _fill_merged(rows: list[Record], merged: list[str], reading: Reading) -> None:
    """A merged cell's value holds for each cell that it covers, except in titles and remarks."""
    from openpyxl.utils import range_boundaries

    if not merged:
        return
    width = max((len(row.cells) for row in rows), default=0)
    head = [Record(n, cells + [""] * (width - len(cells))) for n, cells in rows[:HEAD_ROWS]]
    first_line = find_header(head, reading).first_data_line
    tall_header: set[int] = set()
    for left, top, right, bottom in map(range_boundaries, merged):
        covered = rows[top - 1 : bottom]
        if top < first_line <= bottom:
            tall_header.update(row.line for row in covered if not row.extent)
        if top >= first_line and covered and len(covered[0].cells) >= max(left, 2):
            value, right = covered[0].cells[left - 1], min(right, width)
            for _, cells in covered:
                cells += [""] * (right - len(cells))
                cells[left - 1 : right] = [value] * (right - left + 1)
    rows[:] = [row for row in rows if row.line not in tall_header]


def _without_far_columns(rows: list[Record]) -> list[Record]:
    """One stray cell at the sheet's edge would give every row 16,000 columns."""
    filled = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell})
    if not filled or filled[-1] < len(filled) + _MOST_EMPTY_COLUMNS:
        return rows
    return [Record(line, [cells[i] for i in filled if i < len(cells)]) for line, cells in rows]


def _require_computed(grid: Grid, reading: Reading) -> None:
    for name, cells in zip(map(plain, grid.names), grid.columns, strict=True):
        if reading.used(name) and (row := pc.index(cells, UNCOMPUTED).as_py()) >= 0:
            raise reading.unreadable(
                f"column {name!r} holds formulas whose results are not stored, first in row "
                f"{grid.lines[row]}; open the file in Excel or LibreOffice, and save it again"
            )
