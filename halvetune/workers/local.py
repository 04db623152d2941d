"""Worker processes on this machine, each of which can be killed and replaced alone."""

import math
import os
import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import joblib

from halvetune.engine.jobs import Job, Result
from halvetune.errors import HalvetuneError
from halvetune.fitting.problem import Order, Problem, Report
from halvetune.fitting.shortages import Shortage
from halvetune.workers.child import Child
from halvetune.workers.interface import require_disk_space
from halvetune.workers.launch import ONE_THREAD
from halvetune.workers.memory import bytes_for_caches
from halvetune.workers.process import Setup
from halvetune.workers.scratch import reporting_scratch_errors, scratch_folder
from halvetune.workers.sharing import share
from halvetune.workers.waiting import readable

_TRIES_TO_START = 3  # One death may be chance; endless tries would hide a broken setup.
# Only a fit that runs longer has its process checked, which spares quick ones the system call.
_SECONDS_OF_TRUSTED_SILENCE = 0.5


def usable_cpus() -> int:
    """Within this process's affinity and its container's quota."""
    return int(joblib.cpu_count())


def workers_for(jobs: int | None) -> int:
    return usable_cpus() if jobs is None or jobs == -1 else jobs


@dataclass
class _Task:
    order: Order
    timeout: float | None
    started: float | None = None  # None until a worker has it.
    is_second_try: bool = False
    runs_alone: bool = False

    @property
    def seconds(self) -> float:
        return 0.0 if self.started is None else time.monotonic() - self.started


@dataclass
class _Slot:
    child: Child
    task: _Task | None = None
    n_false_starts: int = 0


class LocalWorkers:
    def __init__(
        self,
        problem: Problem,
        n_workers: int,
        log_file: Path | None,
        memory_limit: float = math.inf,
        *,
        stay_warm: bool = False,
    ) -> None:
        """Without a log, what fits print goes where this process prints."""
        self._stay_warm = stay_warm
        self.n_workers = n_workers
        self._n_threads = min(n_workers, usable_cpus())
        self._slots: list[_Slot] = []
        self._breakdown: HalvetuneError | None = None
        with reporting_scratch_errors():
            self._folder = Path(tempfile.mkdtemp(dir=scratch_folder()))
        self._setup = Setup(
            problem_file=self._folder / "problem",
            log_file=log_file and log_file.absolute(),
            cache_bytes=bytes_for_caches(n_workers, memory_limit),
            environment=os.environ | ONE_THREAD,
            search_path=(str(Path.cwd()), *sys.path) if stay_warm else (),
        )
        try:
            share_problem(problem, self._setup.problem_file)
            start = Child.warm_or_new if stay_warm else Child
            self._slots.extend(_Slot(start(self._setup)) for _ in range(n_workers))
        except BaseException:
            self.close()
            raise

    def idle(self) -> list[int]:
        if any(task.runs_alone for task in self._tasks()):
            return []
        idle = [n for n, slot in enumerate(self._slots) if slot.child.is_ready and not slot.task]
        # A fit on several threads has borrowed other workers' cores.
        return idle[: max(0, self.n_workers - self._busy_threads())]

    def spare_threads(self) -> int:
        return self._n_threads - self._busy_threads()

    def submit(self, worker: int, order: Order, timeout: float | None) -> None:
        self._slots[worker].task = _Task(order, timeout)
        self._send_if_due(self._slots[worker])

    def collect(self, wait_seconds: float, /) -> list[Report]:
        if self._breakdown:
            raise self._breakdown
        ready = readable([slot.child.connection for slot in self._slots], wait_seconds)
        reports = []
        try:
            for slot in self._slots:
                has_spoken = slot.child.connection in ready
                if report := self._receive(slot) if has_spoken else self._check_health(slot):
                    reports.append(report)
                self._send_if_due(slot)
        except HalvetuneError as error:
            self._breakdown = error  # First let the caller save the fits that have finished.
        return reports

    def running(self) -> dict[Job, float]:
        return {task.order.job: task.seconds for task in self._tasks()}

    def cancel(self, jobs: Collection[Job]) -> None:
        for slot in self._slots:
            if slot.task and slot.task.order.job in jobs:
                is_running, slot.task = slot.task.started is not None, None
                if not (self._stay_warm and is_running and slot.child.ends_its_fit_soon()):
                    self._replace(slot)

    def close(self) -> None:
        for slot in list(self._slots) if self._stay_warm else ():
            if slot.child.is_ready and not slot.task:
                self._slots.remove(slot)
                slot.child.rest()
        for slot in self._slots:
            slot.child.kill()
        for slot in self._slots:
            slot.child.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _tasks(self) -> list[_Task]:
        return [slot.task for slot in self._slots if slot.task]

    def _busy_threads(self) -> int:
        return sum(task.order.threads for task in self._tasks())

    def _send_if_due(self, slot: _Slot) -> None:
        task = slot.task
        if task is None or task.started is not None or not slot.child.is_ready:
            return
        running = (other for other in self._tasks() if other.started is not None)
        if task.is_second_try and any(task.runs_alone or other.runs_alone for other in running):
            return
        task.started = time.monotonic()
        with suppress(OSError):  # It has died, as `collect` will find.
            slot.child.connection.send(task.order)

    def _replace(self, slot: _Slot) -> None:
        slot.child.close()
        slot.child = Child(self._setup)

    def _receive(self, slot: _Slot) -> Report | None:
        try:
            message: Report | str | None = slot.child.connection.recv()
        except (EOFError, OSError):
            return self._after_death(slot)
        if isinstance(message, Report):
            return self._judge(slot, message)
        if message:
            raise self._cannot_start(message)
        slot.child.is_ready, slot.n_false_starts = True, 0
        return None

    def _judge(self, slot: _Slot, report: Report) -> Report | None:
        require_disk_space(report)
        if report.shortage is Shortage.MEMORY:
            return self._try_again(slot, report)
        slot.task = None
        return report

    def _check_health(self, slot: _Slot) -> Report | None:
        task = slot.task
        if task and task.timeout and task.seconds > task.timeout:
            slot.child.interrupt()
            report = _failure(task, f"Timeout: the fit ran past {task.timeout:g}s", slot.child)
            slot.task = None
            self._replace(slot)
            return report
        # A process that the fit forked may keep a dead worker's connection open.
        is_silent = task and task.seconds > _SECONDS_OF_TRUSTED_SILENCE
        return self._after_death(slot) if is_silent and not slot.child.process.is_alive() else None

    def _after_death(self, slot: _Slot) -> Report | None:
        cause, task, shortage = slot.child.cause_of_death(), slot.task, None
        if slot.child.was_killed:
            cause, shortage = f"{cause}, most likely for want of memory", Shortage.MEMORY
        if task and task.started is not None:
            crash = _failure(task, f"Crash: the fit ended its process ({cause})", slot.child)
            return self._try_again(slot, replace(crash, shortage=shortage))
        if not slot.child.is_ready:
            slot.n_false_starts += 1
        if slot.n_false_starts >= _TRIES_TO_START:
            raise self._cannot_start(cause)
        self._replace(slot)
        return None

    def _try_again(self, slot: _Slot, failure: Report) -> Report | None:
        """A first failure may be due to another fit that took the memory, or to a shutdown."""
        task, slot.task = slot.task, None
        self._replace(slot)
        if task is None or task.is_second_try:
            return failure
        runs_alone = failure.shortage is Shortage.MEMORY
        slot.task = _Task(task.order, task.timeout, is_second_try=True, runs_alone=runs_alone)
        return None

    def _cannot_start(self, cause: str) -> HalvetuneError:
        log = self._setup.log_file
        return HalvetuneError(f"workers cannot start ({cause}); see {log or 'what they printed'}")


def share_problem(problem: Problem, path: Path) -> None:
    try:
        with reporting_scratch_errors():
            share(problem, path)
    except (TypeError, pickle.PicklingError) as error:
        fix = "create locks, files and connections in fit, not before"
        raise HalvetuneError(f"the search cannot be sent to workers: {error}; {fix}") from error


def _failure(task: _Task, error: str, child: Child) -> Report:
    result = Result(task.order.job, fit_seconds=task.seconds, error=error)
    return Report(result, f"{child.last_stack()}{error}\n")
