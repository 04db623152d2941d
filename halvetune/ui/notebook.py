"""The live table in a notebook's cell."""

from io import StringIO
from typing import Any

from rich.console import Console

from halvetune.results.progress import Progress
from halvetune.running.options import Watcher
from halvetune.ui.console import console_on
from halvetune.ui.live import render
from halvetune.ui.plain import opening_notes

_WIDTH, _HEIGHT = 100, 30


def is_notebook() -> bool:
    return Console().is_jupyter


class NotebookTable(Watcher):
    """Plain text with colours, which every front end draws. rich's own needs ipywidgets."""

    def __init__(self) -> None:
        from IPython.display import display

        self._plan: dict[str, Any] = {}
        self._cell = display({"text/plain": ""}, raw=True, display_id=True)

    def begin(self, plan: dict[str, Any], n_recalled: int) -> None:
        self._plan = plan
        for note in opening_notes(plan, n_recalled):
            print(note)

    def update(self, progress: Progress) -> None:
        text = StringIO()
        console = console_on(
            text, width=_WIDTH, force_terminal=True, force_jupyter=False, color_system="standard"
        )
        console.print(render(self._plan, progress, _WIDTH, _HEIGHT))
        self._cell.update({"text/plain": text.getvalue()}, raw=True)
