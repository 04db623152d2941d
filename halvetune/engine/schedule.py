"""A schedule as a value: the rungs, and how candidates move through them."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Rung:
    n_candidates: int
    n_resources: int
    n_folds: int


@dataclass(frozen=True)
class Schedule:
    method: str
    rungs: tuple[Rung, ...]
    factor: Fraction
    shuffled_folds: bool = False  # The folds are random samples of the rows.
    adaptive: bool = False  # The counts are what is expected, not what is promised.
    asynchronous: bool = False  # A candidate goes on without waiting for its rung to fill.
    anytime: bool = False  # A time budget may end the search at any moment.
    open_ended: bool = False  # Candidates are drawn until it does.

    @property
    def n_folds(self) -> int:
        return self.rungs[-1].n_folds

    @property
    def first_full_rung(self) -> int:
        """The first with the last one's resource."""
        resources = [rung.n_resources for rung in self.rungs]
        return resources.index(resources[-1])

    @property
    def fills_as_it_goes(self) -> bool:
        """Whether candidates are finished one after another, on all rungs at once."""
        return self.asynchronous or self.anytime

    @property
    def new_fits(self) -> list[int]:
        """Fits per rung. A rung that repeats a resource reuses the folds scored below it."""
        scored: dict[int, int] = {}
        fits = []
        for rung in self.rungs:
            fits.append(rung.n_candidates * (rung.n_folds - scored.get(rung.n_resources, 0)))
            scored[rung.n_resources] = rung.n_folds
        return fits
