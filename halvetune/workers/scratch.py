"""This process's temporary folder. What a killed process leaves, the next one removes."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

from filelock import FileLock

from halvetune.errors import HalvetuneError

_PREFIX = "halvetune-tmp-"
_LOCK = "lock"
_READY = "ready"


@cache
def scratch_folder() -> Path:
    with reporting_scratch_errors():
        remove_abandoned()
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        lock = FileLock(folder / _LOCK, thread_local=False)
        # At exit, after multiprocessing has removed its own folder from within.
        Finalize(None, _remove, (folder, lock), exitpriority=-200)
        lock.acquire()
        (folder / _READY).touch()  # Until it holds the lock, a new folder would look abandoned.
    return folder


@contextmanager
def reporting_scratch_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HalvetuneError(
            f"cannot write to the temporary folder {tempfile.tempdir or ''}: "
            f"{error.strerror or error}; make room or set TMPDIR, and the same command goes on"
        ) from error


def remove_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):  # In use, or another user's.
            if not folder.is_symlink() and (folder / _READY).exists():
                lock = FileLock(folder / _LOCK, blocking=False)
                lock.acquire()
                _remove(folder, lock)


def _remove(folder: Path, lock: FileLock) -> None:
    lock.release()  # Windows removes no file that is open.
    shutil.rmtree(folder, ignore_errors=True)
