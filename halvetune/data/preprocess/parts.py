"""Small transformers that pickle as scikit-learn, pandas, NumPy and the standard library.

A function of ours in their place would tie every saved model to halvetune.
"""

from collections.abc import Callable
from functools import partial
from operator import attrgetter, is_, itemgetter, methodcaller
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from halvetune.tables.values.dates import DATE_PARSING

Transformer: TypeAlias = Any


def calling(function: Callable[..., Any], **arguments: Any) -> Transformer:
    """For a function that keeps each column in its place."""
    return FunctionTransformer(function, kw_args=arguments or None, feature_names_out="one-to-one")


def making(names: list[str], function: Callable[..., Any], **arguments: Any) -> Transformer:
    """For a function that gives these columns."""
    # Whatever else it is called with, `max` picks the argument that is `names`.
    always_names = partial(max, names, key=partial(is_, names))
    return FunctionTransformer(function, kw_args=arguments or None, feature_names_out=always_names)


def in_turn(*functions: Callable[..., Any]) -> Callable[..., Any]:
    """One function from several, whose results in between need not be tables."""
    return make_pipeline(*map(FunctionTransformer, functions)).transform  # type: ignore[no-any-return]


def chain(*steps: Transformer) -> Transformer:
    flat = [
        part
        for step in steps
        for part in ([each for _, each in step.steps] if isinstance(step, Pipeline) else [step])
    ]
    return flat[0] if len(flat) == 1 else make_pipeline(*flat)


def pick(names: list[str]) -> Transformer:
    return making(names, itemgetter(names))


def to_table(names: list[str]) -> Transformer:
    return making(names, pd.DataFrame, columns=names)


def to_array(dtype: Any) -> Transformer:
    """With NaN for every kind of gap. Without a copy, pandas may write them to a read-only view."""
    return calling(methodcaller("to_numpy", dtype=dtype, na_value=np.nan, copy=True))


def to_floats(dtype: Any, *, from_objects: bool = False) -> Transformer:
    if from_objects:  # `pd.NA` among objects does not convert directly.
        return chain(to_array(object), calling(np.asarray, dtype=dtype))
    return to_array(dtype)


def to_words() -> Transformer:
    """Encoders cannot sort a mix of text and numbers, nor compare `pd.NA`."""
    return chain(calling(methodcaller("astype", "string")), to_array(object))


def to_numbers() -> Transformer:
    """From numbers or their text; any other text becomes a gap."""
    return chain(
        calling(methodcaller("astype", object)),
        calling(methodcaller("apply", pd.to_numeric, errors="coerce")),
        to_array(float),
    )


def trim(names: list[str], columns: list[str]) -> Transformer:
    """For those who hand the saved model a table that pandas has read from a padded file."""
    as_text = methodcaller("astype", dict.fromkeys(names, "string"))
    padding = {name: {r"^\s+|\s+$": ""} for name in names}
    unpadded = methodcaller("replace", padding, regex=True)
    return making(columns, in_turn(itemgetter(columns), as_text, unpadded))


def to_seconds(name: str) -> Transformer:
    divide = methodcaller("div", pd.Timedelta(seconds=1))
    seconds = in_turn(itemgetter(name), pd.to_timedelta, divide, methodcaller("to_frame"))
    return chain(calling(seconds), to_array(float))


def to_date_fields(name: str, fields: list[str]) -> Transformer:
    split = in_turn(
        itemgetter(name),
        partial(pd.to_datetime, **DATE_PARSING),
        attrgetter(*(f"dt.{field}" for field in fields)),
        partial(np.array, dtype=float),
        np.transpose,
    )
    return making([f"{name}_{field}" for field in fields], split)


def impute(strategy: str) -> Transformer:
    return SimpleImputer(strategy=strategy, keep_empty_features=True)


def fill_with(values: Any) -> Transformer:
    """An array with one given value for each column's gaps; integers stay integers."""
    fill = calling(np.nan_to_num, nan=values, posinf=np.inf, neginf=-np.inf)
    return chain(calling(methodcaller("infer_objects")), fill)


def fill_empty_columns(names: list[str]) -> Transformer:
    """Zeros for the columns that have no value at all in the fitted rows; other gaps stay."""
    is_empty = in_turn(pd.isna, partial(np.all, axis=0))
    places = [f"x{place}" for place in range(len(names))]
    fill = ColumnTransformer(
        [("empty", impute("constant"), is_empty)],
        remainder="passthrough",
        verbose_feature_names_out=False,
    ).set_output(transform="pandas")
    return chain(to_table(places), fill, pick(places), making(names, np.asarray))
