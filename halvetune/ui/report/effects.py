"""How much each parameter mattered, and how well one rung foretold the next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from halvetune.results.plain_json import to_json
from halvetune.results.rung_scores import RungScores

_MOST_NUMBERS_AS_CHOICES = 8  # So few values read better side by side than on a scale.
_FEWEST_TO_JUDGE = 8  # With fewer candidates, importance is mostly chance.
_FEWEST_TO_CORRELATE = 4  # Three would agree wholly by chance one time in six.
_MOST_BINS = 10  # More follow a curve more closely, and explain more by chance.
_LEAST_LOG_RATIO = 10  # Within one order of magnitude, a log scale changes little.


@dataclass(frozen=True)
class Effect:
    """One parameter's values on one rung. Candidates that lack it are left out."""

    name: str
    numbers: dict[int, float]  # By candidate: the values that lie on a scale.
    choices: dict[int, Any]  # The other values.
    importance: float | None

    @property
    def is_log(self) -> bool:
        """Whether the values are more evenly spread on a log scale."""
        low, middle, high = np.quantile(list(self.numbers.values()), [0, 0.5, 1])
        if low <= 0 or high < low * _LEAST_LOG_RATIO:
            return False
        return bool(abs(middle - math.sqrt(low * high)) < abs(middle - (low + high) / 2))


def is_number(form: Any) -> bool:
    return type(form) in (int, float)


def telling_rung(rungs: list[RungScores]) -> RungScores | None:
    """The lowest on which scores differ: higher ones hold only the survivors."""
    return next((rung for rung in rungs if len(set(rung.scores)) > 1), None)


def effects(rung: RungScores, params: dict[int, dict[str, Any]]) -> list[Effect]:
    """Of the parameters that vary, the most important first."""
    found = []
    for name in sorted({name for candidate in rung.means for name in params[candidate]}):
        forms = {c: params[c][name] for c in rung.means if name in params[c]}
        if len(set(map(to_json, forms.values()))) < 2:
            continue
        numbers = {c: float(form) for c, form in forms.items() if is_number(form)}
        importance = _importance(rung, forms, numbers)
        if len(set(numbers.values())) <= _MOST_NUMBERS_AS_CHOICES:
            numbers = {}
        choices = {c: form for c, form in forms.items() if c not in numbers}
        found.append(Effect(name, numbers, choices, importance))
    return sorted(found, key=lambda effect: -(effect.importance or 0))


def paired_scores(lower: RungScores, upper: RungScores) -> dict[int, tuple[float, float]]:
    return {
        candidate: (lower.means[candidate].score, means.score)
        for candidate, means in upper.means.items()
        if candidate in lower.means
    }


def rank_correlation(pairs: dict[int, tuple[float, float]]) -> float | None:
    sides = list(zip(*pairs.values(), strict=True))
    if len(pairs) < _FEWEST_TO_CORRELATE or min(len(set(side)) for side in sides) < 2:
        return None
    return float(np.corrcoef([_ranks(side) for side in sides])[0, 1])


def _importance(rung: RungScores, forms: dict[int, Any], numbers: dict[int, float]) -> float | None:
    """The share of the variance in rank that the value alone explains, beyond chance.

    Ranks, so that one diverged fit cannot decide it.
    """
    ranks = _ranks(rung.means[candidate].score for candidate in forms)
    groups = {candidate: to_json(form) for candidate, form in forms.items()}
    n_bins = min(_MOST_BINS, round(math.sqrt(len(forms))))
    if len(set(numbers.values())) > n_bins:
        bins = np.ceil(_ranks(numbers.values()) * n_bins / len(numbers))
        groups |= {c: f"bin {place}" for c, place in zip(numbers, bins, strict=True)}
    _, group, sizes = np.unique(list(groups.values()), return_inverse=True, return_counts=True)
    freedom = len(ranks) - len(sizes)
    if len(ranks) < _FEWEST_TO_JUDGE or not freedom or not ranks.var():
        return None
    unexplained = ((ranks - (np.bincount(group, ranks) / sizes)[group]) ** 2).sum() / freedom
    return max(0.0, float(1 - unexplained / ranks.var(ddof=1)))


def _ranks(values: Iterable[float]) -> Any:
    """Ties share their mean. To import pandas or SciPy for this would slow the whole report."""
    _, place, counts = np.unique(list(values), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[place]
