"""What `asha` makes of the settings and the data."""

from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung
from halvetune.methods.asha.policy import Asha
from halvetune.methods.asha.rungs import asha_rungs
from halvetune.methods.base import MAX_RUNGS, Method
from halvetune.space.candidates import Candidates

# By default, the first rung has a hundredth of the last one's resource, as Optuna's `auto` gives.
_SPAN = 100


class AshaMethod(Method):
    default_factor = 4
    adaptive = True
    asynchronous = True

    def rungs(self, n_candidates: int) -> tuple[Rung, ...]:
        is_auto = self.settings.min_resources in (None, "auto")
        return asha_rungs(
            n_candidates,
            smallest=max(self.smallest, self.largest // _SPAN if is_auto else 0),
            largest=self.largest,
            factor=self.factor,
            n_folds=len(self.folds),
            skipped=min(self.settings.min_early_stopping_rate, MAX_RUNGS),
        )

    def policy(self, ladder: Ladder, field: Field, candidates: Candidates) -> Policy:
        return Asha(ladder, field, self.settings.bootstrap_count)


METHOD = AshaMethod
