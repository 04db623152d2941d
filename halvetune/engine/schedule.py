"""Schedules as values, in exact arithmetic: in floats, floor(log(243, 3)) is 4."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, takewhile
from typing import Literal

Rounding = Literal["up", "down"]


@dataclass(frozen=True)
class Rung:
    n_candidates: int
    n_resources: int
    n_folds: int


@dataclass(frozen=True)
class Schedule:
    method: str
    rungs: tuple[Rung, ...]
    factor: Fraction
    bootstrap_count: int = 0
    shuffled_folds: bool = False  # The folds are random samples of the rows.
    adaptive: bool = False  # The counts are what is expected, not what is promised.
    asynchronous: bool = False  # A candidate goes on without waiting for its rung to fill.
    anytime: bool = False  # A time budget may end the search at any moment.
    open_ended: bool = False  # Candidates are drawn until it does.

    @property
    def n_folds(self) -> int:
        return self.rungs[-1].n_folds

    @property
    def fills_as_it_goes(self) -> bool:
        """Whether candidates are finished one after another, on all rungs at once."""
        return self.asynchronous or self.anytime

    @property
    def new_fits(self) -> list[int]:
        """Fits per rung. A rung that repeats a resource reuses the folds scored below it."""
        scored: dict[int, int] = {}
        fits = []
        for rung in self.rungs:
            fits.append(rung.n_candidates * (rung.n_folds - scored.get(rung.n_resources, 0)))
            scored[rung.n_resources] = rung.n_folds
        return fits


def n_powers(limit: int | Fraction, factor: Fraction) -> int:
    """How many of 1, factor, factor**2, ... are at most `limit`.

    >>> n_powers(243, Fraction(3))
    6
    """
    return next(power for power in count() if factor**power > limit)


def halving_counts(n_candidates: int, factor: Fraction, rounding: Rounding) -> list[int]:
    """Candidates per rung, given resources enough.

    >>> halving_counts(70, Fraction(2), "up"), halving_counts(70, Fraction(2), "down")
    ([70, 35, 18, 9, 5, 3, 2], [70, 35, 17, 8, 4, 2])
    """
    counts = [n_candidates]
    if rounding == "up":
        for _ in range(n_powers(n_candidates, factor) - 1):
            counts.append(math.ceil(counts[-1] / factor))
    else:
        while counts[-1] > factor:
            counts.append(counts[-1] // factor)
    return counts


def halving_rungs(
    counts: list[int],
    *,
    smallest: int,
    largest: int,
    factor: Fraction,
    n_folds: int,
    exhaust: bool = False,
    aggressive: bool = False,
) -> tuple[Rung, ...]:
    """The schedule of scikit-learn's `Halving*SearchCV`."""
    if exhaust:
        smallest = max(smallest, largest // factor ** (len(counts) - 1))
    n_possible = n_powers(largest // smallest, factor)
    n_repeats = max(0, len(counts) - n_possible) if aggressive else 0
    return tuple(
        Rung(n_candidates, int(smallest * factor ** max(0, rung - n_repeats)), n_folds)
        for rung, n_candidates in enumerate(counts[: n_possible + n_repeats])
    )


def asha_rungs(
    n_candidates: int, *, smallest: int, largest: int, factor: Fraction, n_folds: int, skipped: int
) -> tuple[Rung, ...]:
    """The steps at which Optuna's pruner decides, and then `largest`."""
    steps = (math.ceil(smallest * factor**power) for power in count(skipped))
    resources = [*dict.fromkeys(takewhile(lambda step: step < largest, steps)), largest]
    rungs = []
    for resource in resources:
        rungs.append(Rung(n_candidates, resource, n_folds))
        # The n-th arrival goes on if it is among the best n // factor so far, or is the best.
        chances = (max(1, n // float(factor)) / n for n in range(1, n_candidates + 1))
        n_candidates = round(sum(chances))
    return tuple(rungs)
