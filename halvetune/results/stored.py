"""A run's folder, opened for reading: whether the run has ended, goes on, or was killed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from halvetune.errors import HalvetuneError
from halvetune.results.folder import JOURNAL, SPEC, SUMMARY, RunFolder
from halvetune.results.journal import Fit
from halvetune.results.summary_keys import names_a_winner


@dataclass(frozen=True)
class StoredRun:
    folder: RunFolder
    header: dict[str, Any]
    fits: list[Fit]
    summary: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> Self:
        folder = RunFolder(path)
        try:
            # Asked first: a run that ends meanwhile must not be taken for one that was killed.
            is_running = folder.is_running()
            if is_running and _is_restarting(folder):
                folder = folder.restart
            header, fits = header_of(folder), list(folder.journal.fits())
            summary = _current_summary(folder, fits, is_running)
        except OSError as error:
            where = error.filename or path
            raise HalvetuneError(f"cannot read {where}: {error.strerror or error}") from error
        if summary is None:
            from halvetune.results.interim import interim_summary

            summary = interim_summary(header, fits, "running" if is_running else "interrupted")
        return cls(folder, header, fits, summary | {"out": str(path)})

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
    # Neither sign is enough: copying changes times, and a resumed run may set some fits aside.
    journalled, written = ((folder.path / name).stat().st_mtime_ns for name in (JOURNAL, SUMMARY))
    is_stale = has_more and journalled >= written
    return summary if names_a_winner(summary) or not is_stale else None


def _n_fits(fits: list[Fit]) -> int:
    return sum(not fit.result.job.is_baseline for fit in fits)
