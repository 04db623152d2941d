"""A run's folder, opened for reading: whether the run has ended, goes on, or was killed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from halvetune.errors import HalvetuneError
from halvetune.results.folder import JOURNAL, SPEC, SUMMARY, RunFolder
from halvetune.results.journal import Fit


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
            header = header_of(folder)
            # Asked first: a run that ends meanwhile must not be taken for one that was killed.
            written = folder.summary() or {}
            is_running = written.get("status") != "complete" and folder.is_running()
            fits = list(folder.journal.fits())
            summary = None if is_running else _current_summary(folder, fits)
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
    if not folder.journal.is_ours():
        inside = sorted(each.parent for each in path.glob(f"*/{JOURNAL}"))
        problem = "is not a run's folder" if path.exists() else "does not exist"
        example = f", such as {inside[-1]}" if inside else ""
        raise HalvetuneError(f"{path} {problem}; name the folder that `run` wrote{example}")
    header = folder.journal.header()
    if header is None:
        raise HalvetuneError(f"the run in {path} has recorded nothing yet; wait, or run it again")
    return header


def _current_summary(folder: RunFolder, fits: list[Fit]) -> dict[str, Any] | None:
    """The written summary, unless the run was resumed after it and then killed."""
    summary = folder.summary()
    if not summary or "n_fits" not in summary:
        return None
    # Neither sign is enough: copying changes times, and a resumed run may set some fits aside.
    has_more = sum(fit.result.job.candidate >= 0 for fit in fits) > summary["n_fits"]
    journalled, written = ((folder.path / name).stat().st_mtime_ns for name in (JOURNAL, SUMMARY))
    return (
        None if has_more and summary["status"] != "complete" and journalled >= written else summary
    )
