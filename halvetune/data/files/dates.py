"""Rewrite dates as ISO text, which sorts in time order and has one meaning."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from halvetune.data.files.column import Column
from halvetune.data.files.grid import Cells
from halvetune.data.files.reading import setting
from halvetune.errors import quoted

_TIME = r"(?:[ T]\d{1,2}:\d\d(?::\d\d)?(?: [AP]M)?)?"
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S"]
# Each shape of date with its possible formats; where there are two, the day-first one leads.
_SHAPES = {
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"\d\d?/\d\d?/\d\d": ["%d/%m/%y", "%m/%d/%y"],
    r"\d\d?-\d\d?-\d{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d{4}/\d\d?/\d\d?": ["%Y/%m/%d"],
    r"\d\d? [A-Za-z]{3,9} \d{4}": ["%d %b %Y", "%d %B %Y"],
    r"\d\d?-[A-Za-z]{3}-\d\d(?:\d\d)?": ["%d-%b-%Y", "%d-%b-%y"],
    r"[A-Za-z]{3,9} \d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
}


def iso_dates(column: Column) -> Cells:
    """The cells as ISO dates if all of them are dates in one other format; else as they are."""
    formats = _formats_for(column.sample)
    if not formats:
        return column.cells
    written = pc.unique(column.cells).drop_null()
    readings = _readings(pd.Series(written.to_pylist()), formats, column)
    if not readings:
        return column.cells
    date_format, dates = next(iter(readings.items()))
    for other in readings.values():
        if not other.equals(dates):
            _doubt_order(written[int((other != dates).argmax())].as_py(), column)
            return column.cells
    column.note(f"read as dates in the form {date_format}")
    if date_format.startswith(("%d/%m", "%d-%m", "%m/%d", "%m-%d")):
        column.reading.learn("dayfirst", date_format.startswith("%d"), column.name)
    has_time = (dates != dates.dt.normalize()).any()
    iso = dates.dt.strftime("%Y-%m-%d %H:%M:%S" if has_time else "%Y-%m-%d")
    return pc.take(pa.array(iso.tolist()), pc.index_in(column.cells, written))


def _formats_for(sample: list[str]) -> list[str]:
    for shape, formats in _SHAPES.items():
        if sample and all(re.fullmatch(shape + _TIME, value) for value in sample):
            return formats
    return []


def _readings(written: pd.Series, formats: list[str], column: Column) -> dict[str, pd.Series]:
    """Each format that reads all values; spreadsheets leave the time out at midnight."""
    dayfirst = column.reading.options.get("dayfirst")
    if dayfirst is not None and formats[-1].startswith("%m"):
        formats = [formats[0] if dayfirst else formats[-1]]
    readings = {}
    for date_format in formats:
        dates = pd.Series(pd.NaT, index=written.index, dtype="datetime64[us]")
        for time_format in _TIME_FORMATS:
            unread = written[dates.isna()]
            parsed = pd.to_datetime(unread, format=date_format + time_format, errors="coerce")
            dates = dates.fillna(parsed)
        if dates.notna().all():
            readings[date_format] = dates
    return readings


def _doubt_order(value: str, column: Column) -> None:
    column.refuse_if_used(
        value,
        f"holds dates such as {quoted(value)}, and none shows whether the day or the month "
        f"comes first; set {setting(dayfirst=True)} or {setting(dayfirst=False)}",
    )
