"""Whose a folder is, and holding it for one command."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from halvetune.errors import HalvetuneError
from halvetune.results.folder import JOURNAL, LOCK, LOG, RunFolder
from halvetune.results.replacing import finish_replacing

Fingerprint = dict[str, dict[str, str]]

_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_SHOWN_OF_A_VALUE = 80  # Characters: about a line of a terminal.
_CHANGES = {
    "spec": "{name} was {old} and is now {new}",
    "data": "the contents of {name}",
    "modules": "the source of {name}",
    "versions": "{name} was version {old} and is now {new}",
}


def default_path(name: str, fingerprint: Fingerprint) -> Path:
    digest = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()
    return Path("runs") / f"{name}-{digest[:10]}"


@dataclass(frozen=True)
class Claim:
    home: RunFolder
    folder: RunFolder  # Where the command works: `home`, or its restart.
    starts_again: bool
    _lock_file: int  # Held open, so that no other file can get its number on the disk.

    def require_held(self) -> None:
        with suppress(FileNotFoundError):
            is_locked = os.path.samestat(os.fstat(self._lock_file), (self.home.path / LOCK).stat())
            if is_locked and self.folder.journal.is_in_place():
                return
        raise HalvetuneError(
            f"{self.home.path} was deleted, moved or replaced while this run worked in it, so the "
            "run has stopped; run it again, with --out for the folder's new place if it has one"
        )

    def hand_over(self) -> RunFolder:
        """Gives the folder that now holds the command's work."""
        if self.folder is self.home or (self.home.has_result() and not self.folder.has_result()):
            return self.folder
        self.require_held()
        self.folder.journal.close()
        self.home.adopt_restart()
        return self.home


@contextmanager
def claimed(
    path: Path, fingerprint: Fingerprint, *, fresh: bool, has_budget: bool
) -> Iterator[Claim]:
    """Hold the folder for this run; one that is refused is left untouched."""
    home = RunFolder(path)
    with _reporting_disk_errors(path):
        home.settle()
        _place_to_work(home, fingerprint, fresh, has_budget)
        path.mkdir(parents=True, exist_ok=True)
        with _locked(home), (path / LOCK).open("rb") as lock_file:
            finish_replacing(path)
            # Another run may have come and gone meanwhile.
            folder = _place_to_work(home, fingerprint, fresh, has_budget)
            folder.path.mkdir(exist_ok=True)
            finish_replacing(folder.path)
            if not folder.has(JOURNAL):
                folder.journal.path.touch()
            try:
                yield Claim(home, folder, fresh, lock_file.fileno())
            finally:
                folder.journal.close()
                if folder is not home and folder.has(JOURNAL) and not folder.journal.has_header():
                    shutil.rmtree(folder.path, ignore_errors=True)  # It never started.


@contextmanager
def _locked(folder: RunFolder) -> Iterator[None]:
    lock = folder.lock()
    try:
        lock.acquire()
    except Timeout:
        fix = "wait for it to end, or choose another folder with --out"
        raise HalvetuneError(f"{folder.path} is in use by another run; {fix}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _reporting_disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        path = error.filename2 or error.filename or folder
        raise HalvetuneError(
            f"cannot write {path}: {error.strerror or error}; make room "
            "or mend the permissions, and the same command goes on; or choose another --out"
        ) from error


def _place_to_work(
    home: RunFolder, fingerprint: Fingerprint, fresh: bool, has_budget: bool
) -> RunFolder:
    if not _holds_a_run(home):
        return home
    restart = home.restart
    if fresh:
        return restart
    is_restarted = _fingerprint_of(restart) == fingerprint
    changes = list(_changes(_fingerprint_of(home) or fingerprint, fingerprint))
    if not changes:
        standings = home.standings()
        # Under a budget, the same search may end with a worse winner than the one that is here.
        may_worsen = home.has_result() and (has_budget or not standings or standings.had_budget)
        has_failed = (restart.summary() or {}).get("status") == "failed"
        return restart if is_restarted and not (may_worsen or has_failed) else home
    if is_restarted:
        return restart
    listing = "".join(f"\n  {change}" for change in changes)
    fix = "choose another folder with --out, or discard that run with --fresh"
    made_by = (_fingerprint_of(home) or fingerprint)["versions"]["halvetune"]
    if made_by != fingerprint["versions"]["halvetune"]:
        fix = f"go on with it under halvetune {made_by}, {fix}"
    raise HalvetuneError(f"{home.path} holds another run; {fix}. Changed:{listing}")


def _holds_a_run(folder: RunFolder) -> bool:
    """Raises if it holds anything else."""
    if not folder.path.exists():
        return False
    if not folder.path.is_dir():
        raise HalvetuneError(f"{folder.path} is a file; name a folder with --out")
    names = {each.name for each in folder.path.iterdir()} - {LOCK, *_LEFT_BY_FILE_MANAGERS}
    if folder.journal.is_ours():
        if folder.journal.has_header():
            return True
        names -= {JOURNAL, LOG}  # All that a run has written before its header.
    if names:
        folder.require_journal_of_result()
        fix = "name a new or empty folder with --out"
        raise HalvetuneError(f"{folder.path} holds files, but is not a run; {fix}")
    return False


def _fingerprint_of(folder: RunFolder) -> Fingerprint | None:
    header = folder.journal.header()
    return header["fingerprint"] if header else None


def _changes(old: Fingerprint, new: Fingerprint) -> Iterator[str]:
    for part, wording in _CHANGES.items():
        for name in sorted({*old[part], *new[part]}):
            before, after = old[part].get(name, "absent"), new[part].get(name, "absent")
            if before != after:
                shown = {"old": _excerpt(before, after), "new": _excerpt(after, before)}
                yield wording.format(name=name, **shown)


def _excerpt(value: str, other: str) -> str:
    """The part of a long value in which it differs from the other."""
    n_alike = len(os.path.commonprefix([value, other]))  # noqa: RUF071
    start = 0 if n_alike < _SHOWN_OF_A_VALUE * 0.75 else n_alike - _SHOWN_OF_A_VALUE // 2
    end = start + _SHOWN_OF_A_VALUE
    return f"{'...' if start else ''}{value[start:end]}{'...' if value[end:] else ''}"
