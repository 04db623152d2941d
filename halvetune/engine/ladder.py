"""Who has entered which rung, with what results, and the one ranking that all methods share."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from halvetune.engine.jobs import Job, Result
from halvetune.engine.schedule import Schedule


class Entry(NamedTuple):
    candidate: int
    rung: int


class _Standing(NamedTuple):
    """An entry's place on its rung; the least is the best. The ranking is defined here alone."""

    has_failed: bool
    # Means over different folds do not compare, so a finalist that was dropped ranks lower.
    n_folds_lacking: int
    losses: tuple[float, ...]  # Minus its mean so far, then minus its score on each rung below.
    candidate: int
    is_scored: bool  # All of the entry's folds have a score.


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
        # Each repeated candidate, to the first of its kind, whose fits it shares.
        self.twins = twins
        self._repeats: dict[int, list[int]] = defaultdict(list)
        for twin, first in twins.items():
            self._repeats[first].append(twin)
        self._new_entries: dict[tuple[int, int], tuple[int, ...]] = {}
        # Standings are worked out again only for candidates that have changed, so that ranking
        # again and again costs little, however many there are.
        self._standings: list[dict[int, _Standing]] = [{} for _ in schedule.rungs]
        self._changed: set[int] = set()
        self._n_scored_at_top: Counter[int] = Counter()

    def record(self, result: Result) -> None:
        candidate, resource, _ = result.job
        is_at_top = resource == self.schedule.rungs[-1].n_resources and not result.job.is_baseline
        is_new = result.job not in self.results
        self.results[result.job] = result
        self._changed.add(candidate)
        if is_at_top and is_new and not result.error:
            self._n_scored_at_top[candidate] += 1
            if self._n_scored_at_top[candidate] == len(self.all_folds):
                rivals = [candidate] if self.incumbent is None else [self.incumbent, candidate]
                self.incumbent = max(
                    rivals, key=lambda each: sum(self.fold_scores(each, self.top, self.all_folds))
                )

    def first_twin(self, candidate: int) -> int:
        return self.twins.get(candidate, candidate)

    def jobs(self, candidate: int, rung: int, folds: Iterable[int]) -> list[Job]:
        first_twin = self.first_twin(candidate)
        resource = self.schedule.rungs[rung].n_resources
        return [Job(first_twin, resource, fold) for fold in folds]

    def top_jobs(self, candidate: int) -> list[Job]:
        return self.jobs(candidate, self.top, self.all_folds)

    def enter(self, candidates: Iterable[int], rung: int, folds: Sequence[int]) -> list[Job]:
        """Put candidates on a rung, to be judged on `folds`; gives the jobs that this takes."""
        jobs = []
        for candidate in candidates:
            earlier = self.entries[rung].get(candidate, ())
            now = self.entries[rung][candidate] = tuple(sorted({*earlier, *folds}))
            if now != earlier:
                self._new_entries[candidate, rung] = now
                self._changed.add(self.first_twin(candidate))
            jobs += self.jobs(candidate, rung, dict.fromkeys((*folds, *earlier)))
        return jobs

    def at_full_resource(self) -> list[int]:
        """The candidates with a score there on any fold, entered or not."""
        return list(self._n_scored_at_top)

    def enter_incumbent(self) -> None:
        if self.incumbent is not None:
            self.enter([self.incumbent], self.top, self.all_folds)

    def enter_leftovers(self) -> None:
        """Put fits that no entry accounts for on the first rung of their resource."""
        self.enter_incumbent()
        entered = {
            self.jobs(candidate, rung, [0])[0][:2]
            for rung, entrants in enumerate(self.entries)
            for candidate in entrants
        }
        leftovers = defaultdict(list)
        for job in self.results:
            if not job.is_baseline and job[:2] not in entered:
                leftovers[job[:2]].append(job.fold)
        rungs = self.schedule.rungs
        for (candidate, resource), folds in leftovers.items():
            place = next(n for n, rung in enumerate(rungs) if rung.n_resources == resource)
            takes_all_folds = rungs[place].n_folds == len(self.all_folds)
            self.enter([candidate], place, self.all_folds if takes_all_folds else folds)

    def take_new_entries(self) -> dict[tuple[int, int], tuple[int, ...]]:
        """Those made or given more folds since the last call, by candidate and rung."""
        taken, self._new_entries = self._new_entries, {}
        return taken

    def clear_entries(self) -> None:
        self.entries = [{} for _ in self.entries]
        self._standings = [{} for _ in self.entries]
        self._new_entries = {}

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

    def begun_folds(self) -> dict[Entry, tuple[int, ...]]:
        """The folds that each begun entry was entered with."""
        return {each: self.entries[each.rung][each.candidate] for each in self.begun_entries()}

    def fold_scores(self, candidate: int, rung: int, folds: Iterable[int]) -> list[float]:
        """NaN where a fit failed or has not finished."""
        jobs = self.jobs(candidate, rung, folds)
        return [self.results[job].score if job in self.results else math.nan for job in jobs]

    def score(self, candidate: int, rung: int) -> float:
        """The mean over the entry's folds; NaN unless all of them have scored."""
        folds = self.entries[rung].get(candidate)
        if not folds:
            return math.nan
        return _mean(self.fold_scores(candidate, rung, folds))

    def mean_so_far(self, entry: Entry) -> float:
        """Over the folds that have finished; NaN if none has, or one has failed."""
        return _mean([result.score for result in self.finished(*entry)])

    def ranked(self, rung: int, candidates: Iterable[int] | None = None) -> list[int]:
        """Those with a score, best first; ties fall to lower rungs, then to the lower number."""
        standings = self._current_standings()[rung]
        chosen = standings.keys() if candidates is None else standings.keys() & candidates
        in_order = sorted(standings[candidate] for candidate in chosen)
        return [each.candidate for each in in_order if each.is_scored]

    def ranking(self, winner: Entry | None = None) -> list[Entry]:
        """Every entry with a finished fit: the winner, and then from the top rung down."""
        entries = [
            Entry(each.candidate, rung)
            for rung, standings in reversed(list(enumerate(self._current_standings())))
            for each in sorted(standings.values())
        ]
        return sorted(entries, key=lambda entry: entry != winner)

    def leaders(self, n: int, winner: Entry | None = None) -> list[Entry]:
        """The first `n` candidates of the ranking, on their highest rung, unless they failed it."""
        leaders = [winner] if winner and self.is_promising(*winner) else []
        placed = {entry.candidate for entry in leaders}
        for rung, standings in reversed(list(enumerate(self._current_standings()))):
            rest = (s for c, s in standings.items() if c not in placed and not s.has_failed)
            leaders += [Entry(s.candidate, rung) for s in heapq.nsmallest(n - len(leaders), rest)]
            if len(leaders) >= n:
                break
            placed.update(standings)
        return leaders

    def leader(self, winner: Entry | None = None) -> Entry | None:
        return next(iter(self.leaders(1, winner)), None)

    def is_scored(self, entry: Entry) -> bool:
        """Whether it has a score on every fold that it was entered with."""
        standing = self._current_standings()[entry.rung].get(entry.candidate)
        return standing is not None and standing.is_scored

    def is_promising(self, candidate: int, rung: int) -> bool:
        """Whether some of its fits have finished, and none has failed."""
        results = self.finished(candidate, rung)
        return bool(results) and not any(result.error for result in results)

    def highest_begun(self, entry: Entry) -> Entry | None:
        """The candidate on the highest rung up to this one where it has a finished fit."""
        entries = (Entry(entry.candidate, rung) for rung in reversed(range(entry.rung + 1)))
        return next((each for each in entries if self.finished(*each)), None)

    def is_whole(self, entry: Entry) -> bool:
        """Whether it has a score on every fold."""
        return not np.isnan(self.fold_scores(*entry, self.all_folds)).any()

    def catch_up(self) -> None:
        """Rank those who have changed. Whatever reads the ranking does this by itself."""
        while self._changed:
            first = self._changed.pop()
            for candidate in (first, *self._repeats.get(first, ())):
                self._update_standings(candidate)

    def _current_standings(self) -> list[dict[int, _Standing]]:
        self.catch_up()
        return self._standings

    def _update_standings(self, candidate: int) -> None:
        below: tuple[float, ...] = ()
        for rung, entrants in enumerate(self.entries):
            loss = math.inf
            if candidate in entrants and (results := self.finished(candidate, rung)):
                mean = _mean([result.score for result in results])
                so_far = math.inf if math.isnan(mean) else -mean
                loss = so_far if len(results) == len(entrants[candidate]) else math.inf
                self._standings[rung][candidate] = _Standing(
                    has_failed=math.isnan(mean),
                    n_folds_lacking=len(self.all_folds) - len(results),
                    losses=(so_far, *below),
                    candidate=candidate,
                    is_scored=loss < math.inf,
                )
            below = (loss, *below)


def _mean(scores: list[float]) -> float:
    # NumPy's order of addition, so that near ties fall as they do in scikit-learn.
    return float(np.add.reduce(scores)) / len(scores) if scores else math.nan
