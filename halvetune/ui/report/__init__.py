"""`report.html`: a run as one page that needs nothing beside it."""

from pathlib import Path

from halvetune.results.folder import REPORT
from halvetune.results.replacing import replace_file
from halvetune.results.stored import StoredRun


def write_report(path: Path) -> Path:
    run = StoredRun.open(path)

    from halvetune.ui.report.page import render

    page = render(run).encode(errors="backslashreplace")
    fix = "make room or mend the permissions, or report on a copy of the folder"
    replace_file(run.folder.path / REPORT, page, fix)
    return run.folder.path / REPORT
