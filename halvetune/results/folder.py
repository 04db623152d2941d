"""A run's folder: whose it is, who holds it, and how its files are replaced."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from halvetune.errors import HalvetuneError
from halvetune.results.journal import Journal
from halvetune.results.replacing import replace_via

Fingerprint = dict[str, dict[str, str]]

JOURNAL = "journal.jsonl"
SUMMARY = "summary.json"
MODEL = "model.joblib"
CSV = "cv_results.csv"
PARQUET = "cv_results.parquet"
SPEC = "spec.yaml"
LOG = "fits.log"
REPORT = "report.html"
_LOCK = ".halvetune.lock"
_PARTIAL = ".halvetune.partial"
# In the order of removal: while the journal stands, the folder is still known for a run.
_OUR_FILES = (SUMMARY, MODEL, CSV, PARQUET, REPORT, SPEC, LOG, _PARTIAL, JOURNAL)
_LEFT_BY_FILE_MANAGERS = (".DS_Store", "Thumbs.db", "desktop.ini")
_SECONDS_TO_WAIT_FOR_LOCK = 0.3  # `is_running` holds it for a moment.
_SHOWN_OF_A_VALUE = 80
_CHANGES = {
    "spec": "{name} was {old} and is now {new}",
    "data": "the contents of {name}",
    "modules": "the source of {name}",
    "versions": "{name} was version {old} and is now {new}",
}


def default_path(name: str, fingerprint: Fingerprint) -> Path:
    digest = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()
    return Path("runs") / f"{name}-{digest[:10]}"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = Journal(path / JOURNAL)

    @contextmanager
    def claimed(self, fingerprint: Fingerprint, *, fresh: bool) -> Iterator[None]:
        """Hold the folder for this run; one that is refused is left untouched."""
        with self.reporting_disk_errors():
            self._check(fingerprint, fresh)
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / _LOCK, _SECONDS_TO_WAIT_FOR_LOCK, thread_local=False)
            try:
                lock.acquire()
            except Timeout:
                fix = "wait for it to end, or choose another folder with --out"
                raise HalvetuneError(f"{self.path} is in use by another run; {fix}") from None
            try:
                self._check(fingerprint, fresh)  # Another run may have come and gone meanwhile.
                # Without a header, nothing says that the files are this search's.
                is_new = fresh or self.journal.header() is None
                self.remove(*(_OUR_FILES if is_new else [_PARTIAL]))
                yield
            finally:
                self.journal.close()
                lock.release()

    def is_running(self) -> bool:
        if not (self.path / _LOCK).exists():
            return False
        try:
            with FileLock(self.path / _LOCK, blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # A folder that cannot be written is not being written.
            return False

    def summary(self) -> dict[str, Any] | None:
        try:
            return dict(json.loads((self.path / SUMMARY).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):  # The journal can make it again.
            return None

    def has(self, *names: str) -> bool:
        return all((self.path / name).exists() for name in names)

    def write(self, name: str, content: bytes) -> None:
        replace_via(self.path / _PARTIAL, self.path / name, content)

    def forget_failures(self) -> None:
        self.write(JOURNAL, self.journal.without_failures())
        self.remove(SUMMARY)

    def log(self, text: str) -> None:
        with (self.path / LOG).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def reporting_disk_errors(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            path = error.filename2 or error.filename or self.path
            raise HalvetuneError(
                f"cannot write {path}: {error.strerror or error}; make room "
                "or mend the permissions, and the same command goes on; or choose another --out"
            ) from error

    def _check(self, fingerprint: Fingerprint, fresh: bool) -> None:
        if not self.path.exists():
            return
        if not self.path.is_dir():
            raise HalvetuneError(f"{self.path} is a file; name a folder with --out")
        names = {each.name for each in self.path.iterdir()} - {_LOCK, *_LEFT_BY_FILE_MANAGERS}
        if names and not self.journal.is_ours():
            fix = "name a new or empty folder with --out"
            raise HalvetuneError(f"{self.path} holds files, but is not a run; {fix}")
        header = None if fresh else self.journal.header()
        if header and (changes := list(_changes(header["fingerprint"], fingerprint))):
            listing = "".join(f"\n  {change}" for change in changes)
            fix = "choose another folder with --out, or discard that run with --fresh"
            raise HalvetuneError(f"{self.path} holds another run; {fix}. Changed:{listing}")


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
