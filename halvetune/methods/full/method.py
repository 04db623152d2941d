"""What `full` makes of the settings and the data."""

from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung
from halvetune.methods.base import Method
from halvetune.methods.halving.policy import Halving
from halvetune.space.candidates import Candidates


class FullMethod(Method):
    default_n_candidates = 10

    def rungs(self, n_candidates: int) -> tuple[Rung, ...]:
        return (Rung(n_candidates, len(self.data), len(self.folds)),)

    def policy(self, ladder: Ladder, field: Field, candidates: Candidates) -> Policy:
        return Halving(ladder, field)


METHOD = FullMethod
