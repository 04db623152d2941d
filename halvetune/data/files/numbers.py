"""Read a column as numbers, however they are punctuated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from halvetune.data.files.grid import Cells

_SYMBOLS = "$€£¥₹%"
_SPACERS = " '\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_LARGEST_EXACT_FLOAT = 2**53
_PROBE = 100


@dataclass(frozen=True)
class Style:
    """A decimal mark, and the characters that may stand between thousands."""

    decimal: str
    thousands: str

    @cached_property
    def pattern(self) -> str:
        """A whole number in this style, for both Python's and Arrow's regular expressions."""
        mark, symbol = f"[{self.decimal}]", f"[{_SYMBOLS}]"
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}})+)"
        digits = f"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
        sign = "[-+\N{MINUS SIGN}]?"
        start = f"(?:{sign}(?:{symbol} ?)?|{symbol}-)"
        return f"^{start}(?:{digits}|[iI]nf(?:inity)?|INF)(?: ?{symbol})?$"

    def fits(self, cell: str) -> bool:
        return re.match(self.pattern, cell) is not None

    def misfits(self, cells: Cells) -> Cells:
        return cells.filter(pc.invert(pc.match_substring_regex(cells, self.pattern)))

    def parse(self, cells: Cells) -> Cells | None:
        """Numbers from cells that all fit."""
        bare = pc.replace_substring_regex(cells, f"^[+]|[ {self.thousands}{_SYMBOLS}]", "")
        bare = pc.replace_substring(bare, "\N{MINUS SIGN}", "-")
        return cast_numbers(pc.replace_substring(bare, self.decimal, "."))


POINT = Style(".", "," + _SPACERS)
COMMA = Style(",", "." + _SPACERS)


def styles_for(decimal: str | None, thousands: str | None) -> list[Style]:
    """The styles that the user's options allow."""
    if decimal:
        usual = {".": POINT, ",": COMMA}.get(decimal, POINT)
        return [Style(decimal, thousands or usual.thousands)]
    return [style for style in (POINT, COMMA) if not thousands or thousands in style.thousands] or [
        Style(".", thousands or ",")
    ]


def is_number(cell: str) -> bool:
    return POINT.fits(cell) or COMMA.fits(cell)


def shown_decimal(samples: Iterable[list[str]]) -> set[str]:
    """The decimal marks of the columns that can be read in one style only."""
    marks = set()
    for sample in samples:
        fitting = [style for style in (POINT, COMMA) if all(map(style.fits, sample))]
        if len(fitting) == 1:
            marks.add(fitting[0].decimal)
    return marks


def symbols_in(cells: Cells) -> list[str]:
    return [each for each in _SYMBOLS if pc.any(pc.match_substring(cells, each)).as_py()]


def cast_numbers(cells: Cells) -> Cells | None:
    """Integers or floats from plain digits; None if a cell is neither, or would lose digits."""
    integers = _cast(cells, pa.int64())
    floats = _cast(cells, pa.float64()) if integers is None or cells.null_count else None
    if floats is None:
        return integers
    return None if _loses_digits(cells, floats) else floats


def _loses_digits(cells: Cells, floats: Cells) -> bool:
    """Whether these are integers, such as identifiers, that floats would merge."""

    def are_whole(some: Cells) -> bool:
        return bool(pc.all(pc.match_substring_regex(some, "^-?[0-9]+$"), min_count=0).as_py())

    if not are_whole(cells.slice(0, _PROBE)):
        return False
    return (pc.max(pc.abs(floats)).as_py() or 0) >= _LARGEST_EXACT_FLOAT and are_whole(cells)


def _cast(cells: Cells, kind: pa.DataType) -> Cells | None:
    try:
        # Arrow is slow to fail on many cells, so a few go first.
        cells.slice(0, _PROBE).cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None
