"""Replacing files while others may be reading them, and while a kill may come at any moment."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from halvetune.errors import HalvetuneError

_DRAFT = ".halvetune.draft"
_ARRIVING = ".halvetune.arriving"
_MANIFEST = "manifest.json"


def replace_via(partial: Path, path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    try:
        _write_to_disk(partial, content)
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


def replace_together(folder: Path, files: Mapping[str, bytes], replaced: Sequence[str]) -> None:
    """All of `replaced` give way to `files`, or none does."""
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir()
        for name, content in files.items():
            _write_to_disk(draft / name, content)
        move_in(draft, folder, replaced)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def move_in(source: Path, folder: Path, replaced: Sequence[str]) -> None:
    """One rename decides it. After a kill, `finish_replacing` does whatever is left to do.

    The first of `replaced` is absent meanwhile: where it is found, the others belong with it.
    """
    arrives = {name: (source / name).exists() for name in replaced}
    _write_to_disk(source / _MANIFEST, json.dumps(arrives).encode())
    _sync_names(source)
    source.rename(folder / _ARRIVING)
    _sync_names(folder)
    finish_replacing(folder)


def is_half_replaced(folder: Path) -> bool:
    return (folder / _ARRIVING / _MANIFEST).exists()


def finish_replacing(folder: Path) -> None:
    arriving = folder / _ARRIVING
    if is_half_replaced(folder):
        arrives = json.loads((arriving / _MANIFEST).read_bytes())
        # Only the names count: a folder from elsewhere must not reach outside itself.
        arrives = {Path(name).name: value for name, value in arrives.items()}
        if (arriving / (first := next(iter(arrives)))).exists():
            (folder / first).unlink(missing_ok=True)
        for name in reversed(arrives):
            if not arrives[name]:
                (folder / name).unlink(missing_ok=True)
            elif (arriving / name).exists():
                (arriving / name).replace(folder / name)
        _sync_names(folder)
    shutil.rmtree(arriving, ignore_errors=True)


def _write_to_disk(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync_names(folder: Path) -> None:
    """A new file's name, the journal's too, survives a power cut only once its folder is synced."""
    with suppress(OSError):  # Windows and some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
