"""Small transformers that pickle as scikit-learn, pandas, NumPy and the standard library.

A function of ours in their place would tie every saved model to halvetune.
"""

from collections.abc import Callable
from operator import attrgetter, itemgetter, methodcaller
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
    return FunctionTransformer(function, kw_args=arguments or None)


def chain(*steps: Transformer) -> Transformer:
    flat = [
        part
        for step in steps
        for part in ([each for _, each in step.steps] if isinstance(step, Pipeline) else [step])
    ]
    return flat[0] if len(flat) == 1 else make_pipeline(*flat)


def pick(names: list[str]) -> Transformer:
    return calling(itemgetter(names))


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


def trim(names: list[str]) -> Transformer:
    """For those who hand the saved model a table that pandas has read from a padded file."""
    as_text = calling(methodcaller("astype", dict.fromkeys(names, "string")))
    padding = {name: {r"^\s+|\s+$": ""} for name in names}
    return chain(as_text, calling(methodcaller("replace", padding, regex=True)))


def to_seconds() -> Transformer:
    return chain(
        calling(pd.to_timedelta),
        calling(methodcaller("div", pd.Timedelta(seconds=1))),
        calling(methodcaller("to_frame")),
        to_array(float),
    )


def to_date_fields(fields: list[str]) -> Transformer:
    return chain(
        calling(pd.to_datetime, **DATE_PARSING),
        calling(attrgetter(*(f"dt.{field}" for field in fields))),
        calling(np.array, dtype=float),
        calling(np.transpose),
    )


def impute(strategy: str) -> Transformer:
    return SimpleImputer(strategy=strategy, keep_empty_features=True)


def fill_with(values: Any) -> Transformer:
    """An array with one given value for each column's gaps; integers stay integers."""
    fill = calling(np.nan_to_num, nan=values, posinf=np.inf, neginf=-np.inf)
    return chain(calling(methodcaller("infer_objects")), fill)


def fill_empty_columns(width: int) -> Transformer:
    """Zeros for the columns that have no value at all in the fitted rows; other gaps stay."""
    # A callable selector is evaluated at fit, and a bound method of a pipeline is one that pickles.
    is_empty = make_pipeline(calling(pd.isna), calling(np.all, axis=0)).fit_transform
    names = [f"x{position}" for position in range(width)]
    fill = ColumnTransformer(
        [("empty", impute("constant"), is_empty)],
        remainder="passthrough",
        verbose_feature_names_out=False,
    ).set_output(transform="pandas")
    return chain(calling(pd.DataFrame, columns=names), fill, pick(names), calling(np.asarray))
