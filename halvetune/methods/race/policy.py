"""`race`: a sampler fills the first rung, promotion the others, and finals add the folds.

It runs one wave of candidates after another, and so is the same for any number of workers. Under a
time budget an idle worker does not wait for a wave to end, and takes the next candidate.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.policy import Field, Policy, Task, task_of
from halvetune.engine.second_chances import SecondChances
from halvetune.methods.race.finals import Finals, leaders_at_full_size
from halvetune.methods.race.fold_agreement import (
    FoldAgreement,
    Scores,
    fold_agreement,
    n_probed,
    unchecked,
)
from halvetune.methods.race.promotion import LayoutOf, Promotion
from halvetune.methods.race.sampler import Sampler

# docs/benchmarks.md has the replay's figures for other values of these two.
# A budget that is too short for the planned race gives the first rung this share of its time, and
# the other rungs equal shares of the rest.
_TIME_FOR_THE_FIRST_RUNG = 0.3
_TIME_FOR_THE_PROBE = 0.05  # It is given up after this share, and at worst takes twice that.
# A budget goes on without waiting for this share of a rung's entrants: the last of a wave of three.
_MOST_OUTSTANDING = 0.35


class _Wave(NamedTuple):
    candidates: Sequence[int]
    rung: int
    n_folds: int
    n_chances: int | None = 0  # The second chances that are given beside it; None for all.


class Race(Policy):
    def __init__(self, ladder: Ladder, field: Field, layout_of: LayoutOf, sampler: Sampler) -> None:
        super().__init__(ladder, field)
        self._full = ladder.schedule.first_full_rung
        places = [rung.n_candidates for rung in self.rungs[: self._full + 1]]
        self._sampler = sampler
        self._promotion = Promotion(places, layout_of)
        self._finals = Finals(ladder, self._promotion.first_of_each_family)
        self._chances = SecondChances(ladder, self._full)
        self._agreement = FoldAgreement(ladder.all_folds, 1, folds_agree=True)
        self._probed = Random(0).sample(range(places[0]), n_probed(ladder.schedule))
        self._is_probing = bool(self._probed)
        self._queued: list[deque[int]] = [deque() for _ in places]  # Promoted, but not yet started.
        self._busy: list[set[int]] = [set() for _ in self.rungs]
        self._recalled: dict[Entry, None] = {}
        self._is_spent = not ladder.schedule.anytime
        if ladder.schedule.anytime:
            if field.protected is not None:  # It does not wait for the probe.
                self.new_tasks.append(task_of(ladder.top_jobs(field.protected)))
            self.new_tasks.append(self._open())

    def conclude(self) -> Task:
        if not self.ladder.schedule.anytime:
            yield from self._open()
        while wave := next(self._waves(range(len(self.rungs)), whole=True), None):
            yield from self._run(wave._replace(n_chances=None))

    def start_more(self) -> bool:
        if self._is_probing:
            return False
        spent, rungs = self.field.time_spent(), range(len(self.rungs))
        in_time = [rung for rung in rungs if spent < self._deadline(rung)]
        late = ([rung] for rung in reversed(rungs) if rung not in in_time)
        waves = chain(self._waves(in_time), *map(self._waves, late), self._long_shots())
        if wave := next(waves, None):
            self.new_tasks.append(self._run(wave))
        self._is_spent = not (wave or any(self._busy))
        return wave is not None

    def is_spent(self) -> bool:
        return self._is_spent

    def recall(self, job: Job) -> None:
        """Under a budget, resuming restores who is on each rung, and replays no decisions.

        They depended on timing, which a replay cannot reproduce.
        """
        rung = next((n for n, r in enumerate(self.rungs) if r.n_resources == job.resource), None)
        if self.ladder.schedule.anytime and rung is not None and not job.is_baseline:
            self._recalled[Entry(job.candidate, rung)] = None

    def after_recall(self) -> None:
        if self.ladder.schedule.anytime and not self._is_probing:
            self._restore()

    def sure_winner(self) -> Entry | None:
        is_last = self._busy[-1] and not any(self._busy[:-1]) and self._has_started_all
        is_sure = is_last and not self.ladder.schedule.open_ended
        winner = self._finals.sole_contender() if is_sure else None
        return None if winner is None else Entry(winner, self.ladder.top)

    def likely_jobs(self) -> list[Job]:
        """The finalists' further folds, in the order in which they may be asked for."""
        ladder = self.ladder
        if self._full == ladder.top or not self._full:
            return []
        leaders = (
            self._finals.contenders or ladder.ranked(self._full)[: self.rungs[-1].n_candidates]
        )
        by_leader = [ladder.jobs(each, ladder.top, self._agreement.order) for each in leaders]
        return [job for jobs in zip(*by_leader, strict=True) for job in jobs]

    def winning_rung(self, rung: int) -> int:
        return self.ladder.top

    def closing_entries(self) -> Iterator[Entry]:
        top = self.ladder.top
        yield from (Entry(each, top) for each in leaders_at_full_size(self.ladder))
        yield from super().closing_entries()
        if self._is_probing:  # Nobody has entered a rung yet.
            for by_fold in self._probe_scores().T:
                for place in np.argsort(-by_fold)[: np.isfinite(by_fold).sum()]:
                    yield Entry(self._probed[place], top)

    def _open(self) -> Task:
        ladder = self.ladder
        if self._is_probing:
            yield from self._probe()
        if ladder.schedule.anytime:
            self._recalled |= dict.fromkeys(Entry(each, 0) for each in self._probed)
            self._restore()
        if self.field.protected is not None:
            yield from self._run(_Wave([self.field.protected], ladder.top, len(ladder.all_folds)))

    def _probe(self) -> Task:
        """Where folds are not shuffled, find out how many of them it takes to rank candidates."""
        ladder, n_least = self.ladder, self.rungs[0].n_folds
        n_asked = 1 if ladder.schedule.anytime else len(self._probed)
        while self._is_probing:
            yield [j for c in self._probed[:n_asked] for j in ladder.jobs(c, 0, ladder.all_folds)]
            if n_asked >= len(self._probed):
                self._agreement = fold_agreement(self._probe_scores(), n_least)
            elif self.field.time_spent() > _TIME_FOR_THE_PROBE:
                del self._probed[n_asked:]
                self._agreement = unchecked(ladder.all_folds, n_least)
            self._is_probing, n_asked = n_asked < len(self._probed), 2 * n_asked

    def _probe_scores(self) -> Scores:
        ladder = self.ladder
        return np.array([ladder.fold_scores(each, 0, ladder.all_folds) for each in self._probed])

    def _restore(self) -> None:
        recalled, self._recalled, ladder = self._recalled, {}, self.ladder
        waves = [self._wave([candidate], rung) for candidate, rung in recalled]
        if ladder.incumbent is not None:
            waves.append(_Wave([ladder.incumbent], ladder.top, len(ladder.all_folds)))
        self.new_tasks.extend(map(self._run, waves))

    def _waves(self, rungs: Sequence[int], *, whole: bool = False) -> Iterator[_Wave]:
        """The next wave of the lowest of these rungs that has one; or only its first candidate."""
        for rung in rungs:
            if rung > self._full:
                may_drop = self._agreement.folds_agree and not self.field.completes_finalists
                due, n_folds = self._finals.wave(self._busy[-1], may_drop)
                if due:
                    yield _Wave(due if whole else due[:1], rung, n_folds)
            elif queued := self._queue(rung, whole):
                n_taken = len(queued) if whole else 1
                yield self._wave([queued.popleft() for _ in range(n_taken)], rung)
            elif whole and self._chances.are_due(rung):
                yield self._wave([], rung)
            if self._is_outstanding(rung):
                return

    def _queue(self, rung: int, whole: bool) -> deque[int]:
        queued = self._queued[rung]
        if not rung:
            while not self._has_started_the_planned and (whole or not queued):
                if (entry := self._sampler.ask()) is None:
                    break
                queued.append(entry.candidate)
        elif not (queued or self._is_outstanding(rung)):
            self._promotion.rank_the_field(is_whole=self._has_started_all and not self._busy[0])
            # Finalists may fail on a later fold.
            is_empty = self._full == rung < self.ladder.top and self._finals.have_all_failed
            queued += self._promotion.wave(rung, needs_more=is_empty and not self._busy[rung])
        return queued

    def _long_shots(self) -> Iterator[_Wave]:
        """Under a budget, these wait until the race itself has nothing to start."""
        for rung in filter(self._chances.are_due, range(len(self.rungs))):
            yield self._wave([], rung)._replace(n_chances=1)
        if entry := self._sampler.ask():
            yield self._wave([entry.candidate], entry.rung)

    def _wave(self, candidates: Sequence[int], rung: int) -> _Wave:
        return _Wave(candidates, rung, max(self.rungs[rung].n_folds, self._agreement.n_folds))

    def _run(self, wave: _Wave) -> Task:
        (candidates, rung, n_folds, n_chances), ladder = wave, self.ladder
        folds = self._agreement.order[:n_folds]
        self._busy[rung].update(candidates)
        jobs = ladder.enter(candidates, rung, folds)
        cured = yield from self._chances.give(rung, jobs, n_chances)
        self._busy[rung].difference_update(candidates)
        for candidate in candidates:
            self._tell(Entry(candidate, rung), folds)
        self._chances.note(candidates, rung)
        if joining := [each for each in cured if each not in ladder.entries[rung]]:
            yield from self._run(self._wave(joining, rung))

    def _tell(self, entry: Entry, folds: Sequence[int]) -> None:
        scores, results = self.ladder.fold_scores(*entry, folds), self.ladder.finished(*entry)
        if entry.rung <= self._full:
            score, overfit = self.ladder.score(*entry), fmean([r.overfit for r in results] or [0])
            self._sampler.tell(entry, score, sum(result.seconds for result in results))
            self._promotion.tell(entry, score, overfit)
        if self._full <= entry.rung and self._full < self.ladder.top:
            self._finals.tell(entry.candidate, scores, is_first_look=entry.rung == self._full)

    def _deadline(self, rung: int) -> float:
        """The share of a budget's time after which higher rungs come first."""
        if rung >= self._full:
            return np.inf
        return _TIME_FOR_THE_FIRST_RUNG + (1 - _TIME_FOR_THE_FIRST_RUNG) * rung / self._full

    def _is_outstanding(self, rung: int) -> bool:
        return len(self._busy[rung]) > _MOST_OUTSTANDING * len(self.ladder.entries[rung])

    @property
    def _has_started_the_planned(self) -> bool:
        return len(self._sampler.started) >= self.rungs[0].n_candidates

    @property
    def _has_started_all(self) -> bool:
        return len(self._sampler.started) >= len(self.field.candidates)
