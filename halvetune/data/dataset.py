"""Features, target and the columns that are neither, kept row for row."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

Rows = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class Dataset:
    X: Any
    y: Any = None
    groups: NDArray[Any] | None = None
    weights: NDArray[Any] | None = None
    time: NDArray[Any] | None = None
    strata: Rows | None = None  # Each row's class as a number, for a classifier with one target.

    def __len__(self) -> int:
        return int(self.X.shape[0]) if hasattr(self.X, "shape") else len(self.X)

    @property
    def n_features(self) -> int:
        return math.prod(getattr(self.X, "shape", ())[1:])

    def take(self, rows: Rows) -> "Dataset":
        parts = vars(self).items()
        return Dataset(**{k: _safe_indexing(v, rows) for k, v in parts if v is not None})

    def keys(self) -> "Dataset":
        """Only what decides where a row may go, which is cheap to take rows of."""
        empty = np.empty((len(self), 0))
        return Dataset(empty, groups=self.groups, time=self.time, strata=self.strata)

    def against(self, train: Rows) -> "Dataset":
        """For a precomputed kernel: only the columns of the training rows."""
        return replace(self, X=_safe_indexing(self.X, train, axis=1))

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
