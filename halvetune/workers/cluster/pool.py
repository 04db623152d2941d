"""A cluster's slots as workers: who has which order, and what becomes of a lost host's."""

import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from queue import Empty

from halvetune.engine.jobs import Job, Result
from halvetune.errors import HalvetuneError
from halvetune.fitting.problem import Order, Problem, Report
from halvetune.workers.cluster.link import Link
from halvetune.workers.cluster.messages import Assignment, Cancellation, News, Welcome
from halvetune.workers.cluster.session import Cluster, Event, Session
from halvetune.workers.cluster.versions import installed
from halvetune.workers.local import share_problem
from halvetune.workers.scratch import reporting_scratch_errors, scratch_folder

_POLL_SECONDS = 0.05  # Longer wakes the process less often, and notices a signal later.
# So much work may wait behind a slot's running fit, to hide the trip to the cluster and back.
_BATCH_SECONDS = 0.25
_LONGEST_BATCH = 32  # Longer ones hide more of the trip, and are decided on older results.
# In the typical time of a fit. More follows a new rung sooner, and an outlier too.
_WEIGHT_OF_LAST_FIT = 0.3
# A lost host is seldom a fit's fault. A fit that was on this many lost hosts gets one to itself,
# and fails only if that is lost too.
_LOSSES_BEFORE_SUSPICION = 2


@dataclass
class _Task:
    order: Order
    timeout: float | None
    n_losses: int = 0

    @property
    def is_suspect(self) -> bool:
        return self.n_losses >= _LOSSES_BEFORE_SUSPICION


@dataclass
class _Slot:
    link: Link
    number: int  # Within its host.
    tasks: dict[Job, _Task] = field(default_factory=dict)


def welcome_for(
    libraries: Iterable[str], import_paths: set[str], modules: Mapping[str, Path]
) -> Welcome:
    sources = {}
    for name, path in modules.items():
        packages = name.split(".")[: None if path.stem == "__init__" else -1]
        sources["/".join([*packages, path.name])] = path.read_bytes()
    return Welcome(installed(libraries), import_paths, sources)


class ClusterWorkers:
    def __init__(
        self, problem: Problem, cluster: Cluster, welcome: Welcome, log_file: Path
    ) -> None:
        self._log_file = log_file
        self._slots: dict[int, _Slot] = {}
        self._hosts: dict[Link, list[_Slot]] = {}
        self._numbers = count()
        self._unassigned: dict[Job, _Task] = {}
        self._begun: dict[Job, float] = {}
        self._typical_seconds = 2 * _BATCH_SECONDS
        self._breakdown: Exception | None = None
        with ExitStack() as stack:
            with reporting_scratch_errors():
                folder = stack.enter_context(tempfile.TemporaryDirectory(dir=scratch_folder()))
            share_problem(problem, problem_file := Path(folder, "problem"))
            self._session = Session(cluster, welcome, problem_file)
            stack.callback(self._session.close)
            while not self._slots:
                self.collect(_POLL_SECONDS)
            self._resources = stack.pop_all()

    @property
    def n_workers(self) -> int:
        return len(self._slots)

    def idle(self) -> list[int]:
        if self._unassigned:
            return []
        depth, reserved = self._depth(), self._reserved()
        free = [
            (place, worker)
            for worker, slot in self._slots.items()
            if slot.link not in reserved
            for place in range(len(slot.tasks), depth)
        ]
        return [worker for _, worker in sorted(free)]  # Every empty slot comes first.

    def spare_threads(self) -> int:
        return max((sum(not s.tasks for s in slots) for slots in self._hosts.values()), default=0)

    def submit(self, worker: int, order: Order, timeout: float | None) -> None:
        self._assign(self._slots[worker], _Task(order, timeout))

    def collect(self, wait_seconds: float, /) -> list[Report]:
        if self._breakdown:
            raise self._breakdown
        events, reports = self._session.events, list[Report]()
        with suppress(Empty):
            reports += self._take_in(events.get(timeout=wait_seconds))
        for _ in range(events.qsize()):
            reports += self._take_in(events.get())
        self._reassign()
        return reports

    def running(self) -> dict[Job, float]:
        """A slot runs its tasks in turn, so one has begun when it is first seen at the front."""
        now, fronts = time.monotonic(), (islice(s.tasks, 1) for s in self._slots.values())
        self._begun = {job: self._begun.get(job, now) for front in fronts for job in front}
        return {job: now - since for job, since in self._begun.items()}

    def cancel(self, jobs: Collection[Job]) -> None:
        for job in jobs:
            self._unassigned.pop(job, None)
        for link in self._hosts:
            if held := [job for job in jobs if self._release(link, job)]:
                link.send(Cancellation(held))

    def close(self) -> None:
        self._resources.close()

    def _depth(self) -> int:
        if self.n_workers == 1:  # Then `asha` decides as it does with one job.
            return 1
        return 1 + int(_BATCH_SECONDS / max(self._typical_seconds, _BATCH_SECONDS / _LONGEST_BATCH))

    def _reserved(self) -> set[Link]:
        firsts = ((link, islice(slots[0].tasks.values(), 1)) for link, slots in self._hosts.items())
        return {link for link, tasks in firsts if any(task.is_suspect for task in tasks)}

    def _assign(self, slot: _Slot, task: _Task) -> None:
        slot.tasks[task.order.job] = task
        slot.link.send(Assignment(slot.number, task.order, task.timeout))

    def _release(self, link: Link, job: Job) -> _Task | None:
        return next((slot.tasks.pop(job) for slot in self._hosts[link] if job in slot.tasks), None)

    def _take_in(self, event: Event) -> Iterable[Report]:
        # An error is raised next time: first let the caller save the fits that have finished.
        if isinstance(event, Exception):
            self._breakdown = self._breakdown or event
            return ()
        link, news = event
        if news is None:
            return self._after_loss(link)
        if news.error:
            return self._take_in(HalvetuneError(f"Dask worker {link.address}: {news.error}"))
        if link not in self._hosts:
            self._hosts[link] = [_Slot(link, number) for number in range(link.n_slots)]
            self._slots |= {next(self._numbers): slot for slot in self._hosts[link]}
        return self._after_news(link, news)

    def _after_news(self, link: Link, news: News) -> Iterator[Report]:
        if news.printed:
            with suppress(OSError), self._log_file.open("ab") as log:
                log.write(news.printed)
        for report in news.reports:
            if self._release(link, report.result.job):
                change = report.result.seconds - self._typical_seconds
                self._typical_seconds += _WEIGHT_OF_LAST_FIT * change
                yield report
        for job in news.returned:
            if task := self._release(link, job):
                self._unassigned[job] = task
                self._typical_seconds = max(self._typical_seconds, 2 * _BATCH_SECONDS)

    def _after_loss(self, link: Link) -> Iterator[Report]:
        self._slots = {n: slot for n, slot in self._slots.items() if slot.link is not link}
        for slot in self._hosts.pop(link, ()):
            for job, task in slot.tasks.items():
                if task.is_suspect and not link.has_lapsed:
                    error = "Crash: the fit ended its Dask worker, also when it ran alone"
                    yield Report(Result(job, error=error))
                else:
                    if not link.has_lapsed:
                        task.n_losses += 1
                    self._unassigned[job] = task

    def _reassign(self) -> None:
        for job, task in list(self._unassigned.items()):
            if (slot := next(self._vacancies(task), None)) is None:
                return
            self._assign(slot, self._unassigned.pop(job))

    def _vacancies(self, task: _Task) -> Iterator[_Slot]:
        if task.is_suspect:
            return (slots[0] for slots in self._hosts.values() if not any(s.tasks for s in slots))
        reserved = self._reserved()
        return (s for s in self._slots.values() if not s.tasks and s.link not in reserved)
