"""What a fit is told of its search, wherever the model stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from halvetune.data.dataset import Dataset
from halvetune.data.folds import stopping_split


@dataclass(frozen=True)
class Stopping:
    fraction: float
    rounds: int
    forward: bool


@dataclass(frozen=True)
class Conditions:
    seed: int = 0
    # The places of the columns that hold the codes of categories.
    categories: tuple[int, ...] = ()
    stopping: Stopping | None = None
    rows_to_stop_on: Dataset | None = None  # If they were set aside before a pipeline's steps.
    fixed_rounds: int | None = None  # For a refit: where the winner's folds stopped.
    rounds_used: list[int] = field(default_factory=list)  # Each booster that stops adds its own.


def set_aside(
    train: Dataset, fraction: float, *, forward: bool, seed: int
) -> tuple[Dataset, Dataset | None]:
    """The rows to train on and those to stop on. A tiny subset has none to spare."""
    kept, held = stopping_split(train, fraction, forward=forward, seed=seed)
    return (train.take(kept), train.take(held)) if len(kept) and len(held) else (train, None)


def addressed_to(prefix: str, params: Mapping[str, Any]) -> dict[str, Any]:
    return {name.removeprefix(prefix): v for name, v in params.items() if name.startswith(prefix)}
