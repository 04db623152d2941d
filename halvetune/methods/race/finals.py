"""Who gets a further fold at full size: only those who can still win."""

import math
from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from halvetune.engine.ladder import Ladder

# A finalist is dropped once it trails another by this many standard errors of their final gap.
# No score but the finalists' own has a part in that, so a diverged candidate cannot stretch it.
# docs/benchmarks.md has the replay's figures for other values.
_ERRORS_BEHIND = 1.0
_MOST_FOR_NOISE = 10  # A long budget makes ever more finalists, and the poor ones vary more.


class Finals:
    """Scores are in the order in which the folds are run. The first look is the rung below."""

    def __init__(
        self, ladder: Ladder, first_of_each_family: Callable[[list[int]], list[int]]
    ) -> None:
        self._ladder = ladder
        self._first_of_each_family = first_of_each_family
        self._scores: dict[int, Sequence[float]] = {}  # Of those who have not failed.
        self._is_complete: dict[int, bool] = {}  # Of those who are on the last rung.
        self._contenders: list[int] = []
        self._has_begun = self._has_news = False

    @property
    def contenders(self) -> list[int]:
        """As of the last wave, the leader first."""
        return self._contenders

    @property
    def have_all_failed(self) -> bool:
        return self._has_begun and not self._scores

    def tell(self, candidate: int, scores: Sequence[float], *, is_first_look: bool) -> None:
        if is_first_look and candidate in self._is_complete:
            return
        if not is_first_look:
            self._is_complete[candidate] = len(scores) == len(self._ladder.all_folds)
        self._scores[candidate] = scores
        self._has_begun = self._has_news = True
        if any(map(math.isnan, scores)):
            del self._scores[candidate]

    def wave(self, busy: Container[int], may_drop: bool) -> tuple[list[int], int]:
        """Those who are next, and on how many folds they are then scored."""
        if self._has_news:
            self._contenders, self._has_news = self._find_contenders(may_drop), False
        due = [c for c in self._contenders if c not in busy and not self._is_complete.get(c)]
        n_folds = len(self._ladder.all_folds)
        if not due or not may_drop or len(self._contenders) == 1:
            return due, n_folds
        fewest = min(len(self._scores[each]) for each in due)
        return [c for c in due if len(self._scores[c]) == fewest], min(fewest + 1, n_folds)

    def sole_contender(self) -> int | None:
        return self._contenders[0] if len(self._contenders) == 1 and not self._has_news else None

    def _find_contenders(self, may_drop: bool) -> list[int]:
        ladder = self._ladder
        ranked = ladder.ranked(ladder.top - 1, self._scores)
        admitted = ranked[: ladder.schedule.rungs[-1].n_candidates]
        # A tie on the first folds drops nobody.
        first_look = partial(ladder.score, rung=ladder.top - 1)
        tied = list(takewhile(lambda each: first_look(each) == first_look(ranked[0]), ranked))
        admitted += tied[: ladder.schedule.rungs[-2].n_candidates]
        admitted += self._first_of_each_family(ranked)
        field = [c for c in dict.fromkeys([*admitted, *self._is_complete]) if c in self._scores]
        known = list(dict.fromkeys([*field, *ranked[:_MOST_FOR_NOISE]]))
        noises = [self._noise(known), self._noise_of_one_fold(known)]
        estimates = [each for each in noises if each is not None] or [math.inf]

        def is_beaten(candidate: int) -> bool:
            # Those with more folds may be near twins, whose noise says nothing of a newcomer's.
            noise = estimates[0] if len(self._scores[candidate]) > 1 else max(estimates)
            return may_drop and self._is_beaten(candidate, field, noise)

        alive = [each for each in field if not is_beaten(each)]
        n_shared = min((len(self._scores[each]) for each in alive), default=0)
        return sorted(alive, key=lambda each: -self._mean(each, n_shared))

    def _is_beaten(self, candidate: int, field: list[int], noise: float) -> bool:
        n_seen, n_folds = len(self._scores[candidate]), len(self._ladder.all_folds)
        best = self._best_rival(candidate, field)
        gap = self._mean(best, n_seen) - self._mean(candidate, n_seen)
        if best == candidate or (n_seen == 1 and not (gap and noise)):
            return False
        return n_seen == n_folds or gap >= _ERRORS_BEHIND * noise * math.sqrt(
            1 / n_seen - 1 / n_folds
        )

    def _best_rival(self, candidate: int, field: list[int]) -> int:
        """On the candidate's folds; it may be the candidate itself."""
        n_seen = len(self._scores[candidate])
        rivals = [each for each in field if len(self._scores[each]) >= n_seen]
        return max(rivals, key=lambda each: (self._mean(each, n_seen), len(self._scores[each])))

    def _noise(self, candidates: list[int]) -> float | None:
        """How much the gap between two finalists varies from fold to fold."""
        squares = freedom = 0.0
        for n in range(1, len(self._ladder.all_folds)):
            having = [each for each in candidates if len(self._scores[each]) > n]
            if len(having) > 1:
                changes = [self._scores[each][n] - self._mean(each, n) for each in having]
                squares += _variance(changes) * (len(having) - 1) * n / (n + 1)
                freedom += len(having) - 1
        return math.sqrt(2 * squares / freedom) if freedom else None

    def _noise_of_one_fold(self, candidates: list[int]) -> float | None:
        """At most this: the changes since a lower rung are noise, and that rung's bias too."""
        for below in reversed(range(self._ladder.top - 1)):
            changes = [self._scores[c][0] - self._ladder.score(c, below) for c in candidates]
            if len(changes := [each for each in changes if math.isfinite(each)]) > 2:
                return math.sqrt(2 * _variance(changes))
        return None

    def _mean(self, candidate: int, n_folds: int) -> float:
        return sum(self._scores[candidate][:n_folds]) / n_folds


def leaders_at_full_size(ladder: Ladder) -> list[int]:
    """Best first, by their lead over the one with most folds, on the folds that the two share."""
    scores = {}
    for candidate in ladder.at_full_resource():
        results = [
            ladder.results[job] for job in ladder.top_jobs(candidate) if job in ladder.results
        ]
        if not any(result.error for result in results):
            scores[candidate] = {result.job.fold: result.score for result in results}
    fullest = max(scores.values(), key=lambda each: (len(each), sum(each.values())), default={})

    def lead(candidate: int) -> float:
        gaps = [s - fullest[fold] for fold, s in scores[candidate].items() if fold in fullest]
        return sum(gaps) / len(gaps) if gaps else -math.inf

    # A lead on one fold over a complete score is too often luck to keep time back for it.
    fewest = 1 if ladder.incumbent is None else 2
    known = (each for each in scores if len(scores[each]) >= fewest)
    return sorted(known, key=lambda each: (-lead(each), -len(scores[each])))


def _variance(values: list[float]) -> float:
    with np.errstate(all="ignore"):  # A diverged finalist makes it infinite, which drops nobody.
        return float(np.var(values, ddof=1))
