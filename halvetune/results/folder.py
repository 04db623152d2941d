"""A run's folder: its files, and how one result takes the place of another."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from halvetune.errors import HalvetuneError
from halvetune.results import replacing
from halvetune.results.journal import Journal
from halvetune.results.standings import Standings
from halvetune.results.summary_keys import is_readable, names_a_winner

JOURNAL = "journal.jsonl"
SUMMARY = "summary.json"
STANDINGS = "standings.json"
MODEL = "model.joblib"
CSV = "cv_results.csv"
PARQUET = "cv_results.parquet"
SPEC = "spec.yaml"
LOG = "fits.log"
REPORT = "report.html"
LOCK = ".halvetune.lock"
_PARTIAL = ".halvetune.partial"
_RESTART = ".halvetune.fresh"
# The summary is first, so that it never stands beside another winner's files.
_RESULT = (SUMMARY, STANDINGS, MODEL, CSV, PARQUET, SPEC, REPORT)
_SECONDS_TO_WAIT_FOR_LOCK = 0.3  # Those who only read hold it for a moment.


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal = Journal(path / JOURNAL)

    @property
    def restart(self) -> "RunFolder":
        """Where `--fresh` works until it has a result to put in this one's place."""
        return RunFolder(self.path / _RESTART)

    def lock(self) -> FileLock:
        return FileLock(self.path / LOCK, _SECONDS_TO_WAIT_FOR_LOCK, thread_local=False)

    def is_running(self) -> bool:
        if not self.has(LOCK):
            return False
        try:
            with FileLock(self.path / LOCK, blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # A folder that cannot be written is not being written.
            return False

    def settle(self) -> None:
        """Before reading: finish putting in a result, if a kill came in the middle of that."""
        if replacing.is_half_replaced(self.path):
            with suppress(OSError), self.lock():
                replacing.finish_replacing(self.path)

    def summary(self) -> dict[str, Any] | None:
        """None if it is missing or damaged; running again makes it anew."""
        summary = self._json(SUMMARY)
        return summary if is_readable(summary) else None

    def standings(self) -> Standings | None:
        return Standings.from_json(self._json(STANDINGS))

    def has_result(self) -> bool:
        """Whether a command has ended here with a winner, whichever files have been deleted."""
        summary, standings = self.summary(), self.standings()
        return self.has(MODEL) or names_a_winner(summary) or bool(standings and standings.winner)

    def require_journal_of_result(self) -> None:
        if self.summary() and not self.has(JOURNAL):
            fix = f"restore it, or run again with another --out; {MODEL} loads without it"
            raise HalvetuneError(f"the run in {self.path} has lost its {JOURNAL}; {fix}")

    def has(self, *names: str) -> bool:
        return all((self.path / name).exists() for name in names)

    def write(self, name: str, content: bytes) -> None:
        replacing.replace_via(self.path / _PARTIAL, self.path / name, content)

    def publish(self, files: Mapping[str, bytes]) -> None:
        replacing.replace_together(self.path, files, _RESULT)

    def adopt_restart(self) -> None:
        replacing.move_in(self.restart.path, self.path, (*_RESULT, LOG, JOURNAL))

    def clear(self) -> None:
        self.remove(*_RESULT, JOURNAL)
        (self.path / LOG).write_bytes(b"")  # Workers may have it open.

    def forget_failures(self) -> None:
        self.write(JOURNAL, self.journal.without_failures())
        self.remove(STANDINGS, PARQUET, CSV, SUMMARY)

    def log(self, text: str) -> None:
        with (self.path / LOG).open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)

    def remove(self, *names: str) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    def _json(self, name: str) -> Any:
        try:
            return json.loads((self.path / name).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
