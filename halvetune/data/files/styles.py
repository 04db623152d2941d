"""The ways in which numbers are punctuated, and their conversion."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvetune.data.files.grid import Cells

_SYMBOLS = "$€£¥₹%"
_SPACERS = " '\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_LARGEST_EXACT_FLOAT = 2**53
_PROBE = 100
_WORTH_THREADS = 100_000


@dataclass(frozen=True)
class Style:
    """A decimal mark, and the characters that may stand between thousands."""

    decimal: str
    thousands: str

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """A whole number in this style, for both Python's and Arrow's regular expressions."""
        mark, symbol = f"[{self.decimal}]", f"[{_SYMBOLS}]"
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}})+)"
        digits = f"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
        sign = "[-+\N{MINUS SIGN}]?"
        start = f"(?:{sign}(?:{symbol} ?)?|{symbol}-)"
        return re.compile(f"^{start}(?:{digits}|[iI]nf(?:inity)?|INF)(?: ?{symbol})?$")

    def misfits(self, cells: Cells) -> Cells:
        return cells.filter(pc.invert(pc.match_substring_regex(cells, self.regex.pattern)))

    def parse(self, cells: Cells) -> Cells | None:
        """Numbers from cells that all fit."""
        bare = pc.replace_substring_regex(cells, f"^[+]|[ {self.thousands}{_SYMBOLS}]", "")
        bare = pc.replace_substring(bare, "\N{MINUS SIGN}", "-")
        return cast_numbers(pc.replace_substring(bare, self.decimal, "."))


POINT = Style(".", "," + _SPACERS)
COMMA = Style(",", "." + _SPACERS)


def styles_for(options: Mapping[str, Any]) -> list[Style]:
    """The styles that the user's options allow."""
    decimal, thousands = options.get("decimal"), options.get("thousands")
    if decimal:
        usual = COMMA if decimal == "," else POINT
        return [Style(decimal, thousands or usual.thousands)]
    if not thousands:
        return [POINT, COMMA]
    usual_styles = [style for style in (POINT, COMMA) if thousands in style.thousands]
    return usual_styles or [Style(".", thousands)]


def is_number(cell: str) -> bool:
    return bool(POINT.regex.match(cell) or COMMA.regex.match(cell))


def symbols_in(cells: Cells) -> list[str]:
    return [each for each in _SYMBOLS if pc.any(pc.match_substring(cells, each)).as_py()]


def cast_numbers(cells: Cells) -> Cells | None:
    """Integers or floats from plain digits; None if a cell is neither, or would lose digits."""
    integers = _cast(cells, pa.int64())
    floats = _cast(cells, pa.float64()) if integers is None or cells.null_count else None
    if floats is None:
        return integers
    if integers is None and _are_signed_integers(cells):  # Arrow takes "+1" only for a float.
        return cast_numbers(pc.ascii_ltrim(cells, "+"))
    return None if _loses_digits(cells, floats) else floats


def _are_signed_integers(cells: Cells) -> bool:
    def are_whole(some: Cells) -> bool:
        return bool(pc.all(pc.match_substring_regex(some, "^[+-]?[0-9]+$"), min_count=0).as_py())

    is_likely = are_whole(cells.slice(0, _PROBE)) and pc.any(pc.starts_with(cells, "+")).as_py()
    return bool(is_likely) and are_whole(cells)


def _loses_digits(cells: Cells, floats: Cells) -> bool:
    """Whether these are integers, such as identifiers, that floats would merge."""
    extremes = pc.min_max(floats).as_py().values()
    if not any(abs(each or 0) >= _LARGEST_EXACT_FLOAT for each in extremes):
        return False
    return bool(pc.all(pc.match_substring_regex(cells, "^-?[0-9]+$")).as_py())


def _cast(cells: Cells, kind: pa.DataType) -> Cells | None:
    try:
        # Arrow is slow to fail on many cells, so a few go first.
        cells.slice(0, _PROBE).cast(kind)
        if len(cells) < _WORTH_THREADS:
            return cells.cast(kind)
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            return pa.chunked_array(pool.map(lambda chunk: chunk.cast(kind), cells.chunks))
    except pa.ArrowInvalid:
        return None
