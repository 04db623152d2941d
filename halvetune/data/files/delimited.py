"""The cells of CSV or TSV text."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halvetune.data.files.grid import Grid
from halvetune.data.files.header import Header, find_header
from halvetune.data.files.layout import grid_of
from halvetune.data.files.reading import Reading, setting
from halvetune.data.files.records import lines_of, records_of
from halvetune.errors import quoted

_SEPARATORS = [",", ";", "\t", "|"]
_NO_SEPARATOR = "\x1f"
_SAMPLE_CHARACTERS = 8000
_SAMPLE_LINES = 60
# Each block gives every column a chunk, and a wide table pays for each chunk.
_BLOCK_BYTES = 2**22


def delimited_grid(text: bytes, reading: Reading) -> Grid:
    _check_not_markup(text, reading)
    separator = reading.options.get("sep") or _find_separator(text, reading)
    header = find_header(records_of(text, separator, reading), reading)
    _check_split(header, reading)
    grid = _regular_grid(text, separator, header, reading)
    if grid is None:
        grid = grid_of(header, records_of(text, separator, reading), reading)
    if reading.keeps_rows_of_gaps and len(grid.names) > 1:  # A line with no separator is no row.
        blank = [number for number, line in enumerate(text.splitlines(), 1) if not line.strip(b" ")]
        grid = grid.keep(~np.isin(grid.lines, blank))
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    reading.usual_decimal = None if separator == ";" else "."
    return grid


def _check_not_markup(text: bytes, reading: Reading) -> None:
    start = text[:100].decode(errors="ignore").strip()
    if re.match(r'<!doctype|<html|<\?xml|\[?\s*\{\s*"|version https://git-lfs', start, re.I):
        raise reading.unreadable(
            f"it starts with {quoted(start)}, so it is not a table; "
            "give a CSV, TSV, Parquet or .xlsx file"
        )


def _find_separator(text: bytes, reading: Reading) -> str:
    filled = (line for line in lines_of(text, reading) if line.strip())
    lines = list(islice(filled, _SAMPLE_LINES))
    if lines and lines[0].strip(' "\n') in reading.text_columns:
        return _NO_SEPARATOR  # One column of text, whose commas are its own.
    # Detection is slow on wide tables, which show their separator in a few lines.
    enough = max(3, _SAMPLE_CHARACTERS // max(map(len, lines), default=1))
    sample = "".join(lines[:enough])
    present = [each for each in _SEPARATORS if each in sample] or [","]
    if present == [","] or (len(present) == 1 and all(present[0] in line for line in lines)):
        return present[0]
    import clevercsv  # A tenth of a second, which a file with no choice need not spend.

    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _check_split(header: Header, reading: Reading) -> None:
    """One column whose name holds separators was split at the wrong one."""
    if len(header.names) > 1 or header.names[0] in [*reading.labels, *reading.text_columns]:
        return
    name = header.names[0]
    likely = max(_SEPARATORS, key=name.count)
    if likely in name:
        fix = f"set {setting(sep=likely)}, or mend the file if whole lines are in quotes"
    elif name.count(" ") > 1 and "sep" not in reading.options:
        spaces = setting(sep=r"\s+")
        fix = f"set {spaces} if spaces part the columns, or {setting(sep=',')} if there is one"
    else:
        return
    raise reading.doubt(f"it was read as the one column {quoted(name)}; {fix}")


def _regular_grid(text: bytes, separator: str, header: Header, reading: Reading) -> Grid | None:
    """Arrow's far faster reader, for a file with one whole row on each line; else None."""
    skips_inside = not isinstance(reading.options.get("skiprows") or 0, int)
    if skips_inside or len(separator.encode()) > 1 or separator == " ":
        return None
    if reading.has_quoting and not _has_plain_quotes(text, separator):
        return None
    keys = [str(i) for i in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=keys, skip_rows=header.first_data_line - 1, block_size=_BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=reading.has_quoting and '"',
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(keys, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return Grid(header.names, table.columns, np.arange(len(table)) + header.first_data_line)


def _has_plain_quotes(text: bytes, separator: str) -> bool:
    """Whether all quotes enclose whole values within a line; Arrow forgives those that do not."""
    last = text.rfind(b'"')
    if last < 0:
        return True
    ends = rf"\r\n\x{ord(separator):02x}"
    value = rf'(?:"(?:[^"\r\n]|"")*"| *(?:[^ "{ends}][^{ends}]*)?)'
    # Often only the header has quotes.
    start = pa.array([text[: last + 2]], pa.large_binary())
    return bool(pc.match_substring_regex(start, rf"^(?:{value}[{ends}])*{value}$")[0].as_py())
