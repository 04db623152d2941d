"""Find the row of column names among a file's first rows."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count, pairwise
from statistics import median_high

from halvetune.errors import listed
from halvetune.tables.gaps import is_gap
from halvetune.tables.grid import Record, plain
from halvetune.tables.number_styles import is_number
from halvetune.tables.reading import Reading, lines_in, setting

HEAD_ROWS = 200  # Enough to get past any titles to rows of data, and few enough to scan in Python.


@dataclass(frozen=True)
class Header:
    names: list[str]
    first_data_line: int
    skipped_lines: Collection[int] = ()


@dataclass(frozen=True)
class _Shape:
    """What the rows of data look like."""

    width: int
    extent: int
    number_columns: list[int]

    def numbers(self, row: Record) -> list[str]:
        return [cell for cell in self._in_number_columns(row) if is_number(cell)]

    def words(self, row: Record) -> list[str]:
        """What stands in the columns of numbers and is neither a number nor a gap."""
        cells = self._in_number_columns(row)
        return [cell for cell in cells if not is_number(cell) and not is_gap(cell)]

    def _in_number_columns(self, row: Record) -> list[str]:
        return [row.cells[i] for i in self.number_columns if i < len(row.cells)]


def find_header(records: Iterable[Record], reading: Reading) -> Header:
    head = [Record(row.line, list(map(plain, row.cells))) for row in records if row.extent]
    if not head:
        raise reading.unreadable("it has no rows of data")
    shape = _shape_of(head)
    known = _row_of_known_names(head, reading)
    skipped = _inherited_skips(head, known, shape, reading)
    head = [row for row in head if row.line not in skipped] or head
    position = head.index(known) if known else reading.options.get("header", "infer")
    if position is None or (position == "infer" and _given_names(reading)):
        return replace(_without_header(head, shape, reading), skipped_lines=skipped)
    if position == "infer":
        position = _infer_position(head, shape, reading)
    if position >= len(head):
        raise reading.doubt(f"there is no header row {position}; the first is ", setting(header=0))
    header, below = head[position], head[position + 1 :]
    if not below and not reading.keeps_every_row:
        raise reading.unreadable(f"it has no rows of data below {header.shown}")
    names = _names_in(header, below, shape)
    if not known and _given_names(reading):
        names = _renamed(names, reading)
    return Header(names, header.line + 1 if reading.keeps_every_row else below[0].line, skipped)


def _row_of_known_names(head: list[Record], reading: Reading) -> Record | None:
    """A later file may have more or less above its header than the training file had."""
    names = set(filter(reading.used, reading.precedent.columns if reading.precedent else ()))
    if all(map(is_number, names)):  # Such names could be a row of data.
        return None
    return next((row for row in head if names.issubset(row.cells)), None)


def _inherited_skips(
    head: list[Record], header: Record | None, shape: _Shape, reading: Reading
) -> list[int]:
    """Of the lines that the training file skipped, those that are no data in this file either."""
    lines = () if "skiprows" in reading.options else lines_in(reading.hint("skiprows"))
    if header:  # A word in a column that is not used spoils no row.
        used = [i for i, name in enumerate(header.cells) if reading.used(name)]
        shape = replace(shape, number_columns=[i for i in shape.number_columns if i in used])
    # The lines down to the first that was not skipped stood above the training file's header.
    top = next(n for n in count(1) if n not in lines)
    skipped = [
        row.line
        for row in head
        if row.line in lines
        and (header is None or row.line > max(header.line, top))
        and (
            len(row.cells) != shape.width
            or shape.words(row)
            or (row.line < top and not shape.numbers(row))
        )
    ]
    if skipped:
        reading.note(f"skipped what is no data on {reading.line_word} {listed(skipped)}")
    return skipped


def _renamed(written: list[str], reading: Reading) -> list[str]:
    """`names` go by position, so a later file whose columns have moved goes by its header."""
    names, before = _given_names(reading), reading.precedent and reading.precedent.replaced_names
    reading.replaced_names = written
    if not before or written == before or reading.options["names"] != reading.hint("names"):
        return names
    new_name = {old: new for old, new in zip(before, names, strict=False) if before.count(old) == 1}
    return [new_name.get(name, name) for name in written]


def _given_names(reading: Reading) -> list[str]:
    return [str(name).strip() for name in reading.options.get("names") or ()]


def _shape_of(head: list[Record]) -> _Shape:
    body = head[len(head) // 2 :]
    width = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    full = [row for row in body if len(row.cells) == width]
    columns = enumerate(zip(*(row.cells for row in full), strict=True))
    number_columns = [i for i, cells in columns if _mostly_numbers(cells)]
    return _Shape(width, median_high(row.extent for row in full), number_columns)


def _mostly_numbers(cells: Iterable[str]) -> bool:
    values = [cell for cell in cells if not is_gap(cell)]
    return 2 * sum(map(is_number, values)) > len(values)


def _without_header(head: list[Record], shape: _Shape, reading: Reading) -> Header:
    names, first = _given_names(reading), head[0]
    is_names = first.cells == names or (shape.words(first) and not shape.numbers(first))
    if is_names and "header" not in reading.options:
        raise reading.doubt(
            f"{first.shown} looks like a header, but with `names` alone it is read as data; add ",
            setting(header=0),
            " to replace it, or ",
            setting(header=None),
            " if it is data",
            line=first.line,
        )
    if len(names) > shape.width:
        used = list(filter(reading.used, names))  # New rows have no target.
        if not reading.precedent or len(used) != shape.width:
            raise reading.doubt(
                f"`data.read.names` has {len(names)} names for {shape.width} columns; give one "
                "each, as in ",
                setting(names=names[: shape.width]),
            )
        names = used
    first_line = 1 if reading.keeps_every_row else first.line
    return Header(names or [str(i) for i in range(shape.width)], first_line)


def _infer_position(head: list[Record], shape: _Shape, reading: Reading) -> int:
    position = next(i for i in range(len(head)) if not _is_title(head[i:], shape))
    header, below = head[position], head[position + 1 :]
    _check_not_data(header, below, shape, reading)
    if below and len(shape.words(below[0])) > 1 and not shape.numbers(below[0]):
        _check_repeats_header(header, below[0], reading)
    if position:
        reading.note(
            f"skipped what stands above the header on {reading.line_word} {header.line}, "
            f"from {head[0].shown}"
        )
    return position


def _is_title(rows: list[Record], shape: _Shape) -> bool:
    """Whether the first row fills half the width at most, or is a misfit above the header."""
    if rows[0].extent * 2 <= shape.extent:
        return True
    if len(rows[0].cells) == shape.width:
        return False
    full = next((row for row in rows if len(row.cells) == shape.width), rows[0])
    return bool(shape.words(full)) and not shape.numbers(full)


def _check_not_data(header: Record, below: list[Record], shape: _Shape, reading: Reading) -> None:
    if shape.words(header) or not below:
        return
    numbers = shape.numbers(header)
    if numbers:
        is_data = not _count_upwards(numbers) or _recurs(header, below, skip=numbers)
    else:
        is_data = _recurs(header, below, skip=[""])
    if is_data:
        raise reading.doubt(
            f"{header.shown} looks like data, not column names. If the file has no header, set ",
            setting(header=None),
            " (the columns are then named 0, 1, ...) or list them under "
            "`data.read.names`; if these are the names, set ",
            setting(header=0),
            line=header.line,
        )


def _count_upwards(numbers: list[str]) -> bool:
    """Names such as 0, 1, 2 or 2019, 2020, 2021."""
    if len(numbers) < 3 or not all(map(str.isdecimal, numbers)):
        return False
    return all(int(right) - int(left) == 1 for left, right in pairwise(numbers))


def _recurs(header: Record, below: list[Record], skip: list[str]) -> bool:
    """Whether a name is also a value of its own column."""
    return any(
        name == value and name not in skip
        for row in below
        if row.cells != header.cells
        for name, value in zip(header.cells, row.cells, strict=False)
    )


def _check_repeats_header(header: Record, second: Record, reading: Reading) -> None:
    if second.cells != header.cells:
        word = reading.line_word
        raise reading.doubt(
            f"{second.shown} looks like a second header or a row of units. If the names are on "
            f"{word} {header.line}, set ",
            reading.skipping([second.line]),
            f"; if they are on {word} {second.line}, set ",
            reading.skipping(range(1, second.line)),
            line=second.line,
        )


def _names_in(header: Record, below: list[Record], shape: _Shape) -> list[str]:
    """R's `write.table` gives its first column, the row numbers, no place in the header."""
    one_short = len(header.cells) == shape.width - 1 and shape.extent == shape.width
    firsts = [row.cells[0] for row in below]
    if one_short and firsts == [str(i + 1) for i in range(len(firsts))]:
        return ["", *header.cells]
    return header.cells
