"""Make text fit for Arrow's parser, which forgives a stray quote and knows no padding."""

import csv
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.errors import Message
from halvetune.tables.reading import Reading, setting

_UNIT_SEPARATOR = "\x1f"


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'

    @property
    def pattern(self) -> str:
        """As in pandas, a separator of several characters is a regular expression."""
        return self.separator if len(self.separator) > 1 else re.escape(self.separator)

    @property
    def quoted(self) -> str:
        quote = _escaped(self.quote)
        return f"{quote}[^{quote}]*(?:{quote}{quote}[^{quote}]*)*{quote}"

    @property
    def sound_values(self) -> str:
        """Values that end, if they start with a quote, with one."""
        ends = rf"\n{_escaped(self.separator[:1])}"
        return f"^(?:(?:{self.quoted} *|[^{_escaped(self.quote)}{ends}][^{ends}]*)?[{ends}])*"

    def is_sound(self, text: str) -> bool:
        # Often only the header has quotes.
        end = text.find("\n", max(text.rfind(self.quote), 0)) + 1
        start = pa.array([text[:end].encode(errors="replace")], pa.large_binary())
        return bool(pc.match_substring_regex(start, f"{self.sound_values}$")[0].as_py())


def _escaped(character: str) -> str:
    return "".join(rf"\x{byte:02x}" for byte in character.encode()[:1])


def normalized(text: str, dialect: Dialect) -> tuple[str, Dialect]:
    """With one ASCII character between values, and no space before an opening quote."""
    separator, quote = dialect
    if not separator:
        return text, Dialect(_UNIT_SEPARATOR, quote)
    is_plain = len(separator.encode()) == 1 and separator != " "
    if is_plain and not (quote and quote in text and f" {quote}" in text):
        return text, dialect
    mark, pattern = separator if is_plain else _UNIT_SEPARATOR, f"(?:{dialect.pattern})"
    value = f"(?P<value>{dialect.quoted}(?= *(?:{pattern}|$)))?" if quote else "(?P<value>)"
    start = re.compile(f"(?:^|(?P<separator>{pattern})) *{value}", re.MULTILINE)

    def tidy(match: re.Match[str]) -> str:
        return (mark if match["separator"] else "") + (match["value"] or "")

    # A pattern such as \s+ would take line ends too.
    parts = [text] if is_plain else [line.strip(" ") for line in text.split("\n")]
    return "\n".join(start.sub(tidy, part) for part in parts), Dialect(mark, quote)


def require_sound_quotes(text: str, dialect: Dialect, reading: Reading) -> None:
    if dialect.quote and not dialect.is_sound(text):
        sound = re.match(dialect.sound_values, text)
        line = text.count("\n", 0, sound.end() if sound else 0) + 1
        raise _stray_quote(line, "is not closed where a value ends; mend it", dialect, reading)


def require_no_swallowed_rows(
    text: str,
    starts: NDArray[np.int64],
    heights: NDArray[np.int64],
    width: int,
    dialect: Dialect,
    reading: Reading,
) -> None:
    """Two stray quotes make one value of lines each of which would be a whole row."""
    is_tall = (heights > 1) & (width > 1)
    lines = text.split("\n") if is_tall.any() else []
    for start, height in zip(starts[is_tall], heights[is_tall], strict=True):
        own = filter(None, lines[start - 1 : start - 1 + height])
        if all(line.count(dialect.separator) == width - 1 for line in own):
            meant = Message("if that is meant, set ", setting(quoting=csv.QUOTE_MINIMAL))
            problem = Message(f"makes one value of the rows to line {start + height - 1}; ", meant)
            raise _stray_quote(start, problem, dialect, reading)


def _stray_quote(
    line: int, problem: str | Message, dialect: Dialect, reading: Reading
) -> Exception:
    return reading.doubt(
        f"a quote ({dialect.quote}) opens here and ",
        problem,
        ". If quotes are ordinary characters in this file, set ",
        setting(quoting=csv.QUOTE_NONE),
        line=line,
    )
