"""What candidates would score on a rung, by the rung below and by those like them that went up.

Scores of different rungs do not compare, so each rung has *merits*, on a scale of its own.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Values = NDArray[np.float64]

# docs/benchmarks.md has the replay's figures for other values of these four.
_TRUST = 0.25  # How much of a lead on the rung below is expected to last.
_REACH = 0.4  # A surprise carries this far: a share of the mean squared distance between two.
_NOISE = 0.4  # The variance of a score that no neighbour shares, over that which they do.
_SHARED = 0.5  # The variance that they do share, in that of the rung's merits.
# A diverged candidate is only a little worse than a poor one: 20 units short of the best.
_WORST_SHORTFALL = 20
# These bound the time of a forecast, to about a millisecond.
_MOST_OBSERVED, _MOST_FORECAST = 100, 500


class Forecast(NamedTuple):
    mean: Values
    deviation: Values


def merits(scores: Values, quantile: float) -> Values:
    """Spreads out the best scores and squeezes the rest, beyond that quantile of the shortfalls."""
    is_scored = np.isfinite(scores)
    with np.errstate(over="ignore", invalid="ignore"):
        shortfall = scores.max(where=is_scored, initial=-np.inf) - scores
        behind = shortfall[np.isfinite(shortfall) & (shortfall > 0)]
        unit = np.quantile(behind, quantile) if len(behind) else 1.0
        found: Values = -np.log1p(np.fmin(shortfall / unit, _WORST_SHORTFALL))
    return found


def standardized(values: Values) -> Values:
    return (values - float(values.mean())) / (float(values.std()) or 1.0)


def forecast(points: Values, below: Values, rows: Any, observed: Values, n_close: int) -> Forecast:
    """A Gaussian process on how far the `observed` rows defied the rung `below`.

    The best `n_close` there set the scale. Its kernel is fixed, as a few scores cannot tune one.
    """
    best_first = np.argsort(-below, kind="stable")
    mean = _TRUST * (below - below[rows].mean()) / (below[best_first[:n_close]].std() or 1.0)
    kept = np.argsort(-observed, kind="stable")[:_MOST_OBSERVED]
    rows, surprises = rows[kept], (observed - mean[rows])[kept]
    near = best_first[:_MOST_FORECAST]
    reach = _REACH * 2 * points.var(axis=0).sum() or 1.0

    def covariance(others: Any) -> Any:
        # The 1 lets the rung as a whole be better or worse than expected.
        return 1 + _SHARED * np.exp(-cdist(points[others], points[rows], "sqeuclidean") / reach)

    with_near = covariance(near)
    noise = _SHARED * _NOISE * np.eye(len(rows))
    weights = np.linalg.solve(covariance(rows) + noise, with_near.T).T
    deviation = np.zeros(len(points))
    deviation[near] = np.sqrt(1 + _SHARED - (weights * with_near).sum(axis=1))
    mean[near] += weights @ surprises
    return Forecast(mean, deviation)
