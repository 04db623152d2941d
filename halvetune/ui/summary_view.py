"""A run's summary in the terminal."""

import textwrap
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.text import Text

from halvetune.ui import wording
from halvetune.ui.summary_words import (
    Label,
    Line,
    has_winner,
    headline,
    plan_lines,
    state_lines,
    summary_lines,
)

_LABEL_WIDTH = 10  # The longest label, and a gap.
_WARNING_LABELS = set(Label) - {Label.FOLDER}


def print_summary(
    console: Console, summary: dict[str, Any], plan: dict[str, Any] | None = None
) -> None:
    """With the plan, for a reader who did not watch the run."""
    console.print(headline(summary), style="bold green" if has_winner(summary) else "bold")
    for line in (summary["best_params_yaml"] or "").splitlines():
        console.print(f"  {wording.printable(line)}", soft_wrap=True)
    console.print()
    _print_lines(console, summary_lines(summary))
    if plan:
        _print_lines(console, [*plan_lines(plan), *state_lines(summary, plan)])


def _print_lines(console: Console, lines: Iterable[Line]) -> None:
    # A path stays on one line, to be copied, and so does all that goes to a log, to be searched.
    width = max(20, console.width - _LABEL_WIDTH)
    for label, text in lines:
        rows = wording.printable(text).splitlines()
        if console.is_terminal and label is not Label.FOLDER:
            rows = [part for row in rows for part in textwrap.wrap(row, width)]
        style = "yellow" if label in _WARNING_LABELS else "dim"
        body = ("\n" + " " * _LABEL_WIDTH).join(rows)
        console.print(Text.assemble((label.ljust(_LABEL_WIDTH), style), body), soft_wrap=True)
