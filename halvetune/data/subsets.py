"""Row subsets that are nested, hold every class and keep the file's order."""

import numpy as np

from halvetune.data.dataset import Rows

_FIRST_OF_EACH_CLASS = 2


def subset(rows: Rows, n_rows: int, strata: Rows | None, seed: int) -> Rows:
    """About `n_rows` of `rows`. With one seed, a smaller subset lies within a larger one."""
    if n_rows >= len(rows):
        return rows
    order = np.random.default_rng(seed).permutation(len(rows))
    if strata is None:
        return rows[np.sort(order[: max(n_rows, _FIRST_OF_EACH_CLASS)])]
    classes = strata[rows[order]]
    place = _place_within_class(classes)
    is_first = place < _FIRST_OF_EACH_CLASS
    # Taking rows by how far through their class they are keeps the classes' shares.
    progress = np.where(is_first, 0, (place + 0.5) / np.bincount(classes)[classes])
    chosen = np.argsort(progress, kind="stable")[: max(n_rows, int(is_first.sum()))]
    return rows[np.sort(order[chosen])]


def _place_within_class(classes: Rows) -> Rows:
    by_class = np.argsort(classes, kind="stable")
    counts = np.bincount(classes)
    place = np.empty(len(classes), dtype=np.intp)
    place[by_class] = np.arange(len(classes)) - np.repeat(np.cumsum(counts) - counts, counts)
    return place
