"""Halving that grows rows first and folds last."""

from collections.abc import Sequence

from halvetune.engine.halving import Halving


class Race(Halving):
    def folds(self, rung: int) -> Sequence[int]:
        return self.ladder.all_folds[: self.rungs[rung].n_folds]


race_policy = Race
