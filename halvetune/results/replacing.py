"""Writing a file while others may be reading it, or writing beside it."""

import os
from contextlib import suppress
from pathlib import Path

from halvetune.errors import HalvetuneError


def replace_file(path: Path, content: bytes, fix: str) -> None:
    """Readers see the old file or the new one, never a part."""
    partial = path.with_name(f".halvetune-{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise HalvetuneError(f"cannot write {path}: {error.strerror or error}; {fix}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
