"""Running totals of the fits so far, cheap to keep and to read while a search goes on."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from halvetune.engine.jobs import Result, cause


@dataclass(slots=True)
class Totals:
    """Of one candidate at one resource."""

    n_folds: int = 0
    seconds: float = 0.0

    @property
    def mean_seconds(self) -> float:
        return self.seconds / self.n_folds


class Messages:
    """Counts errors or warnings, taking those that differ only in their numbers as one."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, message: str) -> bool:
        """True the first time."""
        key = cause(message)
        self._first.setdefault(key, message)
        self._counts[key] += 1
        return self._counts[key] == 1

    def total(self) -> int:
        return self._counts.total()

    def grouped(self, most: int = 20) -> list[dict[str, Any]]:
        common = self._counts.most_common(most)
        return [{"message": self._first[key], "count": count} for key, count in common]


class Tally:
    def __init__(self) -> None:
        self.n_fits: Counter[int] = Counter()  # By resource.
        self.totals: dict[int, dict[int, Totals]] = defaultdict(dict)  # By resource, candidate.
        self.failures = Messages()
        self.warnings = Messages()

    def add(self, result: Result) -> bool:
        """True if it failed in a way that none has before."""
        candidate, resource, _ = result.job
        for warning in result.warnings:
            self.warnings.add(warning)
        if result.job.is_baseline:
            return result.error is not None
        self.n_fits[resource] += 1
        if result.error:
            return self.failures.add(result.error)
        totals = self.totals[resource].setdefault(candidate, Totals())
        totals.n_folds += 1
        totals.seconds += result.seconds
        return False
