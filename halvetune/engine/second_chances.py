"""A candidate that raised or predicted a constant on few rows is tried on one fold of more."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from itertools import islice

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Ladder


class SecondChances:
    def __init__(self, ladder: Ladder, last_rung: int | None = None) -> None:
        self._ladder = ladder
        self._last_rung = ladder.top if last_rung is None else last_rung
        self._due: dict[int, dict[int, int]] = defaultdict(dict)  # By rung: each one's fold.

    def note(self, candidates: Iterable[int], rung: int) -> None:
        """These have been on the rung."""
        for candidate in candidates:
            results = self._ladder.finished(candidate, rung)
            suspects = [result for result in results if result.error] or results
            if suspects and all(result.stunted for result in suspects):
                self._put_off(candidate, suspects[0].job.fold, rung)

    def are_due(self, rung: int) -> bool:
        return bool(self._due.get(rung))

    def give(
        self, rung: int, beside: Sequence[Job] = (), at_most: int | None = None
    ) -> Generator[list[Job], None, list[int]]:
        """Gives those that work on this rung. The others are due on the next."""
        waiting, cured = self._due[rung], []
        due = {each: waiting.pop(each) for each in list(islice(waiting, at_most))}
        trials = {c: self._ladder.jobs(c, rung, [fold])[0] for c, fold in due.items()}
        yield [*beside, *trials.values()]
        for candidate, job in trials.items():
            result = self._ladder.results.get(job)
            if result and not (result.error or result.stunted):
                cured.append(candidate)
            elif result:
                self._put_off(candidate, job.fold, rung)
        return cured

    def _put_off(self, candidate: int, fold: int, rung: int) -> None:
        if rung < self._last_rung:
            self._due[rung + 1][candidate] = fold
