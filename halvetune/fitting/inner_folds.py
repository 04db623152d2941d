"""The folds that a calibrator, a stack or their kin cut for themselves."""

from dataclasses import replace
from typing import Any

from sklearn.model_selection import check_cv

from halvetune.data.dataset import Dataset
from halvetune.data.folds import (
    DEFAULT_N_FOLDS,
    Fold,
    cut_folds,
    cut_folds_around_copies,
    default_splitter,
    stopping_split,
)
from halvetune.models.adapter import Adapter


def inner_folds(adapter: Adapter, train: Dataset, seed: int) -> Any:
    """A splitter that respects the rows' groups, time or copies; None if its own `cv` will do."""
    if not (train.has_links and adapter.has_inner_folds):
        return None
    cv, is_forward = adapter.get("cv", DEFAULT_N_FOLDS), train.time is not None
    keys = replace(train.keys(), y=train.strata)
    folds: tuple[Fold, ...] = ()
    if is_forward and not adapter.scores_inner_folds:
        return None
    if isinstance(cv, float):
        folds = (stopping_split(keys, cv, forward=is_forward, seed=seed),)
    elif isinstance(cv, int):
        folds = cut_folds_around_copies(keys, _splitter(adapter, keys, cv, seed))
    elif hasattr(cv, "split") and train.copies is None:
        folds = cut_folds(train, cv)
    # Plain tuples, since a saved model may keep them.
    return check_cv([(rows, scored) for rows, scored in folds]) if folds else None


def _splitter(adapter: Adapter, keys: Dataset, n_folds: int, seed: int) -> Any:
    if adapter.scores_inner_folds:
        return default_splitter(keys, n_folds, seed)
    shuffling = default_splitter(keys, None, seed)  # As an encoder's own folds do.
    shuffling.n_splits = n_folds
    return shuffling
