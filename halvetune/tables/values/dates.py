"""Rewrite dates as ISO text, which sorts in time order and has one meaning."""

import re
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from halvetune.errors import Message, quoted
from halvetune.tables.grid import Cells
from halvetune.tables.precedent import Profile
from halvetune.tables.reading import setting
from halvetune.tables.values.column import Column
from halvetune.tables.values.short_years import in_their_century, is_year_first

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d.*)?")
# One time zone for all, since offsets may differ from row to row.
DATE_PARSING: dict[str, Any] = {"format": "ISO8601", "utc": True}

_TIME = r"(?:[ T]\d{1,2}:\d\d(?::\d\d)?(?: [AP]M)?)?"
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", "T%H:%M:%S"]
# Each shape of date with its possible formats; where there are two, the day-first one leads.
_SHAPES = {
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"\d\d?/\d\d?/\d\d": ["%d/%m/%y", "%m/%d/%y"],
    r"\d\d?-\d\d?-\d{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"\d\d-\d\d-\d\d": ["%d-%m-%y", "%m-%d-%y"],
    r"\d\d? [A-Za-z]{3} \d\d": ["%d %b %y"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d\d\.\d\d\.\d\d": ["%d.%m.%y"],
    r"\d{4}/\d\d?/\d\d?": ["%Y/%m/%d"],
    r"\d\d? [A-Za-z]{3,9} \d{4}": ["%d %b %Y", "%d %B %Y"],
    r"\d\d?-[A-Za-z]{3}-\d\d(?:\d\d)?": ["%d-%b-%Y", "%d-%b-%y"],
    r"[A-Za-z]{3,9} \d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
}
_DAY_AND_MONTH, _MONTHS = re.compile(r"(\d\d?)[/-](\d\d?)[/-]"), 12
_OFFSET = re.compile(r"\d:\d\d.*(?:Z|[+-](\d\d:?\d*))$")
_YEAR_FIRST = {f"%d{mark}%m{mark}%y": f"%y{mark}%m{mark}%d" for mark in "/.-"}


def shown_order(columns: list[Column]) -> dict[str, bool | None]:
    """`dayfirst` as the values show it: None if they differ, and absent if they show nothing."""
    orders = {
        int(match[1]) > _MONTHS
        for column in columns
        if column.reading.precedent or column.reading.used(column.name)
        if _formats_for(column.sample)
        for match in map(_DAY_AND_MONTH.match, column.sample)
        if match and max(map(int, match.groups())) > _MONTHS
    }
    return {"dayfirst": orders.pop() if len(orders) == 1 else None} if orders else {}


def are_local_dates(values: list[str]) -> bool:
    return bool(_formats_for(values))


def iso_dates(column: Column) -> Cells:
    """The cells as ISO dates if all of them are dates in one other format; else as they are."""
    formats = _formats_for(column.sample)
    if not formats:
        return column.cells
    written = pc.unique(column.cells).drop_null()  # In the file's order.
    readings = _likely_readings(pd.Series(written.to_pylist()), formats, column)
    if not readings:
        return column.cells
    date_format, dates = next(iter(readings.items()))
    if not all(dates.equals(other) for other in readings.values()):
        other_format, others = readings.popitem()
        reading, hint = column.reading, column.reading.hint("dayfirst")
        if not reading.is_saved_alike or reading.shown.get("dayfirst", hint) != hint:
            hint = None
        if hint is None:
            _doubt_order(written[int((others != dates).argmax())].as_py(), column)
            return column.cells
        date_format, dates = (date_format, dates) if hint else (other_format, others)
    if "%y" in date_format:
        dates = in_their_century(dates, written.to_pylist(), column)
    column.note(f"read as dates in the form {date_format}")
    dates = dates.mask(dates.isin(_declared_dates(column)))
    has_time = (dates.dropna() != dates.dropna().dt.normalize()).any()
    iso = dates.dt.strftime("%Y-%m-%d %H:%M:%S" if has_time else "%Y-%m-%d")
    return column.mapped(written, iso.tolist())


def zone_of(values: pd.Series) -> str:
    """Whether these dates have no time zone, are in UTC, or have an offset from it."""
    sample = values.dropna().iloc[:: len(values) // 200 + 1].astype(str)
    offsets = [(match[1] or "").strip("0:") for match in map(_OFFSET.search, sample) if match]
    return "offset" if any(offsets) else "UTC" if offsets else ""


def typed_as_known(values: pd.Series, known: Profile, column: Column) -> pd.Series:
    """A later file's dates in the type that the training rows had."""
    dates = pd.to_datetime(values, errors="coerce", **DATE_PARSING)
    problem = f"column {column.name!r} held dates in training, but"
    if (is_unread := dates.isna() & values.notna()).any():
        row = int(is_unread.argmax())
        value, line = str(values.iloc[row]), int(column.lines[row])
        advice = Message("write its dates as 2024-01-31, or set ", column.as_gaps([value]))
        raise column.reading.doubt(f"{problem} holds {quoted(value)}; ", advice, line=line)
    if values.notna().any() and {zone_of(values), known.unit} == {"", "offset"}:
        fix = "without a time zone" if known.unit == "" else "with their offset, such as +01:00"
        raise column.reading.doubt(
            f"{problem} only one of the two has a time zone; write them {fix}"
        )
    is_gap = dates.dt.tz_localize(None).isin(_declared_dates(column))
    values, dates = values.mask(is_gap), dates.mask(is_gap)
    if known.dtype is None:
        is_text = pd.api.types.infer_dtype(values) in ("string", "empty")
        return values if is_text else values.astype(str).where(values.notna())
    if known.dtype == "date":
        return pd.Series(dates.dt.date)
    return dates.dt.tz_convert(known.dtype.removeprefix("time").strip() or None)


def _declared_dates(column: Column) -> list[Any]:
    """The declared gaps that are dates, in the training file's form or in ISO's."""
    reading, dates = column.reading, []
    dayfirst = reading.hint("dayfirst") if reading.precedent else reading.shown.get("dayfirst")
    for marker in column.declared_gaps:
        if ISO_DATE.fullmatch(marker) or are_local_dates([marker]):
            is_day = not marker[:4].isdigit() and (bool(dayfirst) or "." in marker)
            dates.append(pd.to_datetime(marker, format="mixed", dayfirst=is_day, errors="coerce"))
    return dates


def _formats_for(sample: list[str]) -> list[str]:
    for shape, formats in _SHAPES.items():
        if sample and all(re.fullmatch(shape + _TIME, value) for value in sample):
            return formats
    return []


def _likely_readings(
    written: pd.Series, formats: list[str], column: Column
) -> dict[str, pd.Series]:
    options, year_first = column.reading.options, _YEAR_FIRST.get(formats[0])
    if options.get("dayfirst") is not None and formats[-1].startswith("%m"):
        formats = [formats[0] if options["dayfirst"] else formats[-1]]
    readings = _readings(written, formats)
    if year_first and options.get("yearfirst"):
        return _readings(written, [year_first])
    if year_first and options.get("yearfirst") is None and options.get("dayfirst") is None:
        other = _readings(written, [year_first])
        if other and is_year_first(other[year_first], list(readings.values()), column):
            column.reading.shown["yearfirst"] = True
            return other
    return readings


def _readings(written: pd.Series, formats: list[str]) -> dict[str, pd.Series]:
    """Each format that reads all values; spreadsheets leave the time out at midnight."""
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
        "comes first; set ",
        setting(dayfirst=True),
        " or ",
        setting(dayfirst=False),
    )
