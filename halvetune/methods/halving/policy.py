"""Synchronous successive halving. With a single rung, it is a full search."""

from collections.abc import Generator, Sequence

from halvetune.engine.jobs import Job
from halvetune.engine.policy import Policy, Task


class Halving(Policy):
    def conclude(self) -> Task:
        promoted = list(self.field.candidates)
        reserves: list[int] = []  # Those who were cut, best first.
        retrials: dict[int, int] = {}
        for rung in range(len(self.rungs)):
            entrants = yield from self._admit(promoted, retrials, rung)
            while not (ranked := self.ladder.ranked(rung, entrants)) and reserves:
                # Everyone failed here, which says nothing against those who were cut below.
                places = self.rungs[rung].n_candidates
                called, reserves = reserves[:places], reserves[places:]
                yield from self.judge(called, rung)
                entrants = list(dict.fromkeys(entrants + called))
            if rung < self.ladder.top:
                promoted = self.survivors(ranked, rung)
                going_on = set(promoted)
                for candidate in entrants:
                    fold = self.retrial(candidate, rung)
                    if fold is not None and candidate not in going_on:
                        retrials[candidate] = fold
                reserves = [c for c in ranked if c not in going_on] + reserves

    def folds(self, rung: int) -> Sequence[int]:
        return self.ladder.all_folds

    def judge(self, entrants: list[int], rung: int) -> Task:
        yield self.ladder.enter(self.field.protected_first(entrants), rung, self.folds(rung))

    def places(self, rung: int) -> int:
        """How many go on from `rung`."""
        return self.rungs[rung + 1].n_candidates

    def survivors(self, ranked: list[int], rung: int) -> list[int]:
        if len({self.ladder.score(candidate, rung) for candidate in ranked}) <= 1:
            return ranked  # If all tie, there is no ground for pruning any.
        places = self.places(rung)
        return [c for place, c in enumerate(ranked) if place < places or c == self.field.protected]

    def _admit(
        self, promoted: list[int], retrials: dict[int, int], rung: int
    ) -> Generator[list[Job], None, list[int]]:
        """Judge the promoted, and those that failed on fewer rows but work on this rung's."""
        yield [job for c, fold in retrials.items() for job in self.ladder.jobs(c, rung, [fold])]
        cured = [c for c, fold in retrials.items() if self.is_cured(c, rung, fold)]
        for candidate in cured:
            del retrials[candidate]
        entrants = list(dict.fromkeys(promoted + cured))
        yield from self.judge(entrants, rung)
        return entrants
