"""One worker process, as its parent sees it."""

import os
import shutil
import signal
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

import psutil

from halvetune.errors import HalvetuneError
from halvetune.workers.launch import start_process
from halvetune.workers.parent_death import kill_group
from halvetune.workers.process import STACK, Setup, serve
from halvetune.workers.scratch import reporting_scratch_errors, scratch_folder

_SECONDS_TO_DIE = 1  # The loop stands still while it waits for a worker to end.
_SECONDS_TO_START = 0.05  # About what a new one would take.

# By the process that started them, since a fork of it must start its own.
_resting: defaultdict[int, list["Child"]] = defaultdict(list)


class Child:
    def __init__(self, setup: Setup) -> None:
        self.is_ready = False
        with reporting_scratch_errors():
            self._folder = Path(tempfile.mkdtemp(dir=scratch_folder()))
        try:
            self.connection, theirs = Pipe()
            with theirs:
                self.process = start_process(serve, theirs, setup, self._folder)
        except (OSError, EOFError) as error:
            shutil.rmtree(self._folder, ignore_errors=True)
            raise HalvetuneError(f"cannot start a worker: {error}; try fewer --jobs") from error

    @staticmethod
    def warm_or_new(setup: Setup) -> "Child":
        """One that has ended, or ends as it cannot serve, is replaced like any that dies."""
        try:
            child = _resting[os.getpid()].pop()
        except IndexError:
            return Child(setup)
        with suppress(OSError):
            child.connection.send(setup)
        return child

    def rest(self) -> None:
        """Have it drop its search, and wait for another."""
        self.is_ready = False
        with suppress(OSError):
            self.connection.send(None)
        _resting[os.getpid()].append(self)

    def ends_its_fit_soon(self) -> bool:
        """The result is thrown away."""
        with suppress(EOFError, OSError):
            return self.connection.poll(_SECONDS_TO_START) and bool(self.connection.recv())
        return False

    def interrupt(self) -> None:
        """Have it note where it is, and die."""
        if sys.platform != "win32" and self.process.pid:
            with suppress(OSError):
                os.kill(self.process.pid, signal.SIGUSR1)
            self.process.join(_SECONDS_TO_DIE)

    def cause_of_death(self) -> str:
        self.process.join(_SECONDS_TO_DIE)
        names = {-number: number.name for number in signal.Signals}
        return names.get(self.process.exitcode or 0, f"exit code {self.process.exitcode}")

    @property
    def was_killed(self) -> bool:
        """By SIGKILL, which is how the kernel ends a process when memory runs out."""
        return sys.platform != "win32" and self.process.exitcode == -signal.SIGKILL

    def last_stack(self) -> str:
        with suppress(OSError):
            return (self._folder / STACK).read_text(errors="replace")
        return ""

    def kill(self) -> None:
        """It, and whatever its fits have started. Dying may take a while; `close` waits."""
        if self.connection.closed or not self.process.pid:
            return
        self.connection.close()
        if sys.platform == "win32":  # It has no groups to kill.
            with suppress(psutil.Error):
                for each in psutil.Process(self.process.pid).children(recursive=True):
                    each.kill()
        kill_group(self.process.pid)
        self.process.kill()

    def close(self) -> None:
        self.kill()
        self.process.join(_SECONDS_TO_DIE)
        shutil.rmtree(self._folder, ignore_errors=True)
