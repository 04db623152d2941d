"""Row subsets that are nested, hold every class and keep the file's order."""

from typing import Any

import numpy as np

from halvetune.data.dataset import Rows

_FIRST_OF_EACH_CLASS = 2


def subset(rows: Rows, n_rows: int, strata: Rows | None, seed: int) -> Rows:
    """About `n_rows` of `rows`. With one seed, a smaller subset lies within a larger one."""
    if n_rows >= len(rows):
        return rows
    order = np.random.default_rng(seed).permutation(len(rows))
    return rows[np.sort(first_in_order(order, n_rows, None if strata is None else strata[rows]))]


def subset_of_groups(rows: Rows, n_rows: int, groups: Any, seed: int) -> Rows:
    """As `subset`, but of whole groups."""
    if n_rows >= len(rows):
        return rows
    _, numbers, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
    order = np.random.default_rng(seed).permutation(len(sizes))
    n_groups = np.searchsorted(np.cumsum(sizes[order]), n_rows) + 1
    return rows[np.isin(numbers, order[: max(n_groups, _FIRST_OF_EACH_CLASS)])]


def first_in_order(order: Rows, n_rows: int, strata: Rows | None) -> Rows:
    """About `n_rows` from the front of `order`, with each class's share and a few of each."""
    if strata is None:
        return order[: max(n_rows, _FIRST_OF_EACH_CLASS)]
    classes = strata[order]
    place = _place_within_class(classes)
    is_first = place < _FIRST_OF_EACH_CLASS
    # Taking rows by how far through their class they are keeps the classes' shares.
    progress = np.where(is_first, 0, (place + 0.5) / np.bincount(classes)[classes])
    return order[np.argsort(progress, kind="stable")[: max(n_rows, int(is_first.sum()))]]


def _place_within_class(classes: Rows) -> Rows:
    by_class = np.argsort(classes, kind="stable")
    counts = np.bincount(classes)
    place = np.empty(len(classes), dtype=np.intp)
    place[by_class] = np.arange(len(classes)) - np.repeat(np.cumsum(counts) - counts, counts)
    return place
