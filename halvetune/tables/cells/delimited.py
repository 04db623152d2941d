"""Text with separators: find its dialect, and parse it."""

import csv
import re
from collections import Counter, defaultdict
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from halvetune.errors import Message, quoted
from halvetune.tables.cells.header import HEAD_ROWS
from halvetune.tables.cells.layout import below_header
from halvetune.tables.cells.non_data_rows import are_empty, data_rows
from halvetune.tables.cells.quotes import (
    Dialect,
    normalized,
    require_no_swallowed_rows,
    require_sound_quotes,
)
from halvetune.tables.grid import Grid, Record
from halvetune.tables.reading import Reading, setting

_SEPARATORS = [",", ";", "\t", "|"]
# Detection takes time for each character, and a dialect shows in the start of a few lines.
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 6000
# In bytes. Arrow makes a chunk of each column for each block, so small blocks slow a wide table.
_BLOCK, _LARGEST_BLOCK = 2**22, 2**30


def delimited_grid(text: str, reading: Reading) -> Grid:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\0", "").removesuffix("\x1a")  # Padding, and DOS's end of a file.
    text += "" if text.endswith("\n") else "\n"
    if skipped := reading.skipped_lines:  # Blanked, so that their quotes can do no harm.
        text = "\n".join("" if n in skipped else each for n, each in enumerate(text.split("\n"), 1))
    text, dialect = normalized(text, _dialect(text, reading))
    require_sound_quotes(text, dialect, reading)
    grid, misfits = _rows(text, dialect, reading)
    if reading.keeps_every_row and len(grid.columns) > 1:  # A line with no separator is no row.
        lines = text.split("\n") if len(empty := grid.lines[are_empty(grid)]) else []
        grid = grid.keep(~np.isin(grid.lines, [n for n in empty if not lines[n - 1]]))
        misfits = [row for row in misfits if row.extent or len(row.cells) > 1]
    grid = below_header(grid, misfits, reading)
    _require_split(grid.names, reading)
    return data_rows(grid, reading, [row.line for row in misfits if len(row.cells) == 1])


def _dialect(text: str, reading: Reading) -> Dialect:
    import clevercsv

    lines = [line[0] for line in islice(re.finditer(".+", text), _SAMPLE_LINES)]
    enough = max(3, _SAMPLE_CHARACTERS // max(map(len, lines), default=1))
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines[:enough])
    found = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS) if sample else None
    separator = reading.options.get("sep") or _inherited(lines, reading)
    if separator is None:
        separator = (found and found.delimiter) or ","
    if separator and any(re.search(Dialect(separator).pattern, line) for line in lines):
        reading.shown["sep"] = separator
    if reading.options.get("quoting") == csv.QUOTE_NONE:
        return Dialect(separator, "")
    if quote := reading.options.get("quotechar"):
        # A later file need not be quoted as the training file was.
        is_other = reading.precedent and found and found.quotechar == '"' and quote not in sample
        return Dialect(separator, '"' if is_other else quote)
    # An apostrophe can pass for a quote.
    is_single = found and found.quotechar == "'" and '"' not in sample
    return Dialect(separator, "'" if is_single and Dialect(separator, "'").is_sound(text) else '"')


def _inherited(lines: list[str], reading: Reading) -> str | None:
    if not reading.precedent or not lines:
        return None
    known, separator = reading.precedent.columns.get(lines[0].strip(' "')), reading.hint("sep")
    if known and known.holds != "other":
        return ""  # The file has one column, so its commas are part of the values.
    is_there = separator and all(re.search(Dialect(separator).pattern, each) for each in lines)
    return str(separator) if is_there else None


def _rows(text: str, dialect: Dialect, reading: Reading) -> tuple[Grid, list[Record]]:
    """The rows of the usual width, and all others."""
    start = "".join(line[0] for line in islice(re.finditer(".*\n", text), HEAD_ROWS))
    _, head = _parse(start, dialect, width=1)
    widths = Counter(row.actual_columns for row in head[len(head) // 2 :])
    table, odd = _parse(text, dialect, width=max(widths, key=widths.__getitem__, default=1))
    is_odd = np.zeros(len(table) + len(odd), dtype=bool)
    is_odd[[row.number - 1 for row in odd]] = True
    heights = np.ones(len(is_odd), dtype=np.int64)
    if dialect.quote and dialect.quote in text and text.count("\n") > len(heights):
        heights[is_odd] += np.array([row.text.count("\n") for row in odd], dtype=np.int64)
        for cells in table.columns:
            heights[~is_odd] += pc.fill_null(pc.count_substring(cells, "\n"), 0).to_numpy()
    lines = np.cumsum(heights) - heights + 1
    if "quoting" not in reading.options:
        require_no_swallowed_rows(text, lines, heights, table.num_columns, dialect, reading)
    by_width = defaultdict(list)
    for row in odd:
        by_width[row.actual_columns].append(row)
    misfits = []
    for width, rows in by_width.items():
        columns = _parse("\n".join(row.text for row in rows), dialect, width)[0].columns
        misfits += Grid([], columns, lines[[row.number - 1 for row in rows]]).records(0, len(rows))
    return Grid([], table.columns, lines[~is_odd]), sorted(misfits)


def _parse(text: str, dialect: Dialect, width: int) -> tuple[pa.Table, list[Any]]:
    """The rows of this width, and Arrow's account of each other row."""
    names, odd = [str(i) for i in range(width)], []
    content = (text if text.endswith("\n") else f"{text}\n").encode(errors="replace")

    def set_aside(row: Any) -> str:
        odd.append(row)
        return "skip"

    def read(block_size: int, handler: Any) -> pa.Table:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=handler is None, block_size=block_size
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote or False,
                newlines_in_values=dialect.quote in text,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )

    try:
        return read(_BLOCK, None), odd
    except pa.ArrowInvalid:  # Only without threads does Arrow number the rows that it sets aside.
        return read(min(len(content), _LARGEST_BLOCK), set_aside), odd


def _require_split(names: list[str], reading: Reading) -> None:
    """One column whose name holds separators was split at the wrong one."""
    known = reading.precedent.columns if reading.precedent else ()
    if len(names) > 1 or names[0] in [*reading.labels, *known]:
        return
    likely = max(_SEPARATORS, key=names[0].count)
    if likely in names[0]:
        fix = Message(
            "set ", setting(sep=likely), ", or mend the file if whole lines are in quotes"
        )
    elif names[0].count(" ") > 1 and "sep" not in reading.options:
        spaces, comma = setting(sep=r"\s+"), setting(sep=",")
        fix = Message("set ", spaces, " if spaces part the columns, or ", comma, " if there is one")
    else:
        return
    raise reading.doubt(f"it was read as the one column {quoted(names[0])}; ", fix)
