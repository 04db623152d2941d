"""Who has entered which rung, with what results, and the one ranking that all methods share."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from halvetune.engine.jobs import Job, Result
from halvetune.engine.schedule import Schedule


class Entry(NamedTuple):
    candidate: int
    rung: int


class Ladder:
    """Decisions read a result only through an entry, so one that came early changes nothing."""

    def __init__(self, schedule: Schedule, twins: Mapping[int, int]) -> None:
        self.schedule = schedule
        self.top = len(schedule.rungs) - 1
        self.all_folds = tuple(range(schedule.n_folds))
        self.results: dict[Job, Result] = {}
        self.entries: list[dict[int, tuple[int, ...]]] = [{} for _ in schedule.rungs]
        # The best with every fold of the top rung, entered or not: for a search that is cut short.
        self.incumbent: int | None = None
        self._twins = twins
        self._n_scored_at_top: Counter[int] = Counter()

    def record(self, result: Result) -> None:
        candidate, resource, _ = result.job
        is_at_top = resource == self.schedule.rungs[-1].n_resources and not result.job.is_baseline
        is_new = result.job not in self.results
        self.results[result.job] = result
        if is_at_top and is_new and not result.error:
            self._n_scored_at_top[candidate] += 1
            if self._n_scored_at_top[candidate] == len(self.all_folds):
                rivals = [candidate] if self.incumbent is None else [self.incumbent, candidate]
                self.incumbent = max(
                    rivals, key=lambda each: sum(self.fold_scores(each, self.top, self.all_folds))
                )

    def jobs(self, candidate: int, rung: int, folds: Iterable[int]) -> list[Job]:
        first_twin = self._twins.get(candidate, candidate)
        resource = self.schedule.rungs[rung].n_resources
        return [Job(first_twin, resource, fold) for fold in folds]

    def top_jobs(self, candidate: int) -> list[Job]:
        return self.jobs(candidate, self.top, self.all_folds)

    def enter(self, candidates: Iterable[int], rung: int, folds: Sequence[int]) -> list[Job]:
        """Put candidates on a rung, to be judged on `folds`; gives the jobs that this takes."""
        jobs = []
        for candidate in candidates:
            earlier = self.entries[rung].get(candidate, ())
            self.entries[rung][candidate] = tuple(sorted({*earlier, *folds}))
            jobs += self.jobs(candidate, rung, dict.fromkeys((*folds, *earlier)))
        return jobs

    def enter_incumbent(self) -> None:
        if self.incumbent is not None:
            self.enter([self.incumbent], self.top, self.all_folds)

    def finished(self, candidate: int, rung: int) -> list[Result]:
        jobs = self.jobs(candidate, rung, self.entries[rung].get(candidate, ()))
        return [self.results[job] for job in jobs if job in self.results]

    def begun_entries(self) -> list[Entry]:
        """Those with a finished fit: the rows of `cv_results`."""
        return [
            Entry(candidate, rung)
            for rung, entrants in enumerate(self.entries)
            for candidate in sorted(entrants)
            if self.finished(candidate, rung)
        ]

    def fold_scores(self, candidate: int, rung: int, folds: Iterable[int]) -> list[float]:
        """NaN where a fit failed or has not finished."""
        jobs = self.jobs(candidate, rung, folds)
        return [self.results[job].score if job in self.results else math.nan for job in jobs]

    def score(self, candidate: int, rung: int) -> float:
        """The mean over the entry's folds; NaN unless all of them have scored."""
        folds = self.entries[rung].get(candidate)
        if not folds:
            return math.nan
        # NumPy's order of addition, so that near ties fall as they do in scikit-learn.
        return float(np.add.reduce(self.fold_scores(candidate, rung, folds))) / len(folds)

    def ranked(self, rung: int, candidates: Iterable[int] | None = None) -> list[int]:
        """Those with a score, best first; ties fall to lower rungs, then to the lower number."""
        entrants = self.entries[rung] if candidates is None else candidates
        standings = {candidate: self._standing(candidate, rung) for candidate in entrants}
        scored = (candidate for candidate in standings if standings[candidate][1] < math.inf)
        return sorted(scored, key=standings.__getitem__)

    def is_promising(self, candidate: int, rung: int) -> bool:
        """Whether some of its fits have finished, and none has failed."""
        results = self.finished(candidate, rung)
        return bool(results) and not any(result.error for result in results)

    def is_whole(self, entry: Entry) -> bool:
        """Whether it has a score on every fold."""
        return not np.isnan(self.fold_scores(*entry, self.all_folds)).any()

    def _standing(self, candidate: int, rung: int) -> tuple[float, ...]:
        scores = (self.score(candidate, below) for below in range(rung, -1, -1))
        losses = (math.inf if math.isnan(score) else -score for score in scores)
        # Means over different folds do not compare: a finalist that was dropped ranks lower.
        return (-len(self.entries[rung].get(candidate, ())), *losses, candidate)
