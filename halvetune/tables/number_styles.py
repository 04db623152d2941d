"""The ways in which numbers are punctuated, and their conversion."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from halvetune.tables.grid import Cells

CURRENCIES = "$€£¥₹"
_SYMBOLS = f"{CURRENCIES}%"
_SPACERS = " '\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_PROBE = 100  # Cells that are tried first; a column of another kind nearly always fails in them.
_WORTH_THREADS = 100_000  # Cells. A short column is cast sooner than threads are started.


@dataclass(frozen=True)
class Style:
    """A decimal mark, and the characters that may stand between thousands."""

    decimal: str
    thousands: str

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """Matches a cell that is a number in this style, in both Python's and Arrow's engine."""
        mark, symbol = f"[{self.decimal}]", f"[{_SYMBOLS}]"
        whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}})+)"
        digits = f"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?"
        sign = "[-+\N{MINUS SIGN}]?"
        start = f"(?:{sign}(?:{symbol} ?)?|{symbol}-)"
        return re.compile(f"^{start}(?:{digits}|[iI]nf(?:inity)?|INF)(?: ?{symbol})?$")

    def misfits(self, cells: Cells) -> Cells:
        return cells.filter(pc.invert(pc.match_substring_regex(cells, self.regex.pattern)))

    def parse(self, cells: Cells) -> Any:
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
    """Integers or floats from plain digits; None if a cell is neither."""
    if (integers := _cast(cells, pa.int64())) is not None:
        return integers
    floats = _cast(cells, pa.float64())
    # Arrow takes "+1" only for a float.
    if floats is not None and all_match(cells, "[+-]?[0-9]+"):
        return _cast(pc.ascii_ltrim(cells, "+"), pa.int64()) or floats
    return floats


def all_match(cells: Cells, pattern: str) -> bool:
    return all(
        pc.all(pc.match_substring_regex(some, f"^(?:{pattern})$"), min_count=0).as_py()
        for some in (cells.slice(0, _PROBE), cells)
    )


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
