"""`report.html`: a run as one page that needs nothing beside it."""

import os
from pathlib import Path

from halvetune.errors import HalvetuneError
from halvetune.results.folder import REPORT
from halvetune.results.stored import StoredRun


def write_report(path: Path) -> Path:
    run = StoredRun.open(path)

    from halvetune.ui.report.page import render

    page = render(run).encode(errors="backslashreplace")
    # Not `RunFolder.write`: its scratch file belongs to the run, which may be writing too.
    partial, report = path / f".{REPORT}.{os.getpid()}.partial", path / REPORT
    try:
        partial.write_bytes(page)
        partial.replace(report)
    except OSError as error:
        fix = "make room or mend the permissions, or report on a copy of the folder"
        raise HalvetuneError(f"cannot write {report}: {error.strerror or error}; {fix}") from error
    finally:
        if partial.exists():
            partial.unlink()
    return report
