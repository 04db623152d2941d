"""Which way of showing progress suits where this runs."""

import sys

from halvetune.running.options import Watcher
from halvetune.ui.console import console_on
from halvetune.ui.live import LiveTable
from halvetune.ui.notebook import NotebookTable, is_notebook
from halvetune.ui.plain import PlainLines


def progress_watcher() -> Watcher:
    if is_notebook():
        return NotebookTable()
    console = console_on(sys.stderr)
    is_live = sys.stderr.isatty() and not console.is_dumb_terminal
    return LiveTable(console) if is_live else PlainLines(sys.stderr)
