"""The schedule and defaults of scikit-learn's `Halving*SearchCV`."""

from halvetune.engine.halving import Halving
from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung, halving_counts, halving_rungs
from halvetune.errors import mistake
from halvetune.keys.limits import MAX_CANDIDATES
from halvetune.methods.base import Method


class HalvingMethod(Method):
    def rungs(self, n_candidates: int) -> tuple[Rung, ...]:
        spec = self.spec
        default = "exhaust" if spec.param_grid is not None else "smallest"
        return halving_rungs(
            halving_counts(n_candidates, self.factor, spec.rounding),
            smallest=self.smallest,
            largest=self.largest,
            factor=self.factor,
            n_folds=len(self.folds),
            exhaust=(spec.min_resources or default) == "exhaust",
            aggressive=spec.aggressive_elimination,
        )

    def policy(self, ladder: Ladder, field: Field) -> Policy:
        return Halving(ladder, field)

    def n_to_draw(self) -> int:
        if self.spec.min_resources == "exhaust":
            raise mistake("n_candidates", "missing; with min_resources: exhaust, give a number")
        if (n := self.largest // self.smallest) > MAX_CANDIDATES:
            raise mistake("n_candidates", f"exhaust would draw {n:,}; give a number")
        return n

    def own_resource(self) -> None:
        """As in scikit-learn, it does not stand in for `max_resources`."""


METHOD = HalvingMethod
