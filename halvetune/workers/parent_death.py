"""Ties a worker's life, and that of any process a fit starts, to the parent's alone."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker

_PARENTS_SIGNALS = {signal.SIGINT, signal.SIGTERM}


@contextmanager
def signals_held() -> Iterator[None]:
    """A process started here is deaf to Ctrl-C and SIGTERM from its first instruction."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Started later, it would lift the mask.
    earlier = signal.pthread_sigmask(signal.SIG_BLOCK, _PARENTS_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, earlier)


def tie_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None
    if sys.platform != "win32":
        # A group of its own misses the signals meant for the parent, and can be killed whole.
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _PARENTS_SIGNALS)
    if sys.platform == "linux":
        import fcntl

        # The kernel kills the group when the parent's end closes, even while a fit holds the GIL.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)

    def exit_with_parent() -> None:
        parent.join()
        kill_group(os.getpid())
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def kill_group(worker_pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(worker_pid, signal.SIGKILL)
