"""Cutting folds and held-out rows, and checking that nothing leaks across a cut."""

import math
import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import model_selection

from halvetune.data.dataset import Dataset, Rows
from halvetune.data.stable_draws import drawn_groups, drawn_rows
from halvetune.data.subsets import subset
from halvetune.errors import mistake

DEFAULT_N_FOLDS = 5
_ALWAYS_SHUFFLED = (
    model_selection.ShuffleSplit,
    model_selection.StratifiedShuffleSplit,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
)
# scikit-learn's splitters raise plain ValueErrors, which name the argument at fault.
_FIXES_BY_ARGUMENT = {
    "'groups'": "; name the column in data.groups",
    "n_splits": "; use fewer folds",
}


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


def is_shuffled(splitter: Any) -> bool:
    """Only scikit-learn's own splitters are taken at their word."""
    is_own = type(splitter).__module__.startswith("sklearn.")
    return is_own and (
        type(splitter) in _ALWAYS_SHUFFLED or bool(getattr(splitter, "shuffle", False))
    )


def cut_folds(data: Dataset, splitter: Any) -> tuple[Fold, ...]:
    folds = _split(data, splitter)
    if is_forward(splitter):
        seams = _seams(data)
        folds = [_along_seams(fold, seams) for fold in folds]
    elif data.time is not None:  # Early stopping takes the last training rows for the latest.
        folds = [Fold(*map(np.sort, fold)) for fold in folds]
    if not folds or not all(len(rows) for fold in folds for rows in fold):
        cause = "rows" if data.time is None else "distinct times"
        cause += "" if data.groups is None else " or separate groups"
        raise mistake("cv", f"a fold is empty: there are too few {cause}; use fewer folds")
    for fold in folds:
        _check_fold(data, fold)
    return tuple(folds)


def cut_folds_around_copies(data: Dataset, splitter: Any) -> tuple[Fold, ...]:
    """Split the distinct rows, and let each one's copies follow it."""
    if data.copies is None:
        return cut_folds(data, splitter)
    distinct, originals = data.distinct_rows(), data.originals()

    def with_their_copies(rows: Rows) -> Rows:
        return _every_row(data)[np.isin(originals, distinct[rows])]

    folds = cut_folds(replace(data.keys(), y=data.strata).take(distinct), splitter)
    return tuple(Fold(*map(with_their_copies, fold)) for fold in folds)


def parts_copies(data: Dataset, folds: tuple[Fold, ...]) -> bool:
    originals = data.originals()
    return any(np.isin(originals[fold.validation], originals[fold.train]).any() for fold in folds)


def hold_out(data: Dataset, fraction: float, *, forward: bool, seed: int) -> Fold:
    """Set aside the last rows if `forward`, else whole groups, else a stratified sample."""
    rows = np.arange(len(data))
    n_kept = _n_kept(data, fraction)
    held: Rows
    if forward:
        held = rows[_seam_before(n_kept, _seams(data)) :]
    elif data.groups is not None:
        held = drawn_groups(data, fraction, seed)
    else:
        held = drawn_rows(data, n_kept, seed)
    return Fold(np.delete(rows, held), held)


def stopping_split(data: Dataset, fraction: float, *, forward: bool, seed: int) -> Fold:
    """As `hold_out`, but plain rows get a quicker draw, which no later run has to repeat."""
    if forward or data.groups is not None or data.copies is not None:
        return hold_out(data, fraction, forward=forward, seed=seed)
    rows = np.arange(len(data))
    kept = subset(rows, _n_kept(data, fraction), data.strata, seed)
    return Fold(kept, np.delete(rows, kept))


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


def _n_kept(data: Dataset, fraction: float) -> int:
    return len(data) - math.ceil(fraction * len(data))


def _every_row(data: Dataset) -> Rows:
    return np.arange(len(data), dtype=np.min_scalar_type(-len(data)))


def _split(data: Dataset, splitter: Any) -> list[Fold]:
    every_row = _every_row(data)
    try:
        # Its warnings are about groups and small classes, which have checks of their own.
        with warnings.catch_warnings(action="ignore"):
            splits = splitter.split(data.X, data.target, data.groups)
            return [Fold(every_row[train], every_row[validation]) for train, validation in splits]
    except Exception as error:  # A splitter can be the user's own.
        hint = next((fix for word, fix in _FIXES_BY_ARGUMENT.items() if word in str(error)), "")
        raise mistake("cv", f"{type(splitter).__name__} cannot split: {error}{hint}") from error


def _seams(data: Dataset) -> Rows:
    """The places where ordered rows can be cut without parting a time or a group."""
    is_seam = np.ones(len(data) + 1, dtype=bool)
    if data.time is not None:
        is_seam[1:-1] = data.time[1:] != data.time[:-1]
    if data.groups is not None:
        rows = np.arange(len(data))
        last_of_group = pd.Series(rows).groupby(data.groups).transform("max").to_numpy()
        parts_no_group = (np.maximum.accumulate(last_of_group) == rows)[:-1]
        # Groups that all run side by side have no seam, which the check for leaks reports.
        if (is_seam[1:-1] & parts_no_group).any():
            is_seam[1:-1] &= parts_no_group
    return np.flatnonzero(is_seam)


def _seam_before(place: int, seams: Rows) -> int:
    return int(seams[np.searchsorted(seams, max(place, 0), side="right") - 1])


def _along_seams(fold: Fold, seams: Rows) -> Fold:
    """Move the ends of both runs of rows back to a seam, and keep the gap between them."""
    train, validation = fold
    start = _seam_before(int(validation[0]), seams)
    gap = int(validation[0]) - int(train[-1]) - 1
    runs = ((int(train[0]), start - gap), (start, int(validation[-1]) + 1))
    return Fold(
        *(np.arange(*(_seam_before(end, seams) for end in run), dtype=train.dtype) for run in runs)
    )
