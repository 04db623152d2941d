"""What a fit is told of its search, wherever the model stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Self

import numpy as np

from halvetune.data.dataset import Dataset
from halvetune.data.folds import stopping_split
from halvetune.models.cache import Cache


@dataclass(frozen=True)
class Stopping:
    fraction: float
    rounds: int
    forward: bool


class Labels(Enum):
    """What a wrapper makes of the labels before a part sees them. Each keeps less than the last."""

    SAME = auto()
    NUMBERED = auto()  # 0, 1, 2, ... in sorted order.
    BINARY = auto()  # As NUMBERED for two classes; for more, 0 and 1 mean others in each fit.
    ARBITRARY = auto()


@dataclass(frozen=True)
class LabelView:
    """The user's labels, and what they have become at some place inside the estimator."""

    labels: Any  # Sorted.
    positive: Any
    seen: dict[Any, Any]
    is_numbered: bool = False  # By a wrapper of the user's.
    is_coded: bool = False  # By us.

    @classmethod
    def of(cls, labels: Any, positive: Any) -> Self | None:
        return None if labels is None else cls(labels, positive, {n: n for n in labels.tolist()})

    @property
    def seen_positive(self) -> Any:
        return self.seen.get(self.positive)

    def renamed(self, old: Any, new: Any) -> Self:
        names = dict(zip(old.tolist(), new.tolist(), strict=True))
        seen = {label: names[each] for label, each in self.seen.items() if each in names}
        return replace(self, seen=seen, is_coded=True)

    def behind(self, wrapper: Labels, y: Any) -> Self | None:
        """For a part of a wrapper that is fitted on `y`; None if its labels are not the user's."""
        if wrapper is Labels.SAME:
            return self
        if wrapper is Labels.ARBITRARY or (wrapper is Labels.BINARY and len(self.labels) > 2):
            return None
        present = np.unique(y)
        numbered = self.renamed(present, np.arange(len(present)))
        return replace(numbered, is_numbered=True, is_coded=self.is_coded)


@dataclass(frozen=True)
class Conditions:
    seed: int = 0
    labels: LabelView | None = None  # None unless the target is one column of classes.
    # The places of the columns that hold the codes of categories.
    categories: tuple[int, ...] = ()
    stopping: Stopping | None = None
    rows_to_stop_on: Dataset | None = None  # If they were set aside before a pipeline's steps.
    fixed_rounds: int | None = None  # For a refit: where the winner's folds stopped.
    shared: Cache | None = None  # For work on the rows that is the same for other candidates.
    only_ranks: bool = False  # It is thinned and only asked to predict, so a likeness will do.
    is_routed: bool = False  # The arguments of `fit` go by scikit-learn's metadata routing.
    rounds_used: list[int] = field(default_factory=list)  # Each booster that stops adds its own.


def set_aside(
    train: Dataset, fraction: float, *, forward: bool, seed: int
) -> tuple[Dataset, Dataset | None]:
    """The rows to train on and those to stop on. A tiny subset has none to spare."""
    kept, held = stopping_split(train, fraction, forward=forward, seed=seed)
    return (train.take(kept), train.take(held)) if len(kept) and len(held) else (train, None)


def addressed_to(prefix: str, params: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): v for name, v in params.items() if name.startswith(prefix)}
