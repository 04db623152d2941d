"""Split CSV or TSV text into cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halvetune.data.files.grid import Grid, Record, grid_of, skipped_lines
from halvetune.data.files.header import Header, find_header
from halvetune.data.files.reading import Reading, quoted, setting

_SEPARATORS = [",", ";", "\t", "|"]
_NO_SEPARATOR = "\x1f"
_SAMPLE_CHARACTERS = 8000
_SAMPLE_LINES = 60
_LONGEST_VALUE = 2**31 - 1


def delimited_grid(text: bytes, reading: Reading) -> Grid:
    _check_not_markup(text, reading)
    separator = reading.options.get("sep") or _find_separator(text, reading)
    header = find_header(_records(text, separator, reading), reading)
    _check_split(header, reading)
    grid = _regular_grid(text, separator, header, reading)
    if grid is None:
        records = _records(text, separator, reading)
        body = dropwhile(lambda record: record.line < header.first_data_line, records)
        grid = grid_of(header.names, body, reading)
    if reading.keeps_rows_of_gaps and len(grid.names) > 1:  # A line with no separator is no row.
        blank = [number for number, line in enumerate(text.splitlines(), 1) if not line.strip(b" ")]
        grid = grid.keep(~np.isin(grid.lines, blank))
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    return replace(grid, usual_decimal=None if separator == ";" else ".")


def _check_not_markup(text: bytes, reading: Reading) -> None:
    start = text[:100].decode(errors="ignore").strip()
    if re.match(r'<!doctype|<html|<\?xml|\[?\s*\{\s*"|version https://git-lfs', start, re.I):
        raise reading.unreadable(
            f"it starts with {quoted(start)}, so it is not a table; "
            "give a CSV, TSV, Parquet or .xlsx file"
        )


def _find_separator(text: bytes, reading: Reading) -> str:
    filled = (line for line in _lines(text, reading) if line.strip())
    lines = list(islice(filled, _SAMPLE_LINES))
    if lines and lines[0].strip(' "\n') in reading.text_columns:
        return _NO_SEPARATOR  # One column of text, whose commas are its own.
    # Detection is slow on wide tables, which show their separator in a few lines.
    enough = max(3, _SAMPLE_CHARACTERS // max(map(len, lines), default=1))
    import clevercsv  # A tenth of a second, which other formats need not spend.

    dialect = clevercsv.Detector().detect("".join(lines[:enough]), delimiters=_SEPARATORS)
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


def _lines(text: bytes, reading: Reading) -> Iterator[str]:
    """Lazily, each line; skipped ones are blanked, so that their quotes can do no harm."""
    skipped = skipped_lines(reading)
    for index, match in enumerate(re.finditer(rb"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)", text)):
        yield "\n" if index in skipped else f"{match[1].decode()}\n"


def _records(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    split = _quoted_records if len(separator) == 1 else _pattern_records
    skipped = skipped_lines(reading)
    return (record for record in split(text, separator, reading) if record.line - 1 not in skipped)


def _pattern_records(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    try:
        pattern = re.compile(separator)
    except re.error as error:
        raise reading.doubt(
            f"a `sep` of several characters is a regular expression, and {separator!r} is not "
            f"one ({error}); set {setting(sep=re.escape(separator))}"
        ) from None
    for number, line in enumerate(_lines(text, reading), 1):
        yield Record(number, [cell or "" for cell in pattern.split(line.strip(" \n"))])


def _quoted_records(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    csv.field_size_limit(_LONGEST_VALUE)
    reader = csv.reader(
        _lines(text, reading),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if _has_quoting(reading) else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    start = 1
    try:
        for cells in reader:
            if reader.line_num > start and _swallows_rows(cells, separator, reading):
                meant = f"if that is meant, set {setting(quoting=csv.QUOTE_MINIMAL)}"
                problem = f"makes one value of the rows to line {reader.line_num}; {meant}"
                raise _stray_quote(start, problem, reading)
            yield Record(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise _stray_quote(start, "is not closed where a value ends; mend it", reading) from None


def _has_quoting(reading: Reading) -> bool:
    return reading.options.get("quoting") != csv.QUOTE_NONE


def _swallows_rows(cells: list[str], separator: str, reading: Reading) -> bool:
    """Whether each line of this record, its quotes taken literally, would be a whole row."""
    if "quoting" in reading.options or len(cells) == 1:
        return False
    lines = separator.join(cells).split("\n")
    return all(line.count(separator) == len(cells) - 1 for line in lines if line)


def _stray_quote(line: int, problem: str, reading: Reading) -> Exception:
    return reading.doubt(
        f'a quote (") opens here and {problem}. If quotes are ordinary characters in this file, '
        f"set {setting(quoting=csv.QUOTE_NONE)}",
        line,
    )


def _regular_grid(text: bytes, separator: str, header: Header, reading: Reading) -> Grid | None:
    """Arrow's far faster reader, for a file with one whole row on each line; else None."""
    skips_inside = not isinstance(reading.options.get("skiprows") or 0, int)
    if skips_inside or len(separator.encode()) > 1 or separator == " ":
        return None
    if _has_quoting(reading) and not _has_plain_quotes(text, separator):
        return None
    keys = [str(i) for i in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(
                column_names=keys, skip_rows=header.first_data_line - 1, use_threads=False
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=_has_quoting(reading) and '"',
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
