"""What each column holds. Only this is decided on the whole table, not fold by fold."""

import re
from enum import StrEnum

import pandas as pd

from halvetune.tables.values.dates import ISO_DATE
from halvetune.tables.values.profiles import INFERRED_NUMBERS

_DATES = {"datetime64", "datetime", "date"}
_DURATIONS = {"timedelta64", "timedelta"}
_IDENTIFIER_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|index|key))|.*[a-z]I[dD]")
_SAMPLE_SIZE = 200  # Values that are examined in Python, which would be slow for a whole column.
# With fewer different values than this, a column is a category even if none repeats.
_FEWEST_UNREPEATED = 20
# Text with this share of distinct values is left out, as new rows would hardly ever match it. The
# share is below 1 because identifiers have a few repeats too.
_IDENTIFIER_SHARE = 0.9
# Free text has this share of distinct values, and so many words on average. Lower limits would take
# long category names for text; higher ones, short remarks for categories.
_FREE_TEXT_SHARE = 0.3
_FREE_TEXT_WORDS = 4


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    DURATION = "duration"
    TEXT = "text"
    IDENTIFIER = "identifier"
    CONSTANT = "constant"
    EMPTY = "empty"
    # Lists, mappings, complex numbers.
    OTHER = "other"


def column_kinds(X: pd.DataFrame) -> dict[str, Kind]:
    """Each column's kind, for advice: constants and numbered identifiers are told apart too."""
    return {str(name): _advised_kind(str(name), column) for name, column in X.items()}


def kind_of(column: pd.Series) -> Kind:
    """The kind that decides a column's treatment, for which any number is a number."""
    if pd.isna(column.array).all():
        return Kind.EMPTY
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Kind.CATEGORY
    values = column.dropna() if column.dtype == object else column
    holds = pd.api.types.infer_dtype(values)
    if holds in INFERRED_NUMBERS:
        return Kind.NUMBER
    if holds in _DATES:
        return Kind.DATE
    if holds in _DURATIONS:
        return Kind.DURATION
    return Kind.OTHER if holds == "complex" else _kind_of_words(values.dropna())


def sample_of(values: pd.Series) -> list[str]:
    return [str(value) for value in values.iloc[:: max(1, len(values) // _SAMPLE_SIZE)]]


def is_numbered_identifier(name: str, column: pd.Series) -> bool:
    """Unrepeated integers that count the rows or are named as an identifier."""
    if not pd.api.types.is_integer_dtype(column) or len(column) < _FEWEST_UNREPEATED:
        return False
    is_named = _IDENTIFIER_NAME.fullmatch(name) is not None
    return bool(column.is_unique if is_named else column.diff().iloc[1:].eq(1).all())


def has_identifier_name(name: str) -> bool:
    """Beyond doubt, where a `price_index` may be a feature."""
    return bool(_IDENTIFIER_NAME.fullmatch(name)) and not re.search(r"(?i).index$", name)


def is_named_identifier(name: str, column: pd.Series) -> bool:
    """A `day` that counts the rows may be a feature."""
    return has_identifier_name(name) and is_numbered_identifier(name, column)


def _kind_of_words(values: pd.Series) -> Kind:
    try:
        distinct = values.nunique()
    except (TypeError, NotImplementedError):
        return Kind.OTHER
    sample = sample_of(values)
    if 2 * sum(ISO_DATE.fullmatch(value) is not None for value in sample) > len(sample):
        return Kind.DATE
    if distinct < _FEWEST_UNREPEATED:
        return Kind.CATEGORY
    words = sum(len(value.split()) for value in sample) / len(sample)
    if words >= _FREE_TEXT_WORDS and distinct >= _FREE_TEXT_SHARE * len(values):
        return Kind.TEXT
    return Kind.IDENTIFIER if distinct >= _IDENTIFIER_SHARE * len(values) else Kind.CATEGORY


def _advised_kind(name: str, column: pd.Series) -> Kind:
    kind = kind_of(column)
    if kind not in (Kind.EMPTY, Kind.OTHER) and column.nunique(dropna=False) == 1:
        return Kind.CONSTANT
    return Kind.IDENTIFIER if is_numbered_identifier(name, column) else kind
