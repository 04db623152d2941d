"""Tells the failures that the machine may have caused from those of the fit alone."""

import errno
from enum import Enum, auto


class Shortage(Enum):
    DISK = auto()
    MEMORY = auto()


_BY_NUMBER: dict[int | None, Shortage] = {
    errno.ENOSPC: Shortage.DISK,
    errno.EFBIG: Shortage.DISK,
    errno.EDQUOT: Shortage.DISK,
    errno.ENOMEM: Shortage.MEMORY,
}


def shortage_behind(error: BaseException | None) -> Shortage | None:
    """By the types and numbers of the error and its causes, since its text may quote the data."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        if isinstance(error, OSError) and error.errno in _BY_NUMBER:
            return _BY_NUMBER[error.errno]
        # Libraries in C++ raise their one type of error, with nothing but this for its text.
        if isinstance(error, MemoryError) or str(error) == "std::bad_alloc":
            return Shortage.MEMORY
        error = error.__cause__ or error.__context__
    return None
