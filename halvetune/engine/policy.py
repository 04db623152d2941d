"""What every method shares. A method is a few tasks over the ladder."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder

# A task yields the jobs that it needs, and goes on when each has a result or is set aside.
Task = Generator[list[Job], None, None]


def task_of(jobs: list[Job]) -> Task:
    yield jobs


@dataclass(frozen=True)
class Field:
    """Who takes part."""

    candidates: Sequence[int]  # In the order in which to try them.
    protected: int | None = None  # One of the candidates; it is never cut.
    baselines: Sequence[int] = ()  # Scored on the last rung, to compare the winner with.
    time_spent: Callable[[], float] = lambda: 0.0  # The share of a budget's time for searching.
    completes_finalists: bool = False  # The winner is picked among them, by more than the score.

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
        """Whom to refit and score on all folds if the search must end now; best first."""
        ladder = self.ladder
        if ladder.incumbent is not None:
            yield Entry(ladder.incumbent, ladder.top)
        ranking = ladder.ranking()
        scored = filter(ladder.is_scored, ranking)
        begun = (e for e in ranking if not ladder.is_scored(e) and ladder.is_promising(*e))
        for candidate, rung in chain(scored, begun):
            closing = Entry(candidate, self.winning_rung(rung))
            if not any(result.error for result in ladder.finished(*closing)):
                yield closing

    def winning_rung(self, rung: int) -> int:
        """Where a leader of `rung` is scored, to be the winner of a search that is cut short."""
        return rung
