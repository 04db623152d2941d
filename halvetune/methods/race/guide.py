"""Chooses which of the drawn candidates to try next, by a Gaussian process on the scores so far."""

import warnings
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import optimize
from threadpoolctl import ThreadpoolController

from halvetune.methods.race.forecast import merits, standardized
from halvetune.methods.race.promotion import LayoutOf

Rungs = Sequence[Mapping[int, float]]

# The guide runs in the process that hands out jobs, so these five trade better picks against the
# time for which a worker waits.
_MOST_POINTS = 160  # Scores to fit on; the time of a fit grows with the cube of their number.
_MOST_CONSIDERED = 2**14  # Candidates that are ranked whenever the kernel is tuned.
_SHORTLIST = 600  # The best of those, which alone are ranked until the next tuning.
_GROWTH_BEFORE_RETUNING = 1.5  # Of the number of full-size scores.
_TUNING_STEPS = 12  # Few will do, since each tuning starts from the last one's kernel.
# Candidates rank by their predicted score plus this many standard deviations: an upper confidence
# bound. Higher explores more; lower stays nearer to the best so far.
_EXPLORATION = 1.5
# Low rungs favour what suits small data, so each rung below the full size adds this much noise to a
# score, in standard deviations of all scores.
_NOISE_PER_RUNG = 0.25
_QUANTILE = 0.25  # See `merits`.


class Guide:
    def __init__(self, n_candidates: int, layout_of: LayoutOf) -> None:
        self._considered = np.arange(min(n_candidates, _MOST_CONSIDERED))
        self._layout_of = layout_of
        self._kernel: Any = None
        self._shortlist = np.zeros(0, dtype=int)
        self._retune_at = 0.0

    def __call__(self, rungs: Rungs, taken: Set[int]) -> int | None:
        known = [{c: s for c, s in rung.items() if c < len(self._considered)} for rung in rungs]
        if not known[0]:
            return None
        seen, values, noises = _observations(known)
        if len(np.unique(values)) < 3:
            return None
        # One thread, because the workers are using the cores.
        with self._thread_pools.limit(limits=1), warnings.catch_warnings(action="ignore"):
            is_due = len(rungs[-1]) >= self._retune_at or taken >= set(self._shortlist.tolist())
            process = self._fitted(self._points[seen], values, noises, tune=is_due)
            if is_due:
                self._retune_at = _GROWTH_BEFORE_RETUNING * len(rungs[-1]) + 1
                self._shortlist = self._best(process, self._considered, taken)[:_SHORTLIST]
            best = self._best(process, self._shortlist, taken)
        return int(best[0]) if len(best) else None

    @cached_property
    def _points(self) -> Any:
        return self._layout_of(self._considered.tolist()).points

    @cached_property
    def _thread_pools(self) -> Any:
        return ThreadpoolController()

    def _fitted(self, points: Any, values: Any, noises: Any, *, tune: bool) -> Any:
        from sklearn.gaussian_process import GaussianProcessRegressor, kernels

        if self._kernel is None:
            shape = kernels.Matern(np.ones(points.shape[1]), (0.1, 20), nu=2.5)
            self._kernel = 1.0 * shape + kernels.WhiteKernel(0.01, (1e-4, 1))
        process = GaussianProcessRegressor(
            self._kernel, alpha=noises**2, optimizer=_brief_descent if tune else None
        )
        self._kernel = process.fit(points, values).kernel_
        return process

    def _best(self, process: Any, among: Any, taken: Set[int]) -> Any:
        among = among[~np.isin(among, list(taken))]
        if not len(among):
            return among
        mean, deviation = process.predict(self._points[among], return_std=True)
        return among[np.argsort(-mean - _EXPLORATION * deviation, kind="stable")]


def _observations(rungs: Rungs) -> tuple[Any, Any, Any]:
    """Each candidate's score on its highest rung, shifted to the full size, and its noise."""
    scores: dict[int, tuple[float, int]] = {c: (score, 0) for c, score in rungs[-1].items()}
    shift = 0.0
    for depth, (above, below) in enumerate(pairwise(reversed(rungs)), start=1):
        shift += float(np.median([above[c] - below[c] for c in above if c in below] or [0]))
        scores = {c: (score + shift, depth) for c, score in below.items()} | scores
    seen = np.array(list(scores), dtype=int)
    values, depths = np.array(list(scores.values())).reshape(-1, 2).T
    if len(seen) > _MOST_POINTS:  # The best, and an even sample of the rest.
        order, half = np.lexsort((-values, depths)), _MOST_POINTS // 2
        kept = np.r_[order[:half], order[np.linspace(half, len(order) - 1, half, dtype=int)]]
        seen, values, depths = seen[kept], values[kept], depths[kept]
    return seen, standardized(merits(values, _QUANTILE)), _NOISE_PER_RUNG * depths


def _brief_descent(objective: Any, start: Any, bounds: Any) -> tuple[Any, float]:
    options = {"maxiter": _TUNING_STEPS}
    found = optimize.minimize(objective, start, jac=True, bounds=bounds, options=options)
    return found.x, found.fun
