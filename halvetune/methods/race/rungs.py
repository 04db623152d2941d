"""The rungs of `race`: the resource grows on few folds, and only then do the folds."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, takewhile

from halvetune.engine.schedule import Rung

# Below these, a subset is hardly cheaper and its ranking is hardly better than chance.
_FEWEST_ROWS = 300
_FEWEST_RARE_ROWS = 40
# The first rung also has a thirtieth of the table, unless that is over 2,000 rows: so many can rank
# candidates however large the table is.
_SMALLEST_SHARE_DIVISOR, _ROWS_FOR_ANY_TABLE = 30, 2000
# One small fold is mostly noise, so a cut uses enough folds to be scored on this many rows.
_ROWS_TO_CUT = 500
_RARE_ROWS_TO_CUT = 150
# Finalists are fitted at full size. More of them miss the best candidate less often, but theirs are
# the dearest fits. docs/benchmarks.md has the replay's figures for other values of these.
_FEWEST_FINALISTS = 5
_FINALISTS_PER_CUBE_ROOT = 1.0  # Of the number of candidates: 1,000 end in 10.
_MOST_GROWTH_FOR_NOISE = 2  # Folds that are too small to cut on multiply them, by at most this.
_SHARE_FOR_MORE_FOLDS = 0.6  # Of the finalists.
# At 1, every cut keeps the same share. Below 1, the first cut is the deepest, because small subsets
# tell poor from good, but not good from best.
_CUT_EXPONENT = 0.6
_MOST_FOR_A_FULL_SEARCH = 4  # Nearly all of so few would be finalists, so cuts save nothing.


@dataclass(frozen=True)
class Evidence:
    """What there is to judge candidates on."""

    n_folds: int
    n_validation_rows: int  # In one fold.
    rare_share: float  # Of the rows, those in the rarest class; 1 without classes.
    folds_differ: bool  # By design: they hold different groups or times.
    has_spare_rows: bool = False  # A subset is also scored on training rows that it left out.

    @property
    def n_folds_needed(self) -> float:
        return max(_ROWS_TO_CUT, _RARE_ROWS_TO_CUT / self.rare_share) / self.n_validation_rows

    @property
    def n_folds_to_cut(self) -> int:
        return min(max(2 if self.folds_differ else 1, math.ceil(self.n_folds_needed)), self.n_folds)

    def fewest_rows(self, n_rows: int) -> int:
        by_share = min(n_rows // _SMALLEST_SHARE_DIVISOR, _ROWS_FOR_ANY_TABLE)
        return max(_FEWEST_ROWS, math.ceil(_FEWEST_RARE_ROWS / self.rare_share), by_share)


def race_rungs(
    n_candidates: int, *, smallest: int, largest: int, factor: Fraction, evidence: Evidence
) -> tuple[Rung, ...]:
    n_folds, n_to_cut = evidence.n_folds, evidence.n_folds_to_cut
    if n_candidates <= _MOST_FOR_A_FULL_SEARCH:
        return (Rung(n_candidates, largest, n_folds),)
    for_noise = min(max(1, evidence.n_folds_needed), _MOST_GROWTH_FOR_NOISE)
    by_size = max(_FEWEST_FINALISTS, _FINALISTS_PER_CUBE_ROOT * math.cbrt(n_candidates))
    n_cuts = max(1, math.ceil(math.log(n_candidates / by_size, factor)))
    n_finalists = min(round(by_size * for_noise), n_candidates - 1)
    falling = takewhile(lambda r: r >= smallest, (largest // factor**k for k in count(1)))
    resources = sorted({r for r, _ in zip(falling, range(n_cuts), strict=False)})
    if not resources:
        rungs = [Rung(n_candidates, largest, n_to_cut), Rung(n_finalists, largest, n_folds)]
        return tuple(rungs[:1] if n_to_cut == n_folds else rungs)
    if evidence.has_spare_rows and n_to_cut < n_folds:
        n_to_cut = 1
    progress = [(place / len(resources)) ** _CUT_EXPONENT for place in range(len(resources) + 1)]
    rungs = [
        Rung(round(n_candidates * (n_finalists / n_candidates) ** share), resource, n_to_cut)
        for share, resource in zip(progress, (*resources, largest), strict=True)
    ]
    last = Rung(round(_SHARE_FOR_MORE_FOLDS * n_finalists), largest, n_folds)
    return tuple(rungs) if n_to_cut == n_folds else (*rungs, last)
