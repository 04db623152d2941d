"""What all methods make of the settings, unless they say otherwise."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar

from halvetune.data.dataset import Dataset
from halvetune.data.folds import Fold, is_shuffled
from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung, Schedule
from halvetune.errors import mistake
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.keys.limits import MAX_CANDIDATES
from halvetune.methods.settings import Settings
from halvetune.space.candidates import Candidates
from halvetune.space.samplers import draw, draw_on
from halvetune.space.space import Space

MAX_RUNGS = 200  # Only a factor barely above 1 comes near it, and its rungs would have no end.
# A search that ends with its budget draws more candidates than it could ever try.
_CANDIDATES_PER_SECOND = 200
_FEWEST_SOBOL_POINTS = 2**14  # They are cheap to draw, and give the guide more to choose from.


@dataclass(frozen=True)
class Method(ABC):
    settings: Settings
    is_grid: bool
    data: Dataset
    splitter: Any
    folds: tuple[Fold, ...]
    estimator: Any

    default_factor: ClassVar = 3
    default_n_candidates: ClassVar = 90
    default_sampler: ClassVar = "random"
    drops_repeats: ClassVar = False
    # A row subset is scored on at least so many validation rows, and so many of the rarest class.
    validation_floor: ClassVar = (100, 10)
    adaptive: ClassVar = False  # See `Schedule`.
    asynchronous: ClassVar = False
    thins: ClassVar = False  # See `Problem.is_thinned`.

    @abstractmethod
    def rungs(self, n_candidates: int) -> tuple[Rung, ...]: ...

    @abstractmethod
    def policy(self, ladder: Ladder, field: Field, candidates: Candidates) -> Policy: ...

    def n_probed(self, schedule: Schedule) -> int:
        """How many candidates it scores on all folds before the first rung."""
        return 0

    def candidates(self, space: Space) -> Candidates:
        settings = self.settings
        if self.is_grid:
            return draw(space, "grid", 0, settings.random_state)
        n = settings.n_candidates if isinstance(settings.n_candidates, int) else self.n_to_draw()
        return draw(space, self.sampler, n, settings.random_state, distinct=self.drops_repeats)

    def n_to_draw(self) -> int:
        """How many candidates to draw where the settings give no number."""
        return self.default_n_candidates

    def for_budget(self, planned: Candidates) -> Candidates:
        """The planned candidates, and as many more as the time budget could try."""
        if not self.is_open_ended:
            return planned
        n = math.ceil(_CANDIDATES_PER_SECOND * (self.settings.time_budget or 0))
        if self.sampler == "sobol":
            n = max(n, _FEWEST_SOBOL_POINTS)
        return self._drawn_on(planned, n)

    def including(self, candidates: Candidates, number: int) -> Candidates:
        """Draw on until candidate `number` exists: an earlier command may have had more time."""
        n = number
        while len(candidates) <= number and n < MAX_CANDIDATES:
            n *= 2
            candidates = self._drawn_on(candidates, n)
        return candidates

    def _drawn_on(self, candidates: Candidates, n: int) -> Candidates:
        return draw_on(candidates, self.sampler, min(n, MAX_CANDIDATES), self.settings.random_state)

    def schedule(self, n_candidates: int) -> Schedule:
        if math.log(max(n_candidates, self.largest)) > MAX_RUNGS * math.log(self.factor):
            raise mistake("factor", f"it would take over {MAX_RUNGS} rungs; use a larger one")
        return Schedule(
            self.settings.method,
            self.rungs(n_candidates),
            self.factor,
            shuffled_folds=self.has_shuffled_folds,
            adaptive=self.adaptive,
            asynchronous=self.asynchronous,
            anytime=self.settings.time_budget is not None,
            open_ended=self.is_open_ended,
        )

    @property
    def has_shuffled_folds(self) -> bool:
        return is_shuffled(self.splitter) and self.data.groups is None

    @property
    def sampler(self) -> str:
        return self.settings.sampler or self.default_sampler

    @cached_property
    def factor(self) -> Fraction:
        return Fraction(str(self.settings.factor or self.default_factor))

    @property
    def can_draw_on(self) -> bool:
        """Whether a time budget would keep it drawing candidates."""
        draws = not self.is_grid and self.settings.n_candidates is None
        return draws and self.adaptive

    @property
    def is_open_ended(self) -> bool:
        return self.can_draw_on and self.settings.time_budget is not None

    @cached_property
    def distinct(self) -> Dataset:
        """The rows without their features, and without copies, which add no evidence."""
        return self.data.keys().take(self.data.distinct_rows())

    @property
    def rare_share(self) -> float:
        """The rarest class's share of the rows, times the number of other classes.

        Among many classes each is small, but each also weighs little in the score.
        """
        return min(1.0, self.distinct.rarest_share * max(1, self.data.n_classes - 1))

    @property
    def least_validation_rows(self) -> int:
        n_rows, n_rare = self.validation_floor
        return max(n_rows, math.ceil(n_rare / self.rare_share))

    @cached_property
    def largest(self) -> int:
        wanted, n_rows = self.settings.max_resources, len(self.data)
        if wanted == "auto":
            return n_rows if self.settings.resource == ROWS else self._largest_by_default()
        if self.settings.resource == ROWS and wanted > n_rows:
            problem = f"it is {wanted:,}, but there are {n_rows:,} rows"
            raise mistake("max_resources", f"{problem}; lower it, or remove it")
        return wanted

    @cached_property
    def smallest(self) -> int:
        """`min_resources` if it is a number, else what scikit-learn means by `smallest`."""
        if isinstance(self.settings.min_resources, int):
            least = self.settings.min_resources
        elif self.settings.resource == ROWS:
            least = min(2 * len(self.folds) * max(1, self.data.n_classes), len(self.data))
        else:
            least = 1
        if least > self.largest:
            key = "min_resources" if self.settings.min_resources == least else "max_resources"
            problem = f"the first rung needs {least:,}, but the last has at most {self.largest:,}"
            raise mistake(key, f"{problem}; lower min_resources or raise max_resources")
        return least

    def own_resource(self) -> object:
        """The estimator's own value of the parameter that the rungs set."""
        resource = self.settings.resource
        return None if resource == EPOCHS else self.estimator.get_params().get(resource)

    def _largest_by_default(self) -> int:
        own = self.own_resource()
        if not isinstance(own, int) or own < 1:
            raise mistake(
                "max_resources", f"missing; say how many {self.settings.resource} to end on"
            )
        return own


def method_named(name: str) -> type[Method]:
    method: type[Method] = import_module(f"halvetune.methods.{name}.method").METHOD
    return method
