"""Give every column one name of its own, and leave out those that are not data."""

import re
from collections import Counter

import pandas as pd

from halvetune.errors import Message
from halvetune.tables.grid import plain
from halvetune.tables.reading import Reading, setting

# What pandas calls a column without a name, and then writes to the next file.
_UNNAMED = re.compile(r"Unnamed: \d+(\.\d+)*")
_MOST_NAMES_SHOWN = 30  # A longer list would bury the message.
_WIDE = 50  # Columns. Above it, faster fits are worth one copy of the table.


def column_names(written: list[str], reading: Reading) -> list[str]:
    names: list[str] = []
    repeats: Counter[str] = Counter()
    given = [plain(name) or f"Unnamed: {i}" for i, name in enumerate(written)]
    for name in given:
        names.append(f"{name}.{repeats[name]}" if repeats[name] else name)
        repeats[name] += 1
    for name in (name for name, count in repeats.items() if count > 1):
        if reading.used(name) and not _UNNAMED.fullmatch(name):
            raise _repeated(name, given, names, reading)
    # Repeats of an unused name keep that name: as `id.1`, one would become a feature.
    return [new if reading.used(old) else old for old, new in zip(given, names, strict=True)]


def frame_of(columns: dict[str, pd.Series], reading: Reading) -> pd.DataFrame:
    # A copy joins like columns in one block; without it, every fit pays for each column.
    return _without_unnamed(pd.DataFrame(columns, copy=len(columns) > _WIDE), reading)


def _without_unnamed(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Drop empty columns without a name, and the row numbers that pandas and R save in front."""
    dropped: list[str] = []
    for position, name in enumerate(frame.columns):
        if not _UNNAMED.fullmatch(name) or name in reading.labels:
            continue
        if frame[name].isna().all():
            reading.note(f"left out column {position + 1}, which has no name and no values")
            dropped.append(name)
        elif position == len(dropped) and pd.api.types.is_integer_dtype(frame[name]):
            reading.note(f"left out column {position + 1}, a saved index without a name")
            dropped.append(name)
        else:
            reading.note(f"column {position + 1} has no name, and is called {name!r}")
    return frame.drop(columns=dropped) if dropped else frame


def _repeated(name: str, given: list[str], unique: list[str], reading: Reading) -> Exception:
    places = " and ".join(str(i + 1) for i, each in enumerate(given) if each == name)
    fix = (
        Message("set ", setting(header=0, names=unique))
        if len(unique) <= _MOST_NAMES_SHOWN
        else Message("list all names under `data.read.names`, with ", setting(header=0))
    )
    return reading.doubt(f"columns {places} share the name {name!r}; rename them, or ", fix)
