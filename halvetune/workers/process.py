"""A local worker's whole life."""

import faulthandler
import os
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import current_process
from multiprocessing.connection import Connection
from pathlib import Path

from halvetune.fitting.evaluator import Evaluator
from halvetune.workers.parent_death import tie_to_parent
from halvetune.workers.sharing import load_shared

STACK = "stack"  # In a worker's folder: where its fit was when it crashed or hung.


@dataclass(frozen=True)
class Setup:
    problem_file: Path
    log_file: Path
    cache_bytes: int
    environment: dict[str, str]  # The fork server's own dates from the first run.


def serve(connection: Connection, setup: Setup, folder: Path) -> None:
    """Says None when it is ready, or else why not; then answers each order with a report."""
    tie_to_parent()
    current_process().daemon = False  # Or a fit could start no process.
    os.environ.clear()
    os.environ.update(setup.environment)
    tempfile.tempdir = str(folder)  # A killed fit cannot remove its own files.
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        try:
            _print_into(setup.log_file)
            _keep_last_stack(folder / STACK)
            evaluator = Evaluator(load_shared(setup.problem_file), setup.cache_bytes)
        except Exception as error:  # Loading imports the user's modules again.
            with suppress(OSError):
                traceback.print_exc()
            connection.send(f"{type(error).__name__}: {error}")
            return
        connection.send(None)
        while True:
            connection.send(evaluator.run(connection.recv()))


def _print_into(log_file: Path) -> None:
    """By descriptor, to catch what compiled code prints as well."""
    log = log_file.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    sys.stdout = sys.stderr = log


def _keep_last_stack(path: Path) -> None:
    file = path.open("w")
    faulthandler.enable(file, all_threads=False)
    if sys.platform != "win32":  # The signal then goes on to end the process.
        faulthandler.register(signal.SIGUSR1, file, all_threads=False, chain=True)
