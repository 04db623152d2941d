"""Features, target and the columns that are neither, kept row for row."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from halvetune.compat import indexed

Rows = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Dataset:
    X: Any
    y: Any = None
    groups: NDArray[Any] | None = None
    weights: NDArray[Any] | None = None
    time: NDArray[Any] | None = None
    strata: Rows | None = None  # Each row's class as a number, for a classifier with one target.
    places: Rows | None = None  # Each row's place in the file, if some rows were left out.
    copies: Rows | None = None  # In an oversampled table, a number that copies of a row share.
    row_params: dict[str, Any] = field(default_factory=dict)  # Arguments of `fit`, row by row.
    # Likewise for the scorers, by a scorer's name and its argument's.
    score_params: dict[tuple[str, str], Any] = field(default_factory=dict)
    given_y: Any = None  # The target as the user gave it, if their own code may need that.

    def __len__(self) -> int:
        return int(self.X.shape[0]) if hasattr(self.X, "shape") else len(self.X)

    @property
    def n_features(self) -> int:
        return math.prod(getattr(self.X, "shape", ())[1:])

    def take(self, rows: Rows) -> "Dataset":
        parts = {name: each for name, each in vars(self).items() if each is not None}
        for name, each in parts.items():
            is_params = name in ("row_params", "score_params")
            parts[name] = (
                {k: indexed(v, rows) for k, v in each.items()} if is_params else indexed(each, rows)
            )
        return Dataset(**parts)

    def keys(self) -> "Dataset":
        """Only what decides where a row may go, which is cheap to take rows of."""
        empty = np.empty((len(self), 0))
        return replace(self.with_y(None), X=empty, weights=None, row_params={}, score_params={})

    def with_y(self, y: Any) -> "Dataset":
        return replace(self, y=y, given_y=None)

    @property
    def target(self) -> Any:
        """What estimators and scorers get as `y`."""
        return self.y if self.given_y is None else self.given_y

    @property
    def has_links(self) -> bool:
        """Whether groups, time or copies forbid some ways of splitting the rows."""
        return any(each is not None for each in (self.groups, self.time, self.copies))

    def arguments(self) -> tuple[Any, ...]:
        return (self.X,) if self.y is None else (self.X, self.target)

    def fit_arguments(self) -> dict[str, Any]:
        return self.row_params | ({} if self.weights is None else {"sample_weight": self.weights})

    def originals(self) -> Rows:
        """For each row, the place of the first of its copies."""
        if self.copies is None:
            return np.arange(len(self))
        _, first, numbers = np.unique(self.copies, return_index=True, return_inverse=True)
        return first[numbers]

    def distinct_rows(self) -> Rows:
        """All rows but the later copies."""
        return np.flatnonzero(self.originals() == np.arange(len(self)))

    def against(self, train: Rows) -> "Dataset":
        """For a precomputed kernel: only the columns of the training rows."""
        return replace(self, X=indexed(self.X, train, axis=1))

    @property
    def n_classes(self) -> int:
        return 0 if self.strata is None else int(np.count_nonzero(np.bincount(self.strata)))

    @property
    def rarest_share(self) -> float:
        """The share of rows in the rarest class; 1 where there are no classes."""
        if self.strata is None:
            return 1.0
        counts = np.bincount(self.strata)
        return float(counts[counts > 0].min() / len(self))


def feature_names(X: Any) -> Any:
    """A list of names, one name for a single column, or None for an array."""
    if isinstance(X, pd.DataFrame):
        return list(X.columns)
    return X.name if isinstance(X, pd.Series) else None
