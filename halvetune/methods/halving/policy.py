"""Synchronous successive halving. With a single rung, it is a full search."""

from halvetune.engine.policy import Policy, Task
from halvetune.engine.second_chances import SecondChances


class Halving(Policy):
    def conclude(self) -> Task:
        promoted = list(self.field.candidates)
        reserves: list[int] = []  # Those who were cut, best first.
        chances = SecondChances(self.ladder)
        for rung in range(len(self.rungs)):
            cured = yield from chances.give(rung)
            entrants = list(dict.fromkeys(promoted + cured))
            yield from self._judge(entrants, rung)
            while not (ranked := self.ladder.ranked(rung, entrants)) and reserves:
                # Everyone failed here, which says nothing against those who were cut below.
                places = self.rungs[rung].n_candidates
                called, reserves = reserves[:places], reserves[places:]
                yield from self._judge(called, rung)
                entrants = list(dict.fromkeys(entrants + called))
            if rung < self.ladder.top:
                promoted = self._survivors(ranked, rung)
                going_on = set(promoted)
                chances.note((c for c in entrants if c not in going_on), rung)
                reserves = [c for c in ranked if c not in going_on] + reserves

    def _judge(self, entrants: list[int], rung: int) -> Task:
        yield self.ladder.enter(self.field.protected_first(entrants), rung, self.ladder.all_folds)

    def _survivors(self, ranked: list[int], rung: int) -> list[int]:
        if len({self.ladder.score(candidate, rung) for candidate in ranked}) <= 1:
            return ranked  # If all tie, there is no ground for pruning any.
        places = self.rungs[rung + 1].n_candidates
        return [c for place, c in enumerate(ranked) if place < places or c == self.field.protected]
