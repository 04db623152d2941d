"""The rungs of `halving`, in exact arithmetic: in floats, floor(log(243, 3)) is 4."""

import math
from fractions import Fraction
from itertools import count
from typing import Literal

from halvetune.engine.schedule import Rung

Rounding = Literal["up", "down"]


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
