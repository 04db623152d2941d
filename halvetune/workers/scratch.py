"""This process's temporary folder. What a killed process leaves, the next one removes."""

import shutil
import tempfile
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX = "halvetune-tmp-"
_LOCK = "lock"
_READY = "ready"


@cache
def _claim() -> tuple[Path, FileLock]:
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        _remove_if_abandoned(folder)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    lock = FileLock(folder / _LOCK, thread_local=False)
    lock.acquire()
    (folder / _READY).touch()  # Until it holds the lock, a new folder would look abandoned.
    # At exit, after multiprocessing has removed its own folder from within.
    Finalize(None, shutil.rmtree, (folder, True), exitpriority=-200)
    return folder, lock


def scratch_folder() -> Path:
    return _claim()[0]


def _remove_if_abandoned(folder: Path) -> None:
    try:
        if folder.is_symlink() or not (folder / _READY).exists():
            return
        with FileLock(folder / _LOCK, blocking=False):
            pass
    except (Timeout, OSError):  # In use, or another user's.
        return
    shutil.rmtree(folder, ignore_errors=True)
