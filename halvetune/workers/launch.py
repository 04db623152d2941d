"""Starts worker processes, from a fork server that has paid for the imports once."""

import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from types import ModuleType
from typing import Any

from halvetune.errors import HalvetuneError
from halvetune.workers.parent_death import signals_held
from halvetune.workers.scratch import reporting_scratch_errors, scratch_folder

PRELOAD_VARIABLE = "HALVETUNE_PRELOAD"
ONE_THREAD = {
    **{f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "BLIS")},
    "VECLIB_MAXIMUM_THREADS": "1",
}
# Or glibc hands each fit's arrays back to the kernel, and the next fit faults them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
# A refit's threads wait for each other by spinning, which on a busy machine only delays them.
_SPIN_BRIEFLY = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "1"}
_START_METHOD_VARIABLE = "HALVETUNE_START_METHOD"
# A socket's path holds 107 bytes, of which the fork server's own names take 32.
_LONGEST_SOCKET_FOLDER = 75

_one_at_a_time = threading.Lock()


@cache
def _server_of(pid: int) -> forkserver.ForkServer:
    """Our own, since the caller's processes must not get our settings; a fork needs another."""
    server = forkserver.ForkServer()
    server.set_forkserver_preload(["halvetune.workers.preload"])
    return server


def start_method() -> str:
    methods = [each for each in multiprocessing.get_all_start_methods() if each != "fork"]
    has_room = len(os.fsencode(scratch_folder())) <= _LONGEST_SOCKET_FOLDER
    default = "forkserver" if sys.platform == "linux" and has_room else "spawn"
    method = os.environ.get(_START_METHOD_VARIABLE) or default
    if method not in methods:
        raise HalvetuneError(f"{_START_METHOD_VARIABLE} is {method}; use {' or '.join(methods)}")
    return method


def warm_up(import_paths: Iterable[str]) -> None:
    """Have the fork server import what the spec names, while this process does the same."""
    if start_method() != "forkserver":
        return
    modules = {path.rpartition(".")[0] for path in import_paths}
    with reporting_scratch_errors(), _surroundings({PRELOAD_VARIABLE: " ".join(sorted(modules))}):
        _server_of(os.getpid()).ensure_running()


def start_process(target: Callable[..., None], *args: Any) -> BaseProcess:
    context: Any = multiprocessing.get_context(start_method())
    # Python waits at exit for any process but a daemon.
    process: BaseProcess = context.Process(target=target, args=args, daemon=True)
    with _surroundings({}):
        process.start()
    return process


@contextmanager
def _surroundings(variables: dict[str, str]) -> Iterator[None]:
    connect = _server_of(os.getpid()).connect_to_new_process
    with _one_at_a_time, signals_held(), ExitStack() as stack:
        for mapping, changes in (
            (os.environ, _KEEP_MEMORY | _SPIN_BRIEFLY | ONE_THREAD | variables),
            (vars(tempfile), {"tempdir": str(scratch_folder())}),  # For the fork server's socket.
            (vars(forkserver), {"connect_to_new_process": connect}),
            # Otherwise each worker would run the caller's script again.
            (sys.modules, {"__main__": ModuleType("__main__")}),
        ):
            stack.enter_context(_changed(mapping, changes))
        yield


@contextmanager
def _changed(mapping: MutableMapping[str, Any], changes: Any) -> Iterator[None]:
    earlier = {name: mapping[name] for name in changes if name in mapping}
    mapping.update(changes)
    try:
        yield
    finally:
        mapping.update(earlier)
        for name in changes.keys() - earlier.keys():
            del mapping[name]
