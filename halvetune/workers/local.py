"""Worker processes on this machine, each of which can be killed and replaced alone."""

import signal
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

import joblib
import psutil

from halvetune.engine.jobs import Job, Result
from halvetune.errors import HalvetuneError
from halvetune.fitting.problem import Order, Problem, Report
from halvetune.workers.launch import start_process
from halvetune.workers.process import serve
from halvetune.workers.scratch import scratch_folder
from halvetune.workers.sharing import share

_MOST_CACHE_BYTES = 2 * 2**30
_SHARE_OF_MEMORY_FOR_CACHES = 0.2
_TRIES_TO_START = 3


def usable_cpus() -> int:
    """Within this process's affinity and its container's quota."""
    return int(joblib.cpu_count())


@dataclass
class _Slot:
    process: BaseProcess
    connection: Connection
    is_ready: bool = False
    order: Order | None = None
    timeout: float | None = None
    started: float = 0.0
    n_deaths: int = 0  # In a row, on this order or before it was ready.


class LocalWorkers:
    def __init__(self, problem: Problem, n_workers: int, log_file: Path) -> None:
        self.n_workers = n_workers
        self._n_threads = min(n_workers, usable_cpus())
        self._log_file = log_file.absolute()
        self._problem_file = scratch_folder() / uuid.uuid4().hex
        memory = psutil.virtual_memory().available * _SHARE_OF_MEMORY_FOR_CACHES
        self._cache_bytes = int(min(_MOST_CACHE_BYTES, memory / n_workers))
        share(problem, self._problem_file)
        self._slots = [self._start() for _ in range(n_workers)]

    def idle(self) -> list[int]:
        idle = [n for n, slot in enumerate(self._slots) if slot.is_ready and slot.order is None]
        # A fit on several threads has borrowed other workers' cores.
        return idle[: max(0, self.n_workers - self._busy_threads())]

    def spare_threads(self) -> int:
        return self._n_threads - self._busy_threads()

    def submit(self, worker: int, order: Order, timeout: float | None) -> None:
        slot = self._slots[worker]
        slot.order, slot.timeout, slot.started = order, timeout, time.monotonic()
        with suppress(OSError):  # It has died, as `collect` will find.
            slot.connection.send(order)

    def collect(self, wait_seconds: float, /) -> list[Report]:
        readable = wait([slot.connection for slot in self._slots], wait_seconds)
        reports = (
            self._receive(worker) if slot.connection in readable else self._check_health(worker)
            for worker, slot in enumerate(self._slots)
        )
        return [report for report in reports if report]

    def cancel(self, jobs: Collection[Job]) -> None:
        for worker, slot in enumerate(self._slots):
            if slot.order and slot.order.job in jobs:
                self._replace(worker)

    def close(self) -> None:
        for slot in self._slots:
            _end(slot)
        with suppress(OSError):
            self._problem_file.unlink()

    def _busy_threads(self) -> int:
        return sum(slot.order.threads for slot in self._slots if slot.order)

    def _start(self) -> _Slot:
        ours, theirs = Pipe()
        process = start_process(
            serve, theirs, self._problem_file, self._log_file, self._cache_bytes
        )
        theirs.close()
        return _Slot(process, ours)

    def _replace(self, worker: int) -> _Slot:
        _end(self._slots[worker])
        self._slots[worker] = self._start()
        return self._slots[worker]

    def _receive(self, worker: int) -> Report | None:
        slot = self._slots[worker]
        try:
            report: Report | None = slot.connection.recv()
        except (EOFError, OSError):
            return self._after_death(worker)
        slot.is_ready = True
        if report is None and slot.order:
            self.submit(worker, slot.order, slot.timeout)
        else:
            slot.order, slot.n_deaths = None, 0
        return report

    def _check_health(self, worker: int) -> Report | None:
        slot = self._slots[worker]
        if not (slot.is_ready and slot.order and slot.timeout):
            return None
        if time.monotonic() - slot.started < slot.timeout:
            return None
        self._replace(worker)
        return _failure(slot, slot.order, f"Timeout: the fit ran past {slot.timeout:g}s")

    def _after_death(self, worker: int) -> Report | None:
        dead = self._slots[worker]
        dead.process.join(1)
        cause = _cause_of_death(dead.process.exitcode)
        if not dead.is_ready and dead.n_deaths >= _TRIES_TO_START:
            raise HalvetuneError(f"workers cannot start ({cause}); see {self._log_file}")
        slot = self._replace(worker)
        if dead.is_ready and dead.order and dead.n_deaths:
            return _failure(dead, dead.order, f"Crash: the fit ended its process ({cause})")
        # Once may be no fault of the fit's: a neighbour's hunger for memory, or a shutdown.
        slot.order, slot.timeout, slot.n_deaths = dead.order, dead.timeout, dead.n_deaths + 1
        return None


def _failure(slot: _Slot, order: Order, error: str) -> Report:
    return Report(Result(order.job, fit_seconds=time.monotonic() - slot.started, error=error))


def _cause_of_death(exit_code: int | None) -> str:
    if exit_code is None or exit_code >= 0:
        return f"exit code {exit_code}"
    name = signal.Signals(-exit_code).name
    return f"{name}, most likely for want of memory" if name == "SIGKILL" else name


def _end(slot: _Slot) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(slot.process.pid)
        for each in (process, *process.children(recursive=True)):
            each.kill()
    slot.process.join(1)
    slot.connection.close()
