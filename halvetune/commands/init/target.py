"""What the target asks for: a task and a scorer."""

from typing import Any

import pandas as pd

from halvetune.commands.init.columns import words_in
from halvetune.commands.init.draft import Draft, inline
from halvetune.commands.init.model import Model
from halvetune.errors import HalvetuneError

TASKS = ("classification", "regression")
# Whole numbers are classes if they take at most so many values, each in at least so many rows.
# Looser limits would take counts for classes; tighter ones, numbered classes for amounts.
_MOST_NUMBERED_CLASSES, _FEWEST_ROWS_IN_A_CLASS = 30, 10
_CLASS_WORDS = {"class", "label", "category", "type", "digit", "species"}
_RARE = 0.1  # For a rarer class, ROC AUC can be high while most rows that are flagged are wrong.


def task_of(y: pd.Series, name: str) -> str:
    counts = y.value_counts()
    is_mostly_single = 2 * len(counts) > len(y)
    if y.dtype.kind not in "iuf":
        if is_mostly_single:
            raise HalvetuneError(
                f"--target: {name!r} has {len(counts):,} different values in {len(y):,} rows, "
                f"such as {str(y.iloc[0])[:40]!r}; name a column of classes or of numbers"
            )
        return "classification"
    is_few = len(counts) <= _MOST_NUMBERED_CLASSES and counts.min() >= _FEWEST_ROWS_IN_A_CLASS
    is_named = not is_mostly_single and not _CLASS_WORDS.isdisjoint(words_in(name)[-1:])
    are_classes = (y % 1 == 0).all() and (len(counts) <= 2 or is_few or is_named)
    return "classification" if are_classes else "regression"


def choose_scoring(draft: Draft, y: pd.Series, task: str, model: Model, positive: Any) -> None:
    shares = y.value_counts(normalize=True)
    if task == "regression":
        why = "The error in the target's units, negated so that higher is better."
        draft.put("scoring", "neg_root_mean_squared_error", why)
    elif len(shares) > 2:
        draft.put("scoring", model.multiclass_scoring, "Higher is better.")
    elif shares.min() >= _RARE:
        draft.put(
            "scoring", "roc_auc", "How well the classes are ranked: 0.5 is chance, 1 is best."
        )
    else:
        draft.put("scoring", "average_precision", "How well the positive rows are found.")
        if positive is None:
            common, rare = shares.index.tolist()
            why = f"The rarer label, in {shares.min():.1%} of rows; the other is {inline(common)}."
            draft.put("data.positive", rare, why)
