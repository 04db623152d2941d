"""Refuse features that reach an estimator as they are, where every fit is sure to fail."""

from typing import Any

import pandas as pd
from sklearn.utils import get_tags

from halvetune.data.preprocess import estimators
from halvetune.errors import as_yaml, listed, mistake

_FIX = (
    "a bare estimator with `preprocess: auto` gets that done, and a pipeline needs a step for it; "
    "or use `data.drop`"
)


def require_usable(X: Any, examples: list[Any]) -> None:
    """`examples` are some candidates' estimators; one that may take `X` is enough."""
    first = _problem(X, examples[0])
    if first and all(_problem(X, each) for each in examples[1:]):
        raise mistake("data", first)


def _problem(X: Any, estimator: Any) -> str | None:
    steps = [step for _, step in getattr(estimator, "steps", [("", estimator)])]
    steps = [step for step in steps if hasattr(step, "fit")]
    if not steps:
        return None
    if problem := _wrong_shape(X, steps[0]):
        return f"{type(steps[0]).__name__} takes {problem}"
    if not isinstance(X, pd.DataFrame) or not estimators.needs_numbers(steps[0]):
        return None
    if words := [name for name, column in X.items() if _holds_words(column, steps[0])]:
        return f"{type(steps[0]).__name__} needs {listed(words)} encoded as numbers; {_FIX}"
    gaps = list(X.columns[X.isna().any()])
    for step in steps if gaps else ():
        if not estimators.needs_numbers(step):
            break
        if not get_tags(step).input_tags.allow_nan:
            return f"{type(step).__name__} needs the gaps in {listed(gaps)} filled; {_FIX}"
    return None


def _wrong_shape(X: Any, step: Any) -> str | None:
    shape: Any = getattr(X, "shape", ())
    if estimators.is_pairwise(step) and len(shape) == 2 and shape[0] != shape[1]:
        return f"a square matrix of precomputed values, not {shape[0]:,} x {shape[1]:,}"
    if estimators.is_vectorizer(step) and isinstance(X, pd.DataFrame):
        name = next((n for n, column in X.items() if column.dtype.kind == "O"), X.columns[0])
        return f"one column, not a table; name it without a list: `data.features: {as_yaml(name)}`"
    if estimators.needs_numbers(step) and isinstance(X, pd.Series):
        return f"a table, not one column; name it in a list: `data.features: {as_yaml([X.name])}`"
    return None


def _holds_words(column: "pd.Series[Any]", step: Any) -> bool:
    # The boosting libraries have rules of their own for categories.
    if column.dtype == "category" and estimators.is_from_boosting_library(step):
        return False
    if column.dtype.kind != "O":
        return False
    sample = column.dropna().head(100).astype(object)
    return bool(pd.to_numeric(sample, errors="coerce").isna().any())
