"""What a few folds say about all of them. Scores come as candidates by folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halvetune.engine.schedule import Schedule

Scores = NDArray[np.float64]

# docs/benchmarks.md has the replay's figures for other values of these two.
# More would judge the folds' agreement more surely, but each costs all folds of the first rung.
_N_PROBED = 8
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


def n_probed(schedule: Schedule) -> int:
    """How many candidates `race` first scores on all folds, to see whether the folds agree."""
    first = schedule.rungs[0]
    cuts_on_few_folds = first.n_folds < schedule.n_folds
    needs_probe = cuts_on_few_folds and not schedule.shuffled_folds
    return min(_N_PROBED, first.n_candidates) if needs_probe else 0


def unchecked(all_folds: tuple[int, ...], n_least: int) -> FoldAgreement:
    """Without the time for a probe: the last fold and the middle one, which a trend parts."""
    order = dict.fromkeys([all_folds[-1], all_folds[(len(all_folds) - 1) // 2], *all_folds])
    return FoldAgreement(tuple(order), max(2, n_least), folds_agree=False)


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


def _correlation(first: Scores, second: Scores) -> float:
    """Of ranks, so that one very poor candidate cannot make folds seem to agree."""
    ranks: Any = [(each[:, None] > each).sum(axis=1) for each in (first, second)]
    return float(np.corrcoef(ranks)[0, 1]) if ranks[0].any() and ranks[1].any() else 0.0
