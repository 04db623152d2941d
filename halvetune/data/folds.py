"""Cutting folds and held-out rows, and checking that nothing leaks across a cut."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn import model_selection

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.subsets import subset
from halvetune.errors import mistake

DEFAULT_N_FOLDS = 5


class Fold(NamedTuple):
    train: Rows
    validation: Rows


def default_splitter(data: Dataset, n_folds: int | None, seed: int) -> Any:
    """For `cv` absent, shuffled folds; for a number, scikit-learn's unshuffled ones."""
    if data.time is not None:
        return model_selection.TimeSeriesSplit(n_folds or DEFAULT_N_FOLDS)
    stratified = "Stratified" if data.strata is not None else ""
    grouped = "Group" if data.groups is not None else ""
    splitter = getattr(model_selection, f"{stratified}{grouped}KFold")
    if n_folds:
        return splitter(n_folds)
    return splitter(DEFAULT_N_FOLDS, shuffle=True, random_state=seed)


def is_forward(splitter: Any) -> bool:
    return isinstance(splitter, model_selection.TimeSeriesSplit)


def cut_folds(data: Dataset, splitter: Any) -> tuple[Fold, ...]:
    try:
        # Its warnings are about groups and small classes, which have checks of their own.
        with warnings.catch_warnings(action="ignore"):
            splits = list(splitter.split(data.X, data.y, data.groups))
    except Exception as error:  # A splitter can be the user's own.
        hint = "; name the column in data.groups" if "'groups'" in str(error) else ""
        raise mistake("cv", f"{type(splitter).__name__} cannot split: {error}{hint}") from error
    every_row = np.arange(len(data), dtype=np.min_scalar_type(-len(data)))
    folds = [Fold(every_row[train], every_row[validation]) for train, validation in splits]
    if data.time is not None and is_forward(splitter):
        folds = [Fold(*(_whole_times(data.time, rows) for rows in fold)) for fold in folds]
    if not folds or not all(len(rows) for fold in folds for rows in fold):
        cause = "distinct times" if data.time is not None else "rows"
        raise mistake("cv", f"a fold is empty: there are too few {cause}; use fewer folds")
    for fold in folds:
        _check_fold(data, fold)
    return tuple(folds)


def hold_out(data: Dataset, fraction: float, *, forward: bool, seed: int) -> Fold:
    """Set aside the last rows if `forward`, else whole groups, else a stratified sample."""
    rows = np.arange(len(data))
    n_held = math.ceil(fraction * len(data))
    if forward:
        held = _whole_times(data.time, rows[-n_held:]) if data.time is not None else rows[-n_held:]
    elif data.groups is not None:
        splitter = model_selection.GroupShuffleSplit(1, test_size=fraction, random_state=seed)
        held = next(splitter.split(rows, groups=data.groups))[1]
    else:
        # Choosing the rows to keep leaves every class with some to train on.
        held = np.delete(rows, subset(rows, len(data) - n_held, data.strata, seed))
    return Fold(np.delete(rows, held), held)


def leak(before: Dataset, after: Dataset) -> str | None:
    """What training on `before` would give away about `after`."""
    if before.groups is not None and after.groups is not None:
        shared = np.intersect1d(before.groups, after.groups)
        if len(shared):
            return f"{len(shared)} of the groups, such as {shared.tolist()[0]!r}, are on both sides"
    if before.time is not None and after.time is not None and before.time.max() >= after.time.min():
        return "some training rows are no earlier than the rows that they are scored on"
    return None


def _check_fold(data: Dataset, fold: Fold) -> None:
    if data.groups is None and data.time is None:
        return
    keys = data.keys()
    if problem := leak(keys.take(fold.train), keys.take(fold.validation)):
        if data.time is None:
            fix = "remove cv, or use sklearn.model_selection.GroupKFold"
        elif data.groups is None:
            fix = "remove cv, or use sklearn.model_selection.TimeSeriesSplit"
        else:
            fix = "keep one of data.groups and data.time, or give a splitter that respects both"
        raise mistake("cv", f"the folds leak: {problem}; {fix}")


def _whole_times(time: Any, rows: Rows) -> Rows:
    """Move both ends of a run of rows back to where their time begins."""
    ends = (int(rows[0]), int(rows[-1]) + 1)
    start, stop = (np.searchsorted(time, time[end]) if end < len(time) else end for end in ends)
    return np.arange(start, stop, dtype=rows.dtype)
