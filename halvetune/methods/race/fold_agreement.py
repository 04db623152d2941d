"""What a few folds say about all of them. Scores come as candidates by folds."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

# Of the ranks on some folds with those on all. Higher spends more folds on each cut; lower prunes
# on folds that may mislead.
_LEAST_CORRELATION = 0.8
_FEWEST_TO_COMPARE = 4  # Three candidates fall in the same order by chance once in six times.


@dataclass(frozen=True)
class FoldAgreement:
    """Which folds a cut is made on."""

    order: tuple[int, ...]  # All folds, those that best predict the mean first.
    n_folds: int  # How many of them a cut needs.
    folds_agree: bool  # Whether each fold alone ranks the candidates much as all folds do.


def fold_agreement(probe: Scores, n_least: int) -> FoldAgreement:
    """The fewest folds that rank the probed candidates as all folds do."""
    probe, all_folds = probe[np.isfinite(probe).all(axis=1)], list(range(probe.shape[1]))
    if len(probe) < _FEWEST_TO_COMPARE:
        return FoldAgreement(tuple(all_folds), len(all_folds), folds_agree=False)

    def correlation(folds: list[int]) -> float:
        return _correlation(probe[:, folds].mean(axis=1), probe.mean(axis=1))

    if all(correlation([fold]) >= _LEAST_CORRELATION for fold in all_folds):
        order = sorted(all_folds, key=lambda fold: -correlation([fold]))
        return FoldAgreement(tuple(order), n_least, folds_agree=True)
    # The folds on which candidates differ most decide the mean.
    order = sorted(all_folds, key=lambda fold: -probe[:, fold].std())
    enough = (
        n
        for n in range(max(2, n_least), len(order))
        if correlation(order[:n]) >= _LEAST_CORRELATION
    )
    return FoldAgreement(tuple(order), next(enough, len(order)), folds_agree=False)


def fold_noise(scores: Scores) -> float:
    """How much the gap between two candidates varies from fold to fold."""
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    freedom = (scores.shape[0] - 1) * (scores.shape[1] - 1)
    return math.hypot(*residuals.ravel()) * math.sqrt(2 / freedom)


def expected_gain(gap: float, noise: float, n_seen: int, n_folds: int) -> float:
    """What finishing a rival that is `gap` behind is expected to add to the winner's score."""
    standard_error = noise * math.sqrt(1 / n_seen - 1 / n_folds)
    if not standard_error:
        return max(0.0, -gap)
    z = gap / standard_error
    density, tail = math.exp(-z * z / 2) / math.sqrt(2 * math.pi), math.erfc(z / math.sqrt(2)) / 2
    return standard_error * density - gap * tail


def _correlation(first: Scores, second: Scores) -> float:
    """Of ranks, so that one very poor candidate cannot make folds seem to agree."""
    ranks: Any = [(each[:, None] > each).sum(axis=1) for each in (first, second)]
    return float(np.corrcoef(ranks)[0, 1]) if ranks[0].any() and ranks[1].any() else 0.0
