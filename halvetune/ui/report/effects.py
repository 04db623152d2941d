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
_LEAST_AGREEMENT = 0.8  # Among four or five, it allows one pair of neighbours to change places.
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


def telling_rung(rungs: list[RungScores], full_resource: int) -> tuple[RungScores | None, bool]:
    """The one to draw parameters on, and whether what it shows holds at the full resource.

    Few rows or thinning may make a parameter matter that does not. So a lower rung is believed only
    where too few had the full resource, and those bear it out.
    """
    varied = [rung for rung in rungs if len(set(rung.scores)) > 1]
    full = [rung for rung in varied if rung.n_resources == full_resource]
    if not full:
        return next(reversed(varied), None), False
    widest = max(reversed(full), key=lambda rung: len(rung.means))
    highest = next((r for r in reversed(varied) if len(r.means) >= _FEWEST_TO_JUDGE), widest)
    agreement = round(rank_correlation(paired_scores(highest, widest)) or 0, 9)
    return highest if highest in full or agreement >= _LEAST_AGREEMENT else widest, True


def effects(rung: RungScores, params: dict[int, dict[str, Any]]) -> list[Effect]:
    """Of the parameters that vary, the most important first."""
    ranks = dict(zip(rung.means, _ranks(rung.scores), strict=True))
    columns = {
        name: {c: params[c][name] for c in rung.means if name in params[c]}
        for name in sorted({name for candidate in rung.means for name in params[candidate]})
    }
    varied = [name for name, forms in columns.items() if len(set(map(to_json, forms.values()))) > 1]
    alone = {name: _explain(ranks, dict(ranks), columns[name]) for name in varied}
    found, unexplained = [], dict(ranks)
    # Survivors' values go together, so a parameter gets no credit for what a stronger one explains.
    for name in sorted(varied, key=lambda name: -(alone[name] or 0)):
        importance = _explain(ranks, unexplained, columns[name])
        numbers = _numbers(columns[name])
        if len(set(numbers.values())) <= _MOST_NUMBERS_AS_CHOICES:
            numbers = {}
        choices = {c: form for c, form in columns[name].items() if c not in numbers}
        found.append(
            Effect(name, numbers, choices, importance and min(importance, alone[name] or 0))
        )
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


def _numbers(forms: dict[int, Any]) -> dict[int, float]:
    return {c: float(form) for c, form in forms.items() if is_number(form)}


def _explain(
    ranks: dict[int, float], unexplained: dict[int, float], forms: dict[int, Any]
) -> float | None:
    """The share of the variance in rank that the value explains, beyond chance.

    That is taken out of `unexplained`. Ranks, so that one diverged fit cannot decide it.
    """
    groups, numbers = (
        {candidate: to_json(form) for candidate, form in forms.items()},
        _numbers(forms),
    )
    n_bins = min(_MOST_BINS, round(math.sqrt(len(forms))))
    if len(set(numbers.values())) > n_bins:
        bins = np.ceil(_ranks(numbers.values()) * n_bins / len(numbers))
        groups |= {c: f"bin {place}" for c, place in zip(numbers, bins, strict=True)}
    _, group, sizes = np.unique(list(groups.values()), return_inverse=True, return_counts=True)
    whole, before = (np.array([each[c] for c in forms]) for each in (ranks, unexplained))
    freedom = len(forms) - len(sizes)
    if len(forms) < _FEWEST_TO_JUDGE or not freedom or not whole.var():
        return None
    after = before - (np.bincount(group, before) / sizes)[group]
    unexplained.update(zip(forms, after + before.mean(), strict=True))
    return max(0.0, float((before.var(ddof=1) - (after**2).sum() / freedom) / whole.var(ddof=1)))


def _ranks(values: Iterable[float]) -> Any:
    """Ties share their mean. To import pandas or SciPy for this would slow the whole report."""
    _, place, counts = np.unique(list(values), return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[place]
