"""Checks that a test file does not repeat the training rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from halvetune.data.chance_repeats import chance_of_repeats
from halvetune.data.copies import natural_share
from halvetune.data.dataset import Dataset, Rows
from halvetune.data.row_hashes import (
    Hashes,
    as_table,
    column_hashes,
    row_hashes,
    target_hashes,
    without_identifiers,
)
from halvetune.data.targets import classes_or_ranges
from halvetune.errors import mistake

# An honest file may exceed the training rows' own share of repeats by this much, by so many
# standard deviations, and by so many rows.
_SPARE_SHARE = 0.05
_SPARE_DEVIATIONS = 4
_SPARE_ROWS = 2
_MOST_ROWS_BY_NATURE = 0.3  # As in `copies.py`, but here each row of a pair counts.
# Two files that each number their rows from 1 share some rows, identifier and all, by chance.
_NEARLY_ALL = 0.9


class _Hashed(NamedTuple):
    features: Hashes  # Of the training rows. The other two include the target.
    train: Hashes
    test: Hashes


def require_new_rows(train: Dataset, test: Dataset) -> None:
    if train.time is not None:  # Later rows are new, however alike they look.
        return
    if n_repeated := _n_repeated(train, test):
        problem = f"{n_repeated:,} of its {len(test):,} rows repeat training rows"
        fix = "remove them from one of the files, or use a fraction such as 0.2"
        raise mistake("data.test", f"{problem}, so its score would flatter the model; {fix}")


def _n_repeated(train: Dataset, test: Dataset) -> int:
    """The test rows that are also training rows, or 0 if chance explains them."""
    table = as_table(train.X)
    columns = without_identifiers(table).columns
    if not (hashed := _hashed(train, test, columns)):
        return 0
    is_known = pd.Index(hashed.test).isin(hashed.train)
    is_same = len(train) == len(test) and (np.sort(hashed.train) == np.sort(hashed.test)).all()
    if is_same or (is_known.any() and _exceeds_chance(train, test, hashed, is_known)):
        return int(is_known.sum())
    # Where few rows are possible, only their identifiers can show that they are the same.
    if len(columns) < table.shape[1] and (hashed := _hashed(train, test, table.columns)):
        n_same = len(np.intersect1d(hashed.train, hashed.test))
        if n_same > _NEARLY_ALL * min(len(train), len(test)) + _SPARE_ROWS:
            return n_same
    return 0


def _hashed(train: Dataset, test: Dataset, columns: Any) -> _Hashed | None:
    each = (column_hashes(as_table(data.X)[columns]) for data in (train, test))
    if (features := row_hashes(map(np.concatenate, zip(*each, strict=True)))) is None:
        return None
    known, tested = np.split(features, [len(train)])
    return _Hashed(known, known + target_hashes(train.y), tested + target_hashes(test.y))


def _exceeds_chance(
    train: Dataset, test: Dataset, hashed: _Hashed, is_known: NDArray[np.bool_]
) -> bool:
    """Whether test rows repeat training rows more often than those repeat each other.

    It looks at the whole table, and at each class.
    """
    is_repeated = pd.Index(hashed.train).duplicated(keep=False)
    is_copy = pd.Index(train.originals()).duplicated(keep=False)
    chance = (
        chance_of_repeats(train.X, hashed.features, np.flatnonzero(is_copy)) if is_copy.any() else 0
    )
    is_distinct = ~pd.Index(hashed.test).duplicated()
    for classes in _partitions(train, test):
        in_train, in_test = np.split(classes, [len(train)])
        n_train, n_repeated, n_copies = (
            np.bincount(in_train, each, classes.max() + 1) for each in (None, is_repeated, is_copy)
        )
        n_test, n_known, n_distinct = (
            np.bincount(in_test, each, len(n_train)).clip(1)
            for each in (None, is_known, is_distinct)
        )
        # Copies hide how often their rows repeat by nature, so they count only up to a limit.
        limit = n_train * (chance + natural_share(n_repeated, n_train, _MOST_ROWS_BY_NATURE))
        n_natural = n_repeated - n_copies + np.minimum(n_copies, limit)
        expected = (n_natural + 1) / (n_train + 2)  # Never 0 or 1, which a few rows cannot prove.
        deviation = np.sqrt(expected * (1 - expected) * (1 / n_distinct + 1 / (n_train + 2)))
        spare = _SPARE_SHARE + _SPARE_DEVIATIONS * deviation + _SPARE_ROWS / n_distinct
        if (n_known / n_test > expected + spare).any():
            return True
    return False


def _partitions(train: Dataset, test: Dataset) -> Iterator[Rows]:
    """The training and then the test rows as one whole, and by their classes."""
    yield np.zeros(len(train) + len(test), dtype=np.intp)
    if train.y is not None:
        y = np.concatenate([train.y, test.y])
        yield classes_or_ranges(y, has_classes=train.strata is not None)
