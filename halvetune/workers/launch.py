"""Starts worker processes, from a fork server that has paid for the imports once."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import Any

from halvetune.workers.scratch import scratch_folder

PRELOAD_VARIABLE = "HALVETUNE_PRELOAD"
_START_METHOD_VARIABLE = "HALVETUNE_START_METHOD"
# Other libraries may start threads as they load, which a fork does not survive.
_SAFE_TO_FORK = ("sklearn.", "lightgbm.", "xgboost.", "imblearn.")
# For libraries that load after a worker has limited the thread pools that it can see.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_method() -> str:
    default = "forkserver" if sys.platform == "linux" else "spawn"
    return os.environ.get(_START_METHOD_VARIABLE, default)


def warm_up(import_paths: Iterable[str]) -> None:
    """Have the fork server import what the spec names, while this process does the same."""
    if start_method() != "forkserver":
        return
    from multiprocessing import forkserver

    modules = {path.rpartition(".")[0] for path in import_paths if path.startswith(_SAFE_TO_FORK)}
    forkserver.set_forkserver_preload(["halvetune.workers.preload"])
    with _surroundings({PRELOAD_VARIABLE: " ".join(sorted(modules))}):
        forkserver.ensure_running()


def start_process(target: Callable[..., None], *args: Any) -> BaseProcess:
    context: Any = multiprocessing.get_context(start_method())
    process: BaseProcess = context.Process(target=target, args=args)
    with _surroundings({}):
        process.start()
    return process


@contextmanager
def _surroundings(variables: dict[str, str]) -> Iterator[None]:
    environment, main, temporary = dict(os.environ), sys.modules["__main__"], tempfile.tempdir
    tempfile.tempdir = str(scratch_folder())  # For the fork server's socket.
    # Otherwise each worker would run the caller's script again.
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.update(_ONE_THREAD | variables)
    try:
        yield
    finally:
        tempfile.tempdir, sys.modules["__main__"] = temporary, main
        for name in _ONE_THREAD | variables:
            del os.environ[name]
        os.environ.update(environment)
