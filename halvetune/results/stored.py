"""A run's folder, opened for reading: whether the run has ended, goes on, or was killed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from halvetune.errors import HalvetuneError
from halvetune.results.folder import JOURNAL, SPEC, SUMMARY, RunFolder
from halvetune.results.records import Fit, Record
from halvetune.results.summary_keys import names_a_winner

if TYPE_CHECKING:  # It imports NumPy, which `show` does without for a finished run.
    from halvetune.results.history import History


@dataclass(frozen=True)
class StoredRun:
    folder: RunFolder
    header: dict[str, Any]
    records: list[Record]
    written_summary: dict[str, Any] | None  # None if the journal has a better account.
    is_running: bool
    path: Path  # As the user named it.

    @classmethod
    def open(cls, path: Path) -> Self:
        folder = RunFolder(path)
        try:
            # Asked first: a run that ends meanwhile must not be taken for one that was killed.
            is_running = folder.is_running()
            if is_running and _is_restarting(folder):
                folder = folder.restart
            header, records = header_of(folder), list(folder.journal.records())
            summary = _current_summary(folder, _fits(records), is_running)
        except OSError as error:
            where = error.filename or path
            raise HalvetuneError(f"cannot read {where}: {error.strerror or error}") from error
        return cls(folder, header, records, summary, is_running, path)

    @cached_property
    def summary(self) -> dict[str, Any]:
        summary = self.written_summary
        if summary is None:
            from halvetune.results.interim import interim_summary

            status = "running" if self.is_running else "interrupted"
            summary = interim_summary(self.header, self.history, status)
        return summary | {"out": str(self.path)}

    @cached_property
    def history(self) -> "History":
        """The ladder that the summary speaks of."""
        from halvetune.results import history, release_0_1

        schedule, records = history.schedule_of(self.plan), self.records
        if self.header["format"] == release_0_1.FORMAT:
            schedule, records = release_0_1.migrated(self.folder.path, schedule, _fits(records))
        # A later command that left the outputs as they were has added records beyond them.
        ended = history.until_last_ending(records) if self.written_summary else []
        return history.rebuild(schedule, ended or records)

    @property
    def plan(self) -> dict[str, Any]:
        return dict(self.header["plan"])

    @cached_property
    def spec_text(self) -> str:
        path = self.folder.path / SPEC
        return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def header_of(folder: RunFolder) -> dict[str, Any]:
    path = folder.path
    folder.settle()
    if not folder.journal.is_ours():
        folder.require_journal_of_result()
        inside = sorted(each.parent for each in path.glob(f"*/{JOURNAL}"))
        problem = "is not a run's folder" if path.exists() else "does not exist"
        example = f", such as {inside[-1]}" if inside else ""
        raise HalvetuneError(f"{path} {problem}; name the folder that `run` wrote{example}")
    header = folder.journal.header()
    if header is None:
        raise HalvetuneError(f"the run in {path} has recorded nothing yet; wait, or run it again")
    return header


def _is_restarting(folder: RunFolder) -> bool:
    restart = folder.restart.journal
    is_begun = restart.header() is not None and folder.has(JOURNAL)
    return is_begun and restart.path.stat().st_mtime_ns > folder.journal.path.stat().st_mtime_ns


def _current_summary(folder: RunFolder, fits: list[Fit], is_running: bool) -> dict[str, Any] | None:
    """The written summary, unless the journal has a better account of the run."""
    summary = folder.summary()
    if not summary:
        return None
    has_more = _n_fits(fits) > summary["n_fits"]
    if is_running:
        return summary if summary["status"] == "complete" and not has_more else None
    # Stale means that the journal is newer and has more fits. Copying a folder can make it newer,
    # and a resumed run may leave some of its fits out of the summary.
    journalled, written = ((folder.path / name).stat().st_mtime_ns for name in (JOURNAL, SUMMARY))
    is_stale = has_more and journalled >= written
    return summary if names_a_winner(summary) or not is_stale else None


def _fits(records: list[Record]) -> list[Fit]:
    return [record for record in records if isinstance(record, Fit)]


def _n_fits(fits: list[Fit]) -> int:
    return sum(not fit.result.job.is_baseline for fit in fits)
