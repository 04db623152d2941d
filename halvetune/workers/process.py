"""A local worker's whole life."""

import faulthandler
import os
import signal
import sys
import sysconfig
import tempfile
import time
import traceback
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing import current_process
from multiprocessing.connection import Connection
from pathlib import Path

from halvetune.digests import is_installed
from halvetune.fitting.evaluator import Evaluator
from halvetune.workers.parent_death import tie_to_parent
from halvetune.workers.sharing import load_shared

STACK = "stack"  # In a worker's folder: where its fit was when it crashed or hung.
_SECONDS_TO_REST = 300  # As long as joblib keeps its workers.
_LIBRARY = sysconfig.get_path("stdlib")


@dataclass(frozen=True)
class Setup:
    problem_file: Path
    log_file: Path | None
    cache_bytes: int
    environment: dict[str, str]  # The fork server's own dates from the first run.
    search_path: tuple[str, ...] = ()  # With the current folder.

    def has_surroundings_of(self, other: "Setup") -> bool:
        return (self.environment, self.search_path) == (other.environment, other.search_path)


def serve(connection: Connection, setup: Setup, folder: Path) -> None:
    """One search after another, for as long as it would fit just as a new worker does."""
    born, first = time.time_ns(), setup
    tie_to_parent()
    current_process().daemon = False  # Or a fit could start no process.
    os.environ.clear()
    os.environ.update(setup.environment)
    tempfile.tempdir = str(folder)  # A killed fit cannot remove its own files.
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        while _serve_search(connection, setup, folder) and connection.poll(_SECONDS_TO_REST):
            setup = connection.recv()
            if not setup.has_surroundings_of(first) or _has_code_changed(born):
                break
        connection.close()


def _serve_search(connection: Connection, setup: Setup, folder: Path) -> bool:
    """Says None when it is ready, or else why not; then answers each order with a report."""
    with ExitStack() as stack:
        try:
            if setup.log_file:
                _print_into(setup.log_file, stack)
            _keep_last_stack(folder / STACK)
            evaluator = Evaluator(load_shared(setup.problem_file), setup.cache_bytes)
        except Exception as error:  # Loading imports the user's modules again.
            with suppress(OSError):
                traceback.print_exc()
            connection.send(f"{type(error).__name__}: {error}")
            return False
        connection.send(None)
        while order := connection.recv():
            connection.send(evaluator.run(order))
    return True


def _has_code_changed(since: int) -> bool:
    names = (getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values()))
    for file in filter(None, map(_editable, filter(None, names))):
        with suppress(OSError):
            if file.stat().st_ctime_ns >= since or file.stat().st_mtime_ns >= since:
                return True
    return False


@cache
def _editable(name: str) -> Path | None:
    return None if name.startswith(_LIBRARY) or is_installed(Path(name)) else Path(name)


def _print_into(log_file: Path, stack: ExitStack) -> None:
    """By descriptor, to catch what compiled code prints as well."""
    # Never closed: a logger that a fit has made may keep it.
    log = log_file.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    for descriptor in (1, 2):
        stack.callback(os.close, earlier := os.dup(descriptor))
        stack.callback(os.dup2, earlier, descriptor)
        os.dup2(log.fileno(), descriptor)
    stack.enter_context(redirect_stdout(log))
    stack.enter_context(redirect_stderr(log))


def _keep_last_stack(path: Path) -> None:
    file = path.open("w")
    faulthandler.enable(file, all_threads=False)
    if sys.platform != "win32":  # The signal then goes on to end the process.
        faulthandler.register(signal.SIGUSR1, file, all_threads=False, chain=True)
