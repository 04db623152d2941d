"""Tells rows that were copied, as by oversampling, from rows that repeat by nature."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from halvetune.data.chance_repeats import chance_of_repeats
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

# Real tables repeat rows beyond chance, as when a message is sent twice. In those measured, that
# is up to 17% of a class's distinct rows, but only 2% where the other classes repeat none.
_MOST_BY_NATURE = 0.2
_LEAST_BY_NATURE = 0.03
_TIMES_OTHER_CLASSES = 3  # Spam is repeated about so much more often than other messages.
_SIGNIFICANCE = 0.001  # Strict, since each class is tested and a false alarm changes the folds.
_CHANCE_PER_CONFLICT = 2  # Of the rows that meet by chance, half or more agree on their class.
_FEWEST_DISTINCT = 30  # So few distinct rows are expected to repeat, whatever their columns.
_FEWEST_COPIES = 10  # Fewer are more likely slips in data entry than oversampling.
# A row that is a tenth of its class, and ten times as common as the rest, is a default value.
_DOMINANT = 10


class _Distinct(NamedTuple):
    """The different rows of a table, by features and target."""

    counts: Rows
    classes: Rows


def with_copies(data: Dataset) -> Dataset:
    """Where a table is oversampled, the result also says which rows are copies of each other."""
    if data.groups is not None or data.time is not None:
        return data
    table = without_identifiers(as_table(data.X))
    if (features := row_hashes(column_hashes(table))) is None:
        return data
    _, first, numbers, counts = np.unique(
        features + target_hashes(data.y), return_index=True, return_inverse=True, return_counts=True
    )
    has_classes = data.strata is not None
    y = data.strata if has_classes else data.y
    classes = (
        classes_or_ranges(y[first], has_classes=has_classes)
        if y is not None
        else np.zeros_like(first)
    )
    distinct = _Distinct(counts, classes)
    if len(first) < _FEWEST_DISTINCT or not _is_oversampled(distinct, chance=0):
        return data
    chance = max(
        chance_of_repeats(data.X, features, first[counts > 1]),
        _CHANCE_PER_CONFLICT
        * _share_in_conflict(features[first], distinct, has_classes=has_classes),
    )
    if not _is_oversampled(distinct, chance):
        return data
    is_copy = _is_copied(distinct, chance)[numbers]
    return replace(data, copies=np.where(is_copy, first[numbers], np.arange(len(data))))


def natural_share(n_repeated: NDArray[Any], n_all: NDArray[Any], most: float) -> NDArray[Any]:
    """The share of each class that may repeat by nature, to judge by the other classes."""
    # The added ones keep the share from being 0 where the other classes have few rows, or none.
    elsewhere = (n_repeated.sum() - n_repeated + 1) / (n_all.sum() - n_all + 1)
    return np.asarray(np.minimum(_LEAST_BY_NATURE + _TIMES_OTHER_CLASSES * elsewhere, most))


def _is_oversampled(distinct: _Distinct, chance: float) -> bool:
    """Whether some class, or the whole table, repeats more rows than chance and nature do."""
    counts = distinct.counts
    for classes in (distinct.classes, np.zeros_like(counts)):
        n_distinct, n_repeated, n_pairs, n_rows = (
            np.bincount(classes, weights) for weights in (None, counts > 1, counts == 2, counts)
        )
        natural = natural_share(n_repeated, n_distinct, _MOST_BY_NATURE)
        # Natural repeats are mostly pairs, so allow for few where under a third of them are.
        natural[3 * n_pairs < n_repeated] = _LEAST_BY_NATURE
        odds = stats.binom.sf(n_repeated - 1, n_distinct, np.minimum(natural + chance, 1))
        if ((odds < _SIGNIFICANCE) & (n_rows - n_distinct >= _FEWEST_COPIES)).any():
            return True
    return False


def _is_copied(distinct: _Distinct, chance: float) -> NDArray[np.bool_]:
    """An oversampled table can still have classes, and single rows, that repeat by nature."""
    counts, classes = distinct
    n_distinct, n_repeated, n_rows = (
        np.bincount(classes, weights)[classes] for weights in (None, counts > 1, counts)
    )
    is_dominant = counts > np.maximum(n_rows / _DOMINANT, _DOMINANT * n_rows / n_distinct)
    return np.asarray((n_repeated > chance * n_distinct) & ~is_dominant)


def _share_in_conflict(features: Hashes, distinct: _Distinct, *, has_classes: bool) -> float:
    """Copies agree on their target, while rows that meet by chance often do not."""
    in_conflict: Any = pd.Index(features).duplicated(keep=False)
    if has_classes:  # Most rows of a large class have no rarer row to meet.
        in_conflict = in_conflict[distinct.classes != np.bincount(distinct.classes).argmax()]
    return float(in_conflict.mean())
