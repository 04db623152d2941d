"""Tells the failures that the machine may have caused from those of the fit alone."""

import errno
import os
import signal

_KILLED = "SIGKILL, most likely for want of memory"
_WANT_OF_MEMORY = ("MemoryError", "bad_alloc", os.strerror(errno.ENOMEM), _KILLED)
_WANT_OF_DISK = (os.strerror(errno.ENOSPC), os.strerror(errno.EFBIG), "Disk quota exceeded")


def lacks_memory(error: str) -> bool:
    return any(sign in error for sign in _WANT_OF_MEMORY)


def lacks_disk(error: str) -> bool:
    return any(sign in error for sign in _WANT_OF_DISK)


def cause_of_death(exit_code: int | None) -> str:
    names = {-number: number.name for number in signal.Signals}
    name = names.get(exit_code or 0, f"exit code {exit_code}")
    return _KILLED if name == "SIGKILL" else name
