"""What every method shares. A method is a few tasks over the ladder."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder

# On each rung, for when the best is too slow to finish in time. More take longer to weigh up.
_N_FALLBACKS = 3

# A task yields the jobs that it needs, and goes on when all of them have results.
Task = Generator[list[Job], None, None]

# Picks a candidate, given the scores on each rung and all candidates that have been started.
Guide = Callable[[Sequence[Mapping[int, float]], Set[int]], int | None]


@dataclass(frozen=True)
class Field:
    """Who takes part."""

    candidates: Sequence[int]
    protected: int | None = None  # One of the candidates; it is never cut.
    baselines: Sequence[int] = ()  # Scored on the last rung, to compare the winner with.
    guide: Guide | None = None

    def protected_first(self, candidates: Sequence[int]) -> list[int]:
        """So that a time budget cannot end before its turn."""
        return sorted(candidates, key=lambda candidate: candidate != self.protected)


class Policy(ABC):
    def __init__(self, ladder: Ladder, field: Field) -> None:
        self.ladder = ladder
        self.field = field
        self.rungs = ladder.schedule.rungs
        self.new_tasks: deque[Task] = deque()

    @abstractmethod
    def conclude(self) -> Task:
        """The task that runs once nothing else does, and after which the leader is the winner."""

    def start_more(self) -> bool:
        """A worker is idle: add to `new_tasks`, if there is anything to start."""
        return False

    def is_spent(self) -> bool:
        """Whether `start_more` has run out of candidates."""
        return True

    def recall(self, job: Job) -> None:  # noqa: B027
        """`job` is about to be replayed: start the task that once asked for it."""

    def after_recall(self) -> None:  # noqa: B027
        """All earlier results have been replayed."""

    def likely_jobs(self) -> list[Job]:
        """Jobs that will probably be asked for, to fill workers that would otherwise wait."""
        return []

    def sure_winner(self) -> Entry | None:
        """The winner, if only a failure can still change it."""
        return None

    def closing_entries(self) -> Iterator[Entry]:
        """Whom to score on all folds, and on which rung, if the search must end now; best first."""
        ladder = self.ladder
        for rung in reversed(range(len(self.rungs))):
            yield from (Entry(each, rung) for each in ladder.ranked(rung)[:_N_FALLBACKS])
        begun = (Entry(each, 0) for each in ladder.entries[0] if ladder.is_promising(each, 0))
        yield from islice(begun, 1)

    def retrial(self, candidate: int, rung: int) -> int | None:
        """The fold to try on more rows, if the candidate may have been held back by too few."""
        results = self.ladder.finished(candidate, rung)
        suspects = [result for result in results if result.error] or results
        stunted = suspects and all(result.stunted for result in suspects)
        return suspects[0].job.fold if stunted else None

    def is_cured(self, candidate: int, rung: int, fold: int) -> bool:
        result = self.ladder.results[self.ladder.jobs(candidate, rung, [fold])[0]]
        return not (result.error or result.stunted)
