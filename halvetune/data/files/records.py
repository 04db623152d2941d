"""Split text into lines, and lines into records, refusing stray quotes."""

import csv
import re
from collections.abc import Iterator

from halvetune.data.files.grid import Record
from halvetune.data.files.reading import Reading, setting

_LONGEST_VALUE = 2**31 - 1


def lines_of(text: bytes, reading: Reading) -> Iterator[str]:
    """Lazily, each line; skipped ones are blanked, so that their quotes can do no harm."""
    skipped = reading.skipped_lines
    for index, match in enumerate(re.finditer(rb"(?!\Z)([^\r\n]*)(?:\r\n?|\n|\Z)", text)):
        yield "\n" if index in skipped else f"{match[1].decode()}\n"


def records_of(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    split = _quoted_records if len(separator) == 1 else _pattern_records
    skipped = reading.skipped_lines
    return (record for record in split(text, separator, reading) if record.line - 1 not in skipped)


def _pattern_records(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    try:
        pattern = re.compile(separator)
    except re.error as error:
        raise reading.doubt(
            f"a `sep` of several characters is a regular expression, and {separator!r} is not "
            f"one ({error}); set {setting(sep=re.escape(separator))}"
        ) from None
    for number, line in enumerate(lines_of(text, reading), 1):
        yield Record(number, [cell or "" for cell in pattern.split(line.strip(" \n"))])


def _quoted_records(text: bytes, separator: str, reading: Reading) -> Iterator[Record]:
    csv.field_size_limit(_LONGEST_VALUE)
    reader = csv.reader(
        lines_of(text, reading),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if reading.has_quoting else csv.QUOTE_NONE,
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
