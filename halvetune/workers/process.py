"""A local worker's whole life."""

import faulthandler
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from halvetune.fitting.evaluator import Evaluator
from halvetune.workers.lifeline import tie_to_parent
from halvetune.workers.sharing import load_shared


def serve(connection: Connection, problem_file: Path, log_file: Path, cache_bytes: int) -> None:
    """Says None when it is ready, and then answers each order with a report."""
    tie_to_parent()
    _print_into(log_file)
    evaluator = Evaluator(load_shared(problem_file), cache_bytes)
    connection.send(None)
    while True:
        connection.send(evaluator.run(connection.recv()))


def _print_into(log_file: Path) -> None:
    """By descriptor, to catch what compiled code prints as well."""
    log = log_file.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    sys.stdout = sys.stderr = log
    faulthandler.enable(log)
