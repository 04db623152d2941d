"""The cells of one sheet of an .xlsx file."""

import warnings
from datetime import datetime, time
from io import BytesIO

import pandas as pd

from halvetune.data.files.grid import Grid, Record
from halvetune.data.files.header import find_header
from halvetune.data.files.layout import grid_of
from halvetune.data.files.reading import Reading, setting
from halvetune.errors import listed


def workbook_grid(content: bytes, reading: Reading) -> Grid:
    reading.line_word = "row"
    sheet = _choose_sheet(_read_sheets(content, reading), reading)
    skipped = reading.skipped_lines
    records = [
        Record(index + 1, [_as_text(value, reading) for value in values])
        for index, values in enumerate(sheet.to_numpy())
        if index not in skipped
    ]
    return grid_of(find_header(records, reading), records, reading)


def _read_sheets(content: bytes, reading: Reading) -> dict[str, pd.DataFrame]:
    try:
        # openpyxl warns of every style and extension that it does not know.
        with warnings.catch_warnings(action="ignore"):
            return pd.read_excel(
                BytesIO(content),
                None,
                header=None,
                dtype=object,
                na_filter=False,
                engine="openpyxl",
            )
    except Exception as error:  # A damaged archive can fail in any of its layers.
        raise reading.unreadable(
            f"it is not a readable .xlsx file ({error}); a zipped CSV needs a name ending in .zip"
        ) from error


def _choose_sheet(sheets: dict[str, pd.DataFrame], reading: Reading) -> pd.DataFrame:
    names = list(sheets)
    # The largest first, since a sheet of remarks often stands before the data.
    by_size = sorted(names, key=lambda name: -sheets[name].size)
    filled = [name for name in by_size if not sheets[name].empty] or names
    choice = reading.options.get("sheet_name")
    if choice is None:
        if len(filled) > 1:
            reading.note(
                f"read the sheet {filled[0]!r} and not {listed(filled[1:])}; "
                f"choose another with {setting(sheet_name=filled[1])}"
            )
        return sheets[filled[0]]
    if choice in range(len(names)):
        return sheets[names[choice]]
    if str(choice) in sheets:
        return sheets[str(choice)]
    raise reading.doubt(
        f"it has no sheet {choice!r}, only {listed(names)}; set {setting(sheet_name=filled[0])}"
    )


def _as_text(value: object, reading: Reading) -> str:
    """What a CSV export would hold, so that both formats pass the same checks."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return str(value).replace(".", reading.options.get("decimal") or ".")
    return str(value)
