"""CSV in which users' text stays text."""

from typing import Any

import pandas as pd

# Spreadsheets run a cell that begins so, unless it is a plain number.
_FORMULA = r"^(?![+-]?\.?\d[\d.]*(?:[eE][+-]?\d+)?$)([=+\-@\t\r\n])"


def to_csv(frame: pd.DataFrame) -> bytes:
    texts = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    safe = frame.copy(deep=False)
    for name in texts:
        safe[name] = _defused(frame[name])
    safe.columns = pd.Index(_defused(pd.Series(frame.columns)))
    # Python quotes only the line ends that it writes, and a bare one would begin a new row.
    return safe.to_csv(index=False, lineterminator="\r\n").encode()


def _defused(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    if not all(map(pd.api.types.is_hashable, cells.dropna().head(1))):  # Lists and mappings.
        cells = cells.map(str, na_action="ignore")
    distinct = pd.Series(cells.dropna().unique(), dtype=object)
    escaped = distinct.replace(_FORMULA, r"'\1", regex=True)
    changed = distinct != escaped
    escapes = dict(zip(distinct[changed], escaped[changed], strict=True))
    return cells.astype(object).replace(escapes) if escapes else cells
