"""What is known of a live distribution, and one that SciPy lacks."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats


@dataclass(frozen=True)
class LogIntegers:
    """Whole numbers from `low` to `high`, spread evenly on a log scale."""

    low: int
    high: int

    def support(self) -> tuple[int, int]:
        return self.low, self.high

    def ppf(self, quantiles: Any) -> Any:
        values = np.floor(self.low * ((self.high + 1) / self.low) ** np.asarray(quantiles))
        return np.clip(values, self.low, self.high).astype(np.int64)

    def cdf(self, values: Any) -> Any:
        above = np.clip(np.asarray(values) + 1, self.low, self.high + 1)
        return np.log(above / self.low) / math.log((self.high + 1) / self.low)

    def rvs(self, random_state: np.random.RandomState) -> int:
        return int(self.ppf(random_state.uniform()))


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < math.inf


def is_discrete(distribution: Any) -> bool:
    family = getattr(distribution, "dist", distribution)
    return isinstance(family, stats.rv_discrete | LogIntegers)


def family_name(distribution: Any) -> str:
    if isinstance(distribution, LogIntegers):
        return "log scale"
    return str(getattr(getattr(distribution, "dist", None), "name", type(distribution).__name__))
