"""The rungs of `asha`."""

import math
from fractions import Fraction
from itertools import count, takewhile

from halvetune.engine.schedule import Rung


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
