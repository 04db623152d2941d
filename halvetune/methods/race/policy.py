"""Halving that grows rows first, and spends folds only where they can change the winner."""

from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from statistics import fmean

import numpy as np

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.policy import Field, Task
from halvetune.engine.schedule import Schedule
from halvetune.methods.halving.policy import Halving
from halvetune.methods.race.fold_agreement import (
    FoldAgreement,
    Scores,
    expected_gain,
    fold_agreement,
    fold_noise,
)

# More would judge the folds' agreement more surely, but each costs all folds of the first rung.
_N_PROBED = 8
# The noise is estimated anew at each decision, and a long budget makes ever more finalists.
_MOST_FOR_NOISE = 20
# The share of a candidate's gap between training and validation score that is added as its bonus.
# Small subsets favour the most regularised candidates; a large bonus would favour the least.
_OVERFIT_BONUS = 0.1
# The next two are in units of `Race.spread`, so that they suit any scorer. They were chosen with
# the other rules, on the tasks in docs/benchmarks.md.
# A finalist is pruned once its remaining folds are expected to add no more than this to the
# winner's score. Lower spends more full-size fits on near ties; higher loses more of them.
_NEGLIGIBLE_GAIN = 0.002
# One fold cannot show how scores vary between folds, so this stands in. Higher keeps more rivals.
_NOISE_BEFORE_A_SECOND_FOLD = 0.15


def n_probed(schedule: Schedule) -> int:
    """How many candidates `race` first scores on all folds, to see whether the folds agree."""
    first = schedule.rungs[0]
    cuts_on_few_folds = first.n_folds < schedule.n_folds
    needs_probe = cuts_on_few_folds and not schedule.shuffled_folds
    return min(_N_PROBED, first.n_candidates) if needs_probe else 0


class Race(Halving):
    def __init__(self, ladder: Ladder, field: Field) -> None:
        super().__init__(ladder, field)
        self.agreement = FoldAgreement(ladder.all_folds, self.rungs[0].n_folds, folds_agree=True)
        planned = field.candidates[: self.rungs[0].n_candidates]
        self.probed = Random(0).sample(planned, n_probed(ladder.schedule))
        self.needs_probe = bool(self.probed)
        self._finalists: list[int] = []

    def conclude(self) -> Task:
        yield from self.probe()
        yield from super().conclude()

    def probe(self) -> Task:
        """Where folds are not shuffled, find out how many of them it takes to rank candidates."""
        if self.needs_probe:
            folds = self.ladder.all_folds
            yield [job for each in self.probed for job in self.ladder.jobs(each, 0, folds)]
            self.agreement = fold_agreement(
                self.scores(self.probed, 0, folds), self.rungs[0].n_folds
            )
            self.needs_probe = False

    def folds(self, rung: int) -> Sequence[int]:
        is_top = rung == self.ladder.top
        return self.agreement.order if is_top else self.agreement.order[: self.agreement.n_folds]

    def judge(self, entrants: list[int], rung: int) -> Task:
        if rung < self.ladder.top or not self.grows_folds:
            yield from super().judge(entrants, rung)
            return
        self._finalists, order = entrants, self.agreement.order
        for folds in self.checkpoints():
            if len(self._finalists) > 1:
                yield self.ladder.enter(self._finalists, rung, folds)
                self._finalists = self.contenders(self.ladder.ranked(rung, self._finalists), folds)
        yield self.ladder.enter(self._finalists, rung, order)
        # If all that were left failed on a later fold, finish the pruned until one has all folds.
        for candidate in self.ladder.ranked(rung, entrants):
            if any(self.ladder.is_whole(Entry(each, rung)) for each in entrants):
                return
            self._finalists = [candidate]
            yield self.ladder.enter([candidate], rung, order)

    def checkpoints(self) -> list[Sequence[int]]:
        """The folds scored so far, at each point where a finalist may be pruned."""
        order, n_seen = self.agreement.order, self.agreement.n_folds
        return (
            [order[:n] for n in range(n_seen + 1, len(order))] if self.agreement.folds_agree else []
        )

    def survivors(self, ranked: list[int], rung: int) -> list[int]:
        """Half of the places go to the best scores, and half to the best scores with bonus."""
        with_bonus = sorted(ranked, key=lambda candidate: -self.score_with_bonus(candidate, rung))
        in_turns = dict.fromkeys(chain.from_iterable(zip(ranked, with_bonus, strict=True)))
        survivors = super().survivors(list(in_turns), rung)
        if rung == self.ladder.top - 1 and self.grows_folds:
            return self.contenders(survivors, self.folds(rung))
        return survivors

    def score_with_bonus(self, candidate: int, rung: int) -> float:
        """A candidate that overfits a row subset has the most to gain from more rows."""
        overfit = fmean(result.overfit for result in self.ladder.finished(candidate, rung))
        return self.ladder.score(candidate, rung) + _OVERFIT_BONUS * overfit

    def places(self, rung: int) -> int:
        is_last_cut = rung == self.ladder.top - 1 and self.grows_folds
        # One more may enter the last rung, where `contenders` drops those who cannot win.
        return super().places(rung) + (1 if is_last_cut else 0)

    def contenders(self, ranked: list[int], folds: Sequence[int]) -> list[int]:
        """The leader, and those who might yet beat it by enough to matter."""
        if len(ranked) < 2 or not self.agreement.folds_agree:
            return ranked
        scores, spread = self.scores(ranked, self.ladder.top, folds), self.spread()
        noise = self._noise(max(2, len(folds)))
        if noise is None or (not noise and len(folds) == 1):
            noise = _NOISE_BEFORE_A_SECOND_FOLD * spread
        gaps, n_folds = scores[0].mean() - scores.mean(axis=1), len(self.ladder.all_folds)
        return ranked[:1] + [
            rival
            for rival, gap in zip(ranked[1:], gaps[1:], strict=True)
            if expected_gain(gap, noise, len(folds), n_folds) > _NEGLIGIBLE_GAIN * spread
            or (gap == 0 and len(folds) == 1)  # A tie on one fold prunes nobody.
            or rival == self.field.protected
        ]

    def _noise(self, n_folds: int) -> float | None:
        """The `fold_noise` of the latest finalists that were scored on the first `n_folds`."""
        top = self.ladder.top
        entered = [
            each for each, folds in self.ladder.entries[top].items() if len(folds) >= n_folds
        ]
        scores = self.scores(
            entered[-_MOST_FOR_NOISE:], top, self.agreement.order[:n_folds]
        ).reshape(-1, n_folds)
        scores = scores[np.isfinite(scores).all(axis=1)]
        return fold_noise(scores) if len(scores) > 1 else None

    def spread(self) -> float:
        """The distance from the first rung's median score to its best."""
        scores = np.array([self.ladder.score(candidate, 0) for candidate in self.ladder.entries[0]])
        scores = scores[np.isfinite(scores)]
        return float(scores.max() - np.median(scores)) if len(scores) else 0.0

    def scores(self, candidates: Sequence[int], rung: int, folds: Sequence[int]) -> Scores:
        return np.array([self.ladder.fold_scores(each, rung, folds) for each in candidates])

    @property
    def grows_folds(self) -> bool:
        """Whether the last two rungs differ only in their folds."""
        return self.rungs[0].n_folds < len(self.ladder.all_folds)

    def sure_winner(self) -> Entry | None:
        return Entry(self._finalists[0], self.ladder.top) if len(self._finalists) == 1 else None

    def likely_jobs(self) -> list[Job]:
        """The leader's folds, once fits are at full size."""
        if not self.grows_folds or not self.ladder.entries[self.ladder.top - 1]:
            return []
        leaders = self._finalists or self.ladder.ranked(self.ladder.top - 1)
        return (
            self.ladder.jobs(leaders[0], self.ladder.top, self.agreement.order) if leaders else []
        )

    def closing_entries(self) -> Iterator[Entry]:
        if self.ladder.incumbent is not None:
            yield Entry(self.ladder.incumbent, self.ladder.top)
            return
        yield from (Entry(entry.candidate, self.ladder.top) for entry in super().closing_entries())
        if self.needs_probe:  # Nobody has entered a rung yet.
            for by_fold in self.scores(self.probed, 0, self.ladder.all_folds).T:
                for place in np.argsort(-by_fold)[: np.isfinite(by_fold).sum()]:
                    yield Entry(self.probed[place], self.ladder.top)
