"""Jobs that wait for a worker, kept so that each goes where its cached work is."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import count

from halvetune.engine.jobs import Job


@dataclass(frozen=True)
class Placement:
    """Jobs with one `bundle` share cached work, which the one with the lowest `turn` does best."""

    bundle: Callable[[Job], Hashable] = lambda job: job
    turn: Callable[[Job], int] = lambda job: 0


@dataclass
class _Bundle:
    age: int
    jobs: OrderedDict[Job, None] = field(default_factory=OrderedDict)


class Backlog:
    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._holder: dict[Hashable, int] = {}
        # Per worker, the bundles whose cached work it holds; under None, those of nobody.
        self._bundles: dict[int | None, OrderedDict[Hashable, _Bundle]] = defaultdict(OrderedDict)
        self._key_of: dict[Job, Hashable] = {}
        self._ages = count()

    def __len__(self) -> int:
        return len(self._key_of)

    def add(self, jobs: Iterable[Job]) -> None:
        for job in sorted(jobs, key=self._placement.turn):
            key = self._key_of[job] = self._placement.bundle(job)
            bundles = self._bundles[self._holder.get(key)]
            if key not in bundles:
                bundles[key] = _Bundle(next(self._ages))
            bundles[key].jobs[job] = None

    def discard(self, job: Job) -> None:
        if job in self._key_of:
            key = self._key_of.pop(job)
            bundles = self._bundles[self._holder.get(key)]
            del bundles[key].jobs[job]
            if not bundles[key].jobs:
                del bundles[key]

    def take(self, worker: int) -> Job | None:
        """From the oldest bundle that is this worker's or nobody's."""
        own, free = self._bundles[worker], self._bundles[None]
        heads = [next(iter(bundles.items())) for bundles in (own, free) if bundles]
        if not heads:
            return None
        key, bundle = min(heads, key=lambda head: head[1].age)
        if key in free:
            self._holder[key] = worker
            own[key] = free.pop(key)
            own.move_to_end(key, last=False)
        return self._pop(bundle)

    def steal(self) -> Job | None:
        """From another worker's last bundle: redoing cached work beats waiting."""
        busiest = max(self._bundles.values(), key=len, default=None)
        return self._pop(next(reversed(busiest.values()))) if busiest else None

    def _pop(self, bundle: _Bundle) -> Job:
        job = next(iter(bundle.jobs))
        self.discard(job)
        return job
