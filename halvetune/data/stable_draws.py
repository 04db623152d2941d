"""Draws rows to set aside so that, when the table grows, nearly all stay on their side.

No draw looks at the features, so two runs with different columns get the same rows.
"""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.row_hashes import mixed, text_hashes
from halvetune.data.subsets import first_in_order

_GROUP_DRAWS = 50  # Tries at getting every class on both sides; all are used only if none does.


def drawn_rows(data: Dataset, n_kept: int, seed: int) -> Rows:
    """All but `n_kept` rows, stratified. Copies stay together, on the side that most are on."""
    # Each row keeps its random key when rows are appended, which a permutation would not give.
    places = np.arange(len(data)) if data.places is None else data.places
    keys = np.random.default_rng(seed).random(places.max() + 1)[places]
    originals = data.originals()
    order = np.argsort(keys[originals])
    # Choosing the rows to keep leaves every class with some to train on.
    kept = first_in_order(order, n_kept, data.strata)
    n_kept_copies = np.bincount(originals[kept], minlength=len(data))
    is_kept = 2 * n_kept_copies >= np.bincount(originals, minlength=len(data))
    if data.copies is not None:  # A class may have only one row that differs.
        is_kept[originals[first_in_order(order, 0, data.strata)]] = True
    return np.flatnonzero(~is_kept[originals])


def drawn_groups(data: Dataset, fraction: float, seed: int) -> Rows:
    """Of several draws, the first with the most classes: among the kept rows, then the held."""
    groups, names = pd.factorize(np.asarray(data.groups))
    n_held = min(math.ceil(fraction * len(names)), len(names) - 1)
    strata = np.zeros_like(groups) if data.strata is None else data.strata
    has_class = np.zeros((len(names), int(strata.max()) + 1), dtype=bool)
    has_class[groups, strata] = True
    has_class = has_class[:, has_class.any(axis=0)]
    most = [has_class.shape[1], np.sum(has_class.sum(axis=0) > 1)]

    def n_classes(is_held: NDArray[np.bool_]) -> list[int]:
        return [has_class[side].any(axis=0).sum() for side in (~is_held, is_held)]

    # A new group such as 1.5 turns the group 1 into 1.0, which must keep its hash.
    spelt = np.array([str(name).removesuffix(".0") for name in names], dtype=object)
    hashes, draws = text_hashes(spelt), []
    for salt in np.random.default_rng(seed).integers(2**64, size=_GROUP_DRAWS, dtype=np.uint64):
        draws.append(_first_groups(np.argsort(mixed(hashes + salt)), n_held, has_class))
        if n_classes(draws[-1]) == most:
            break
    return np.flatnonzero(max(draws, key=n_classes)[groups])


def _first_groups(order: Rows, n_held: int, has_class: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Hold out the first `n_held` groups of `order`.

    Each class's first group moves to the front and its last to the back, so that the class is on
    both sides if it can be.
    """
    ordered, turn = has_class[order], np.ones(len(order))
    turn[ordered.argmax(axis=0)] = 0
    turn[::-1][ordered[::-1].argmax(axis=0)] = 2
    is_held = np.zeros(len(order), dtype=bool)
    is_held[order[np.argsort(turn, kind="stable")[:n_held]]] = True
    return is_held
