"""Checks that the target suits the estimator."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.utils import get_tags

from halvetune.data.dataset import Dataset, Rows
from halvetune.errors import did_you_mean, listed, mistake

_N_RANGES = 10  # Oversampling for a regression takes about its rarest tenth.


def with_checked_target(data: Dataset, estimator: Any, *, has_classes: bool) -> Dataset:
    """With classes, the result also has each row's class."""
    y, name = data.y, type(estimator).__name__
    if y is None:
        if get_tags(estimator).target_tags.required or has_classes:
            raise mistake("data.target", f"missing; {name} needs a column to predict")
        return data
    if not isinstance(y, np.ndarray):
        return data
    if y.dtype.kind == "f" and not np.isfinite(y).all():
        raise mistake("data.target", "it holds gaps or infinities; fill them in or remove the rows")
    if y.dtype.kind == "c" and (has_classes or is_regressor(estimator)):
        raise mistake("data.target", "Complex data not supported; use real numbers")
    if is_regressor(estimator) and y.dtype.kind not in "biuf":
        problem = f"it holds values such as {y.ravel()[:1].tolist()[0]!r}"
        raise mistake("data.target", f"{problem}, but {name} predicts numbers; use a classifier")
    if not has_classes:
        return data
    if y.dtype.kind == "f" and len(fractional := y[y != y.round()]):
        problem = f"it is continuous, with values such as {fractional[0]:g}"
        fix = "use a regressor, or if these are codes, give the column the dtype str in data.read"
        raise mistake("data.target", f"{problem}, but {name} predicts classes; {fix}")
    if y.size > len(y):
        return data
    labels, strata = np.unique(y.ravel(), return_inverse=True)
    if len(labels) < 2:
        raise mistake(
            "data.target", f"every row has the label {listed(labels)}; one class is too few"
        )
    return replace(data, y=y.ravel(), strata=strata.astype(np.min_scalar_type(-len(labels))))


def classes_or_ranges(y: Any, *, has_classes: bool) -> Rows:
    """Numbers each row's class, or the range that its quantity is in. Other targets are all 0."""
    if not has_classes:
        if not isinstance(y, np.ndarray) or y.size > len(y) or y.dtype.kind not in "iuf":
            return np.zeros(np.shape(y)[0], dtype=np.intp)
        edges = np.quantile(np.unique(y), np.arange(1, _N_RANGES) / _N_RANGES)
        y = np.searchsorted(edges, y.ravel())
    return np.asarray(pd.factorize(y)[0])


def require_rows_of_each_class(data: Dataset, n_folds: int) -> None:
    labels, counts = np.unique(data.y[data.distinct_rows()], return_counts=True)
    if counts.min() >= n_folds:
        return
    if np.median(counts) < n_folds and labels.dtype.kind in "iuf":
        fix = "if the target is a quantity, use a regressor"
    else:
        fewer = f"set cv: {counts.min()}, or " if counts.min() > 1 else ""
        fix = f"{fewer}merge or remove those classes"
    rows = "rows" if data.copies is None else "distinct rows"
    problem = f"too few {rows} for {n_folds} folds in class {listed(labels[counts < n_folds])}"
    raise mistake("data.target", f"{problem} (as few as {counts.min()}); {fix}")


def positive_label(labels: Any, given: Any) -> Any:
    """The label that `data.positive` names, as the table has it."""
    if labels is None or len(labels) != 2:
        raise mistake("data.positive", "it is for a classifier with two classes; remove it")
    named = labels_named(given, labels)
    if len(named) == 1:
        return named[0]
    if named:
        raise mistake("data.positive", f"it may be any of {listed(named)}; write it in quotes")
    hint = did_you_mean(str(given), map(str, labels)) or f"; the labels are {listed(labels)}"
    raise mistake("data.positive", f"no row has the label {given!r}{hint}")


def labels_named(given: Any, labels: Any) -> list[Any]:
    """The labels that a value in a spec may stand for."""
    alike = [label for label in labels.tolist() if _meaning(label) == _meaning(given)]
    # YAML has made 1.1 of 1.10, so only text and whole numbers are spelt as the user spelt them.
    exact = [each for each in alike if str(each) == str(given) and not isinstance(given, float)]
    return exact or alike


def _meaning(label: Any) -> Any:
    text = str(label)
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    return Decimal(text) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text) else text
