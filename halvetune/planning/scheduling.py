"""The spec's schedule keys, with each method's defaults, as candidates and rungs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.model_selection import (
    RepeatedKFold,
    RepeatedStratifiedKFold,
    ShuffleSplit,
    StratifiedShuffleSplit,
)

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold, is_forward
from halvetune.engine.race_rungs import Evidence, race_rungs
from halvetune.engine.schedule import Rung, Schedule, asha_rungs, halving_counts, halving_rungs
from halvetune.errors import mistake
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.planning.candidates import Candidates, draw
from halvetune.planning.space import Space
from halvetune.spec import Spec
from halvetune.spec.limits import MAX_CANDIDATES

MAX_RUNGS = 200
_DEFAULT_CANDIDATES = {"full": 10, "race": 90, "asha": 90}
# By default, the last rung has at most this many times the first rung's resource.
_ASHA_SPAN, _RACE_SPAN = 100, 10
# The fewest validation rows, and of the rarest class among them, that score a row subset.
_VALIDATION_FLOOR = (100, 10)
# `race` cuts on one fold, so that fold has to be surer.
_RACE_VALIDATION_FLOOR = (500, 100)
# A search that ends with its budget draws more candidates than it could ever try.
_CANDIDATES_PER_SECOND = 200
_FEWEST_SOBOL_CANDIDATES = 2**14


@dataclass(frozen=True)
class Scheduling:
    spec: Spec
    data: Dataset
    splitter: Any
    folds: tuple[Fold, ...]
    estimator: Any

    @property
    def n_folds(self) -> int:
        return len(self.folds)

    @cached_property
    def factor(self) -> Fraction:
        return Fraction(str(self.spec.factor or (4 if self.spec.method == "asha" else 3)))

    @cached_property
    def n_classes(self) -> int:
        return 1 if self.data.strata is None else len(np.unique(self.data.strata))

    @property
    def rare_share(self) -> float:
        """Many small classes are no rare event: each weighs little in the score."""
        return min(1.0, self.data.rarest_share * max(1, self.n_classes - 1))

    @property
    def least_validation_rows(self) -> int:
        n_rows, n_rare = _RACE_VALIDATION_FLOOR if self.spec.method == "race" else _VALIDATION_FLOOR
        return max(n_rows, math.ceil(n_rare / self.rare_share))

    @property
    def is_open_ended(self) -> bool:
        spec = self.spec
        draws = spec.param_distributions is not None and spec.n_candidates is None
        return draws and spec.time_budget is not None and spec.method in ("race", "asha")

    def candidates(self, space: Space) -> Candidates:
        spec, is_race = self.spec, self.spec.method == "race"
        if spec.param_grid is not None:
            return draw(space, "grid", 0, spec.random_state)
        sampler = spec.sampler or ("sobol" if is_race else "random")
        return draw(space, sampler, self._n_to_draw(sampler), spec.random_state, distinct=is_race)

    def schedule(self, n_candidates: int) -> Schedule:
        spec = self.spec
        if self.is_open_ended:  # The rungs are those that the same search has without a budget.
            n_candidates = min(n_candidates, _DEFAULT_CANDIDATES[spec.method])
        span = max(n_candidates, self.largest) if spec.method != "full" else 1
        if math.log(span) > MAX_RUNGS * math.log(self.factor):
            raise mistake("factor", f"it would take over {MAX_RUNGS} rungs; use a larger one")
        return Schedule(
            spec.method,
            _RUNGS[spec.method](self, n_candidates),
            self.factor,
            bootstrap_count=spec.bootstrap_count,
            shuffled_folds=is_shuffled(self.splitter) and self.data.groups is None,
            anytime=spec.time_budget is not None,
            open_ended=self.is_open_ended,
        )

    @cached_property
    def largest(self) -> int:
        spec, n_rows = self.spec, len(self.data)
        if spec.resource == ROWS:
            if spec.max_resources != "auto" and spec.max_resources > n_rows:
                problem = f"it is {spec.max_resources:,}, but there are {n_rows:,} rows"
                raise mistake("max_resources", f"{problem}; lower it, or remove it")
            return n_rows if spec.max_resources == "auto" else spec.max_resources
        if spec.max_resources != "auto":
            return spec.max_resources
        own = None if spec.resource == EPOCHS else self.estimator.get_params().get(spec.resource)
        if spec.method == "halving" or not isinstance(own, int) or own < 1:
            raise mistake("max_resources", f"missing; say how many {spec.resource} to end on")
        return own

    @cached_property
    def smallest(self) -> int:
        """`min_resources` if it is a number, else what scikit-learn means by `smallest`."""
        if isinstance(self.spec.min_resources, int):
            least = self.spec.min_resources
        elif self.spec.resource == ROWS:
            least = min(2 * self.n_folds * self.n_classes, len(self.data))
        else:
            least = 1
        if least > self.largest:
            key = "min_resources" if self.spec.min_resources == least else "max_resources"
            problem = f"the first rung needs {least:,}, but the last has at most {self.largest:,}"
            raise mistake(key, f"{problem}; lower min_resources or raise max_resources")
        return least

    def _n_to_draw(self, sampler: str) -> int:
        spec = self.spec
        if isinstance(spec.n_candidates, int):
            return spec.n_candidates
        if self.is_open_ended:
            n = math.ceil(_CANDIDATES_PER_SECOND * (spec.time_budget or 0))
            return min(
                MAX_CANDIDATES, max(n, _FEWEST_SOBOL_CANDIDATES if sampler == "sobol" else 90)
            )
        if spec.method != "halving":
            return _DEFAULT_CANDIDATES[spec.method]
        if spec.min_resources == "exhaust":
            raise mistake("n_candidates", "missing; with min_resources: exhaust, give a number")
        if (n := self.largest // self.smallest) > MAX_CANDIDATES:
            raise mistake("n_candidates", f"exhaust would draw {n:,}; give a number")
        return n

    def _full(self, n_candidates: int) -> tuple[Rung, ...]:
        return (Rung(n_candidates, len(self.data), self.n_folds),)

    def _halving(self, n_candidates: int) -> tuple[Rung, ...]:
        spec = self.spec
        default = "exhaust" if spec.param_grid is not None else "smallest"
        return halving_rungs(
            halving_counts(n_candidates, self.factor, spec.rounding),
            smallest=self.smallest,
            largest=self.largest,
            factor=self.factor,
            n_folds=self.n_folds,
            exhaust=(spec.min_resources or default) == "exhaust",
            aggressive=spec.aggressive_elimination,
        )

    def _asha(self, n_candidates: int) -> tuple[Rung, ...]:
        is_auto = self.spec.min_resources in (None, "auto")
        return asha_rungs(
            n_candidates,
            smallest=max(self.smallest, self.largest // _ASHA_SPAN if is_auto else 0),
            largest=self.largest,
            factor=self.factor,
            n_folds=self.n_folds,
            skipped=min(self.spec.min_early_stopping_rate, MAX_RUNGS),
        )

    def _race(self, n_candidates: int) -> tuple[Rung, ...]:
        data = self.data
        evidence = Evidence(
            self.n_folds,
            n_validation_rows=min(len(fold.validation) for fold in self.folds),
            rare_share=self.rare_share,
            folds_differ=data.groups is not None
            or data.time is not None
            or is_forward(self.splitter),
        )
        if self.spec.min_resources is not None:
            smallest = self.smallest
        elif self.spec.resource == ROWS:
            smallest = evidence.fewest_rows(self.largest)
        else:
            smallest = max(1, self.largest // _RACE_SPAN)
        return race_rungs(
            n_candidates,
            smallest=smallest,
            largest=self.largest,
            factor=self.factor,
            evidence=evidence,
        )


def is_shuffled(splitter: Any) -> bool:
    """Only scikit-learn's own splitters are taken at their word."""
    always = (ShuffleSplit, StratifiedShuffleSplit, RepeatedKFold, RepeatedStratifiedKFold)
    is_own = type(splitter).__module__.startswith("sklearn.")
    return is_own and (type(splitter) in always or bool(getattr(splitter, "shuffle", False)))


_RUNGS: dict[str, Callable[[Scheduling, int], tuple[Rung, ...]]] = {
    "full": Scheduling._full,
    "halving": Scheduling._halving,
    "asha": Scheduling._asha,
    "race": Scheduling._race,
}
