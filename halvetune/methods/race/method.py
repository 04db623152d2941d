"""What `race` makes of the settings and the data."""

import math
from functools import partial

from halvetune.data.folds import is_forward
from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy
from halvetune.engine.schedule import Rung, Schedule
from halvetune.fitting.problem import ROWS
from halvetune.methods.base import Method
from halvetune.methods.race.fold_agreement import n_probed
from halvetune.methods.race.guide import Guide
from halvetune.methods.race.layout import layout_of
from halvetune.methods.race.policy import Race
from halvetune.methods.race.rungs import Evidence, race_rungs
from halvetune.methods.race.sampler import GuidedSampler, Sampler
from halvetune.space.candidates import Candidates

# By default, the last rung has at most this many times the first one's trees or epochs. A wider
# span is cheaper, but prunes the candidates that learn slowly.
_SPAN = 10


class RaceMethod(Method):
    default_sampler = "sobol"
    drops_repeats = True
    validation_floor = (500, 100)  # Higher than others', since a cut may rest on one fold.
    adaptive = True
    thins = True

    def rungs(self, n_candidates: int) -> tuple[Rung, ...]:
        data = self.data
        has_keys = data.groups is not None or data.time is not None
        n_validation_rows = min(len(fold.validation) for fold in self.folds)
        evidence = Evidence(
            len(self.folds),
            n_validation_rows=math.ceil(n_validation_rows * len(self.distinct) / len(data)),
            rare_share=self.rare_share,
            folds_differ=has_keys or is_forward(self.splitter),
            has_spare_rows=self.has_shuffled_folds and self.settings.resource == ROWS,
        )
        if self.settings.min_resources is not None:
            smallest = self.smallest
        elif self.settings.resource == ROWS:
            smallest = evidence.fewest_rows(self.largest)
        else:
            smallest = max(1, self.largest // _SPAN)
        return race_rungs(
            n_candidates,
            smallest=smallest,
            largest=self.largest,
            factor=self.factor,
            evidence=evidence,
        )

    def policy(self, ladder: Ladder, field: Field, candidates: Candidates) -> Policy:
        layout = partial(layout_of, candidates)
        if self.is_open_ended and self.settings.sampler is None:
            guide = Guide(len(candidates), layout)
            return Race(
                ladder, field, layout, GuidedSampler(field.candidates, ladder.schedule, guide)
            )
        return Race(ladder, field, layout, Sampler(field.candidates))

    def n_probed(self, schedule: Schedule) -> int:
        return n_probed(schedule)


METHOD = RaceMethod
