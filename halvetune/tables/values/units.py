"""Durations as seconds, and a later file's numbers in the unit of the training rows."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from halvetune.errors import quoted
from halvetune.tables.grid import Cells
from halvetune.tables.number_styles import CURRENCIES, all_match
from halvetune.tables.precedent import Profile
from halvetune.tables.values.column import Column

FRACTION = "fraction"  # The unit of a column whose percentages a model took as 0.8 for 80%.
DURATION, _SHORT_TIME = "h:mm:ss", "h:mm"  # The second may have been meant as m:ss.
_TIMES = {DURATION, _SHORT_TIME}
_CLOCK = r"([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?"
_DURATION = rf"(?:(-?[0-9]+) days?,? ?\+?|(-))?(?:{_CLOCK})?"
_SLACK = 2  # New values may lie somewhat outside the training values, but not 100 times.


def seconds(column: Column) -> Cells | None:
    """From `1:30:00` or `2 days 01:30:00`; a time of day counts from midnight."""
    is_likely = column.sample and all(re.fullmatch(_DURATION, each) for each in column.sample)
    if column.is_label or not is_likely or not all_match(column.cells, _DURATION):
        return None
    written = pc.unique(column.cells).drop_null()
    parts = pd.Series(written.to_pylist()).str.extract(f"^{_DURATION}$")
    if (is_short := parts[2].notna() & parts[4].isna()).any() and parts[4].notna().any():
        value = written[int(is_short.argmax())].as_py()
        problem = f"holds times with seconds and {quoted(value)}, which may be hours or minutes"
        column.refuse_if_used(value, f"{problem}; write them all as 1:30:00")
    total = parts[[0, 2, 3, 4]].astype(float).fillna(0).to_numpy() @ [86_400, 3600, 60, 1]
    column.reading.units[column.name] = _SHORT_TIME if is_short.any() else DURATION
    column.note("read as seconds")
    return column.mapped(written, np.where(parts[1].notna(), -total, total))


def fits_span(values: NDArray[Any], span: tuple[float, float]) -> bool:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return not sizes.size or bool(span[0] / _SLACK <= np.median(sizes) <= span[1] * _SLACK)


def in_training_unit(values: pd.Series, column: Column) -> pd.Series:
    known, unit = column.known, column.reading.units.get(column.name, "")
    if known is None or known.unit in (None, unit) or not column.reading.used(column.name):
        return values
    if known.unit == FRACTION:
        return values / 100 if unit == "%" else values
    units = {unit, known.unit}
    if not values.fillna(0).any() or any(units == {"", each} for each in CURRENCIES):
        return values
    readings = _readings(values, unit, known)
    fitting = [e for e in readings if not known.span or fits_span(e.to_numpy(float), known.span)]
    if len(fitting) != 1:
        here, there = (repr(each) if each else "no unit" for each in (unit, known.unit))
        doubt = ", so 80% may be 80 or 0.8" if units == {"", "%"} else ""
        raise column.reading.doubt(
            f"column {column.name!r} has {here} here, but had {there} in the training rows{doubt}; "
            "write it as they did"
        )
    if fitting[0] is not values:
        column.note("80% is taken for 0.8, as the training values show")
    return fitting[0]


def _readings(values: pd.Series, unit: str, known: Profile) -> list[pd.Series]:
    """What these values may be in the training rows' unit, which is written otherwise."""
    units = {unit, known.unit}
    if (unit, known.unit) == ("", "%"):
        return [values, values * 100]
    if (unit, known.unit) == ("%", ""):
        were_fractions = known.span and known.span[1] <= 1
        return [values / 100] if were_fractions else [values, values / 100]
    is_left_unwritten = "" in units and not units & _TIMES  # Bare times may be in any unit.
    return [values] if units == _TIMES or is_left_unwritten else []
