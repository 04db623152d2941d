"""Fit parameters with a value for each row, which have to follow their rows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import indexable

from halvetune.data.dataset import Dataset
from halvetune.data.roles import checked_weights
from halvetune.errors import mistake
from halvetune.models.columns import by_last_name
from halvetune.models.pipelines import last_step_prefix
from halvetune.models.walking import places_in, resamples
from halvetune.planning.request import Request


def with_row_params(request: Request, estimator: Any) -> tuple[Dataset, dict[str, Any]]:
    """The rows with theirs, and the other parameters. The rows must be in the order of the file."""
    data, fit_params = request.data, request.fit_params
    adapters = [place.adapter for place in places_in(estimator)]
    pointers = {name for each in adapters for name in each.pointers(by_last_name(fit_params))}
    others, per_row = {}, {}
    for name, value in fit_params.items():
        key, leaf = ("fit_params", name), name.rpartition("__")[2]
        values = None if leaf in pointers else for_each_row(value, data)
        if values is None and leaf == "sample_weight":
            fix = "name a column in data.weights"
            raise mistake(
                key, f"weights must follow their rows, and there are {len(data):,}; {fix}"
            )
        if values is None:
            others[name] = value
        elif resamples(estimator):
            raise mistake(key, "resampled rows have no such values; keep one of the two")
        elif name == f"{last_step_prefix(estimator)}sample_weight" and not request.is_routed:
            data = replace(data, weights=checked_weights(pd.Series(values)))  # For the scores too.
        elif request.settings.early_stopping:
            raise mistake(key, "early_stopping would judge without it; keep one of the two")
        else:
            per_row[name] = values
    return replace(data, row_params=per_row), others


def for_each_row(value: Any, data: Dataset) -> Any:
    """The value in a form whose rows can be taken, if it has one for each row."""
    if sparse.issparse(value) or isinstance(value, pd.DataFrame | pd.Series):
        return indexable(value)[0] if value.shape[0] == len(data) else None
    if (
        isinstance(value, str | dict)
        or not hasattr(value, "__len__")
        or getattr(value, "ndim", 1) == 0
    ):
        return None
    if len(value) == len(data):
        return np.asarray(value)
    # Some rows of the file were left out for their gaps.
    is_for_file = data.places is not None and len(value) > data.places.max()
    return np.asarray(value)[data.places] if is_for_file else None
