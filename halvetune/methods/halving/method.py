"""What `halving` makes of the settings and the data."""

from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung
from halvetune.errors import mistake
from halvetune.keys.limits import MAX_CANDIDATES
from halvetune.methods.base import Method
from halvetune.methods.halving.policy import Halving
from halvetune.methods.halving.rungs import halving_counts, halving_rungs
from halvetune.space.candidates import Candidates


class HalvingMethod(Method):
    def rungs(self, n_candidates: int) -> tuple[Rung, ...]:
        settings = self.settings
        default = "exhaust" if self.is_grid else "smallest"
        return halving_rungs(
            halving_counts(n_candidates, self.factor, settings.rounding),
            smallest=self.smallest,
            largest=self.largest,
            factor=self.factor,
            n_folds=len(self.folds),
            exhaust=(settings.min_resources or default) == "exhaust",
            aggressive=settings.aggressive_elimination,
        )

    def policy(self, ladder: Ladder, field: Field, candidates: Candidates) -> Policy:
        return Halving(ladder, field)

    def n_to_draw(self) -> int:
        if self.settings.min_resources == "exhaust":
            raise mistake("n_candidates", "missing; with min_resources: exhaust, give a number")
        if (n := self.largest // self.smallest) > MAX_CANDIDATES:
            raise mistake("n_candidates", f"exhaust would draw {n:,}; give a number")
        return n

    def own_resource(self) -> None:
        """None: as in scikit-learn, the estimator's value is no default for `max_resources`."""


METHOD = HalvingMethod
