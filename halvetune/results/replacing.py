"""Writing a file while others may be reading it, or writing beside it."""

import os
from contextlib import suppress
from pathlib import Path

from halvetune.errors import HalvetuneError


def replace_via(partial: Path, path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        _sync_names(path.parent)
    finally:
        with suppress(OSError):
            partial.unlink()


def replace_file(path: Path, content: bytes, fix: str) -> None:
    """For a command that does not hold the folder."""
    try:
        replace_via(path.with_name(f".halvetune-{os.getpid()}.partial"), path, content)
    except OSError as error:
        raise HalvetuneError(f"cannot write {path}: {error.strerror or error}; {fix}") from error


def _sync_names(folder: Path) -> None:
    """A new file's name, the journal's too, survives a power cut only once its folder is synced."""
    with suppress(OSError):  # Windows and some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
