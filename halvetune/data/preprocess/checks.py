"""Refuse, all at once, the columns that have no sound treatment."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from halvetune.data.preprocess.kinds import Kind, sample_of
from halvetune.errors import Fix, Message, MistakeCollector, mistake
from halvetune.tables.reading import setting
from halvetune.tables.values.dates import DATE_PARSING, ISO_DATE

LEFT_OUT = (Kind.IDENTIFIER, Kind.EMPTY)
_LOCAL_DATE = re.compile(r"\d\d?([/.-])\d\d?\1\d{4}\b.*|\d{4}/\d\d?/\d\d?\b.*")


def check_names(X: pd.DataFrame) -> None:
    if len({isinstance(name, str) for name in X.columns}) > 1:
        raise mistake("data", "only some column names are text; use `X.rename(columns=str)`")
    repeated = X.columns[X.columns.duplicated()]
    if len(repeated):
        raise mistake("data", f"several columns are named {repeated[0]!r}; give each its own name")


def check_columns(X: pd.DataFrame, kinds: Mapping[str, Kind], pinned_by: str | None) -> None:
    """`pinned_by` is a parameter of the estimator that needs every column to keep its place."""
    mistakes = MistakeCollector()
    for name, kind in kinds.items():
        problem = _problem(name, X[name], kind)
        if not problem and pinned_by and kind in (*LEFT_OUT, Kind.DATE):
            fix = "give it the dtype float" if X[name].dtype.kind in "iu" else "make it numbers"
            problem = f"({kind}) would not stay one column, which {pinned_by} needs; {fix}"
        if problem:
            drop = Message(", or leave it out with ", Fix("data.drop", [name]))
            mistakes.add("data", Message(f"column {name!r} ", problem, drop))
    if all(kind in LEFT_OUT for kind in kinds.values()):
        mistakes.add(
            "data",
            "no column is left to learn from, once identifiers and empty columns are left out; "
            "check `data.features` and `data.drop`, or set `preprocess: none`",
        )
    mistakes.raise_if_any()


def _problem(name: str, column: pd.Series, kind: Kind) -> str | Message | None:
    match kind:
        case Kind.TEXT:
            return Message(
                "is free text; give it alone (",
                Fix("data.features", name),
                ") to a pipeline that starts with sklearn.feature_extraction.text.TfidfVectorizer",
            )
        case Kind.OTHER:
            return f"holds values such as {column.dropna().iloc[0]!r:.40}; make it numbers or text"
        case Kind.NUMBER:
            return _infinity(name, column)
        case Kind.DATE:
            return _unreadable_date(name, column.dropna())
        case Kind.IDENTIFIER | Kind.CATEGORY if column.dtype != "category":
            return _local_dates(column.dropna())
    return None


def _infinity(name: str, column: pd.Series) -> Message | None:
    if column.dtype.kind in "iub":
        return None
    numbers = column if column.dtype == float else column.dropna()
    count = np.isinf(numbers.to_numpy(dtype=float)).sum()
    if not count:
        return None
    return Message(f"is infinite in {count} of its rows; ", _as_gaps(name, ["inf", "-inf"]))


def _unreadable_date(name: str, values: pd.Series) -> Message | None:
    distinct = values.drop_duplicates()
    unread = distinct[pd.to_datetime(distinct, errors="coerce", **DATE_PARSING).isna()]
    if unread.empty:
        return None
    shown = [str(value) for value in unread.head(5)]
    return Message(f"holds dates, but also {shown[0]!r}; mend such values, ", _as_gaps(name, shown))


def _local_dates(values: pd.Series) -> str | None:
    sample = sample_of(values)
    sample = [value for value in sample if not ISO_DATE.fullmatch(value)]
    if not sample or not all(map(_LOCAL_DATE.fullmatch, sample)):
        return None
    return (
        f"holds dates such as {sample[0]!r} in no one known form; write them as 2024-01-31, "
        "or give it the dtype `category`"
    )


def _as_gaps(name: str, values: list[str]) -> Message:
    return Message("read them as gaps with ", setting(na_values={name: values}))
