"""What earlier commands of a run have shown, which a later one may only add to.

Replay alone cannot promise that: under a time budget, who entered which rung depended on the clock.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from halvetune.engine.ladder import Entry, Ladder


@dataclass(frozen=True)
class Earlier:
    entries: Mapping[Entry, tuple[int, ...]] = field(default_factory=dict)  # With their folds.
    winner: Entry | None = None
    had_budget: bool = False

    def enter_again(self, ladder: Ladder) -> None:
        for (candidate, rung), folds in self.entries.items():
            ladder.enter([candidate], rung, folds)

    def enter_leftovers(self, ladder: Ladder) -> None:
        """Fits that a budget paid for, and that neither this search nor a table has asked for."""
        if not self.had_budget:
            return
        ladder.enter_incumbent()
        entered = {
            ladder.jobs(candidate, rung, [0])[0][:2]
            for rung, entrants in enumerate(ladder.entries)
            for candidate in entrants
        }
        leftovers = defaultdict(list)
        for job in ladder.results:
            if not job.is_baseline and job[:2] not in entered:
                leftovers[job[:2]].append(job.fold)
        rungs = ladder.schedule.rungs
        for (candidate, resource), folds in leftovers.items():
            place = next(n for n, rung in enumerate(rungs) if rung.n_resources == resource)
            takes_all_folds = rungs[place].n_folds == len(ladder.all_folds)
            ladder.enter([candidate], place, ladder.all_folds if takes_all_folds else folds)
