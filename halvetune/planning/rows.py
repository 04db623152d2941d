"""Which rows are set aside for the test, and how the rest are cut into folds."""

from dataclasses import replace
from typing import Any

import numpy as np

from halvetune.data.dataset import Dataset
from halvetune.data.folds import (
    Fold,
    cut_folds,
    cut_folds_around_copies,
    default_splitter,
    hold_out,
    is_forward,
    leak,
    parts_copies,
)
from halvetune.data.targets import require_rows_of_each_class
from halvetune.data.test_file_checks import require_alike
from halvetune.errors import mistake


def in_time_order(data: Dataset) -> Dataset:
    return data if data.time is None else data.take(np.argsort(data.time, kind="stable"))


def set_test_aside(
    data: Dataset, test: Dataset | float | None, *, forward: bool, seed: int
) -> tuple[Dataset, Dataset | None]:
    if test is None:
        return data, None
    if isinstance(test, Dataset):
        require_alike(data, test)
        held = test if data.strata is None else replace(test, y=test.y.ravel())
    else:
        rows = hold_out(data, test, forward=forward, seed=seed)
        if not all(map(len, rows)):
            cause = f"{test} of {len(data):,} rows leaves one side empty"
            raise mistake("data.test", f"{cause}, keeping times and groups whole; change it")
        data, held = data.take(rows.train), data.take(rows.validation)
    if problem := leak(data, held):
        fix = "choose other test rows, or keep one of data.groups and data.time"
        raise mistake("data.test", f"the test rows leak: {problem}; {fix}")
    return data, held


def splitter_and_folds(data: Dataset, cv: Any, seed: int) -> tuple[Any, tuple[Fold, ...]]:
    if not isinstance(cv, int | None):
        return cv, cut_folds(data, cv)
    splitter = default_splitter(data, cv, seed)
    if data.strata is not None and not is_forward(splitter):
        require_rows_of_each_class(data, splitter.n_splits)
    return splitter, cut_folds_around_copies(data, splitter)


def notes_on_copies(data: Dataset, folds: tuple[Fold, ...]) -> list[str]:
    if data.copies is None:
        return []
    n_copies = len(data) - len(data.distinct_rows())
    found = f"{n_copies:,} of {len(data):,} rows are copies of others, as after oversampling"
    if parts_copies(data, folds):
        return [f"{found}; cv parts them, which rewards memorizing: remove it, or give a number"]
    return [f"{found}; each stays on the same side of every split as its original"]
