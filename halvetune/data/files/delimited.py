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
_SAMPLE_CHARACTERS = 8000
_SAMPLE_LINES = 60
_LONGEST_VALUE = 2**31 - 1


def delimited_grid(text: str, reading: Reading) -> Grid:
    _check_not_markup(text, reading)
    separator = reading.options.get("sep") or _find_separator(text, reading)
    header = find_header(_records(text, separator, reading), reading)
    _check_split(header, reading)
    grid = _regular_grid(text, separator, header, reading)
    if grid is None:
        records = _records(text, separator, reading)
        body = dropwhile(lambda record: record.line < header.first_data_line, records)
        grid = grid_of(header.names, body, reading)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    return replace(grid, usual_decimal=None if separator == ";" else ".")


def _check_not_markup(text: str, reading: Reading) -> None:
    if re.match(r'\s*(<!doctype|<html|<\?xml|\[?\s*\{\s*"|version https://git-lfs)', text, re.I):
        raise reading.unreadable(
            f"it starts with {quoted(text[:100].strip())}, so it is not a table; "
            "give a CSV, TSV, Parquet or .xlsx file"
        )


def _find_separator(text: str, reading: Reading) -> str:
    import clevercsv  # Slow to import, and not needed for Parquet or when `sep` is given.

    filled = (line for line in _lines(text, reading) if line.strip())
    lines = list(islice(filled, _SAMPLE_LINES))
    # Detection is slow on wide tables, which show their separator in a few lines.
    enough = max(3, _SAMPLE_CHARACTERS // max(map(len, lines), default=1))
    sample = "".join(lines[:enough])
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _check_split(header: Header, reading: Reading) -> None:
    """One column whose name holds separators was split at the wrong one."""
    if len(header.names) > 1 or header.names[0] in [*reading.labels, *reading.text_columns]:
        return
    name = header.names[0]
    likely = max(_SEPARATORS, key=name.count)
    if likely not in name:
        if name.count(" ") < 2 or "sep" in reading.options:
            return
        likely = r"\s+"
    raise reading.doubt(
        f"it was read as the one column {quoted(name)}; set {setting(sep=likely)}, "
        "or mend the file if whole lines are in quotes"
    )


def _lines(text: str, reading: Reading) -> Iterator[str]:
    """Lazily, each line; skipped ones are blanked, so that their quotes can do no harm."""
    skipped = skipped_lines(reading)
    for index, match in enumerate(re.finditer(r"[^\n]*\n|[^\n]+", text)):
        yield "\n" if index in skipped else match.group()


def _records(text: str, separator: str, reading: Reading) -> Iterator[Record]:
    split = _quoted_records if len(separator) == 1 else _pattern_records
    skipped = skipped_lines(reading)
    return (record for record in split(text, separator, reading) if record.line - 1 not in skipped)


def _pattern_records(text: str, separator: str, reading: Reading) -> Iterator[Record]:
    try:
        pattern = re.compile(separator)
    except re.error as error:
        raise reading.doubt(
            f"a `sep` of several characters is a regular expression, and {separator!r} is not "
            f"one ({error}); set {setting(sep=re.escape(separator))}"
        ) from None
    lines = enumerate(_lines(text, reading), 1)
    return (Record(number, pattern.split(line.strip(" \n"))) for number, line in lines)


def _quoted_records(text: str, separator: str, reading: Reading) -> Iterator[Record]:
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


def _regular_grid(text: str, separator: str, header: Header, reading: Reading) -> Grid | None:
    """Arrow's far faster reader, for a file with one whole row on each line; else None."""
    skips_inside = not isinstance(reading.options.get("skiprows") or 0, int)
    if skips_inside or len(separator.encode()) > 1 or separator == " ":
        return None
    content = text.encode()
    if _has_quoting(reading) and not _has_plain_quotes(content, separator):
        return None
    keys = [str(i) for i in range(len(header.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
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


def _has_plain_quotes(content: bytes, separator: str) -> bool:
    """Whether all quotes enclose whole values within a line; Arrow forgives those that do not."""
    if b'"' not in content:
        return True
    mark = rf"\x{ord(separator):02x}"
    value = rf'(?:"(?:[^"\n]|"")*"| *(?:[^ "\n{mark}][^\n{mark}]*)?)'
    whole = pa.array([content], pa.large_binary())
    pattern = rf"^(?:{value}[\n{mark}])*{value}$"
    return bool(pc.match_substring_regex(whole, pattern)[0].as_py())
