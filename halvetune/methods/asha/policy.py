"""Asynchronous halving, deciding each arrival as Optuna's `SuccessiveHalvingPruner` does."""

import math
from bisect import insort
from collections import deque

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Ladder
from halvetune.engine.policy import Field, Policy, Task
from halvetune.engine.second_chances import SecondChances


class Asha(Policy):
    def __init__(self, ladder: Ladder, field: Field, bootstrap_count: int = 0) -> None:
        super().__init__(ladder, field)
        self._bootstrap_count = bootstrap_count
        self._unstarted = deque(field.protected_first(field.candidates))
        self._scores: list[list[float]] = [[] for _ in self.rungs]  # Ascending.
        self._held: list[list[int]] = [[] for _ in self.rungs]  # Until `bootstrap_count` is passed.

    def start_more(self) -> bool:
        if not self._unstarted:
            return False
        self.new_tasks.append(self._trial(self._unstarted.popleft(), 0))
        return True

    def is_spent(self) -> bool:
        return not self._unstarted

    def recall(self, job: Job) -> None:
        if not job.is_baseline and job.candidate not in self.ladder.entries[0]:
            last = self._unstarted.index(job.candidate) if job.candidate in self._unstarted else -1
            for _ in range(last + 1):
                self.start_more()

    def conclude(self) -> Task:
        """Promote each rung's best that does not fail, so that the last rung has a winner."""
        ladder = self.ladder
        for rung in range(ladder.top):
            yield from self._promote_one(ladder.ranked(rung), rung + 1)
        for rung in reversed(range(ladder.top)):
            if not ladder.ranked(ladder.top):
                yield from self._promote_one(ladder.ranked(rung), ladder.top)

    def _promote_one(self, ranked: list[int], rung: int) -> Task:
        for candidate in ranked:
            yield self.ladder.enter([candidate], rung, self.ladder.all_folds)
            if not math.isnan(self.ladder.score(candidate, rung)):
                return

    def _trial(self, candidate: int, first_rung: int) -> Task:
        ladder, chances = self.ladder, SecondChances(self.ladder)
        for rung in range(first_rung, len(self.rungs)):
            if candidate in ladder.entries[rung]:
                return
            if chances.are_due(rung) and not (yield from chances.give(rung)):
                if chances.are_due(rung + 1):
                    continue
                return
            yield ladder.enter([candidate], rung, ladder.all_folds)
            if not self._arrive(candidate, rung):
                chances.note([candidate], rung)
                if not chances.are_due(rung + 1):
                    return

    def _arrive(self, candidate: int, rung: int) -> bool:
        """Record the candidate's score, and say whether it goes on."""
        score = self.ladder.score(candidate, rung)
        if math.isnan(score):
            return False
        insort(self._scores[rung], score)
        is_protected = candidate == self.field.protected
        if len(self._scores[rung]) <= self._bootstrap_count:
            self._held[rung].append(candidate)
            return is_protected
        held, self._held[rung] = self._held[rung], []
        self.new_tasks += [self._trial(c, rung + 1) for c in held if self._is_promotable(c, rung)]
        return is_protected or self._is_promotable(candidate, rung)

    def _is_promotable(self, candidate: int, rung: int) -> bool:
        scores = self._scores[rung]
        places = max(1, len(scores) // self.ladder.schedule.factor)
        return self.ladder.score(candidate, rung) >= scores[-places]
