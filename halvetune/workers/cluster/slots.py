"""A host's local workers, and the orders that wait for them."""

import time
from collections.abc import Iterator
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from halvetune.engine.jobs import Job
from halvetune.fitting.problem import Problem
from halvetune.workers.cluster.messages import Assignment, Cancellation, News
from halvetune.workers.local import LocalWorkers
from halvetune.workers.waiting import readable

_POLL_SECONDS = 0.05  # Longer wakes the process less often, and notices a fit's timeout later.
# Behind a fit that turns out long, an order is better off on another host.
_LONGEST_WAIT_SECONDS = 0.5


class Slots(LocalWorkers):
    def __init__(self, problem: Problem, n_slots: int, log_file: Path, memory_limit: int) -> None:
        super().__init__(problem, n_slots, log_file, memory_limit)
        self._log_file = log_file
        self._waiting: dict[Job, tuple[Assignment, float]] = {}

    def serve(self, inbox: Connection) -> Iterator[News]:
        while not self.idle():
            self.collect(_POLL_SECONDS)
        yield News()
        with self._log_file.open("rb") as log:
            while True:
                readable([inbox, *(slot.child.connection for slot in self._slots)], _POLL_SECONDS)
                while inbox.poll():
                    self._take_in(inbox.recv())
                reports = self.collect(0)
                self._start_waiting()
                if (news := News(reports, self._take_overdue(), log.read())) != News():
                    yield news

    def _take_in(self, message: Assignment | Cancellation) -> None:
        if isinstance(message, Assignment):
            self._waiting[message.order.job] = message, time.monotonic()
            return
        self.cancel(message.jobs)
        for job in message.jobs:
            self._waiting.pop(job, None)

    def _start_waiting(self) -> None:
        """Each in its own slot, where its cached work is, unless only another is free."""
        while self._waiting and (idle := self.idle()):
            waiting = [assignment for assignment, _ in self._waiting.values()]
            slot, order, timeout = next((each for each in waiting if each.slot in idle), waiting[0])
            del self._waiting[order.job]
            order = replace(order, threads=max(1, min(order.threads, self.spare_threads())))
            self.submit(slot if slot in idle else idle[0], order, timeout)

    def _take_overdue(self) -> list[Job]:
        limit = time.monotonic() - _LONGEST_WAIT_SECONDS
        overdue = [job for job, (_, since) in self._waiting.items() if since < limit]
        for job in overdue:
            del self._waiting[job]
        return overdue
