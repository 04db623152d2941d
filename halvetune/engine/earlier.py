"""What earlier commands of a run have shown, which a later one may only add to.

Replay alone cannot promise that: under a time budget, who entered which rung depended on the clock.
"""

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
        if self.had_budget:  # It paid for fits that this search may not have asked for.
            ladder.enter_leftovers()
