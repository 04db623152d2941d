"""Measures whether so few rows are possible in a table that they repeat by chance."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from halvetune.data.dataset import Rows
from halvetune.data.row_hashes import Hashes, as_table, column_hashes, without_identifiers

# A crossing joins the first columns of one row to the rest of another.
_N_CROSSINGS = 1000  # They measure a share to within 3%.
_FEWEST_CROSSINGS = 20  # A share is taken of at least so many, so that a few hits stay small.
_SPARSE_BLOCKS = 32  # A sparse matrix has too many columns to cut after each.
_LONGEST_CODE = 20  # In characters, on average. Longer values are free text, not codes.


def chance_of_repeats(X: Any, features: Hashes, repeated: Rows) -> float:
    """How often the first columns of one repeated row and the rest of another make a real row.

    It is near 0 for measurements, and near 1 for a few categories. Shuffling every column would
    put it too low where columns belong together, as one-hot columns do.
    """
    table = without_identifiers(as_table(X))
    parents = np.random.default_rng(0).choice(repeated, (2, _N_CROSSINGS))
    sample = table[parents.ravel()] if sparse.issparse(table) else table.iloc[parents.ravel()]
    real, children, shares = pd.Index(pd.unique(features)), features[parents[0]], []
    for column in column_hashes(sample, n_sparse_blocks=_SPARSE_BLOCKS):
        children = children - column[:_N_CROSSINGS] + column[_N_CROSSINGS:]
        if len(new := children[(children != features[parents]).all(axis=0)]):
            n_real = np.sum(real.get_indexer(pd.Index(new)) >= 0)
            shares.append(n_real / max(len(new), _FEWEST_CROSSINGS))
    if shares:
        return float(max(shares))
    # With no new row, the repeated rows differ in one column at most.
    if sparse.issparse(sample):
        return 1.0
    varies = [(column != column[0]).any() for column in column_hashes(sample)]
    column = sample.iloc[:, np.argmax(varies)].dropna()
    is_tabular = isinstance(X, pd.DataFrame)
    return 1.0 if not any(varies) or _holds_codes(column, is_tabular=is_tabular) else 0.0


def _holds_codes(column: "pd.Series[Any]", *, is_tabular: bool) -> bool:
    """Neither measurements nor texts."""
    if column.dtype.kind in "biuf":
        return bool((column == column.round()).all())
    return is_tabular and sum(len(str(value)) for value in column) < _LONGEST_CODE * len(column)
