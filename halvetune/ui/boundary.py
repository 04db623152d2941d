"""The one error boundary, and the one way to stdout."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any, NoReturn, TextIO

from halvetune.errors import HalvetuneError, Interrupted
from halvetune.running.options import Watcher
from halvetune.ui.wording import printable


@dataclass(frozen=True)
class Output:
    stream: TextIO
    as_json: bool

    def json(self, document: Any) -> None:
        print(json.dumps(document, indent=2), file=self.stream, flush=True)

    def plan(self, plan: dict[str, Any]) -> None:
        from halvetune.ui.console import console_on
        from halvetune.ui.plan_view import print_plan

        self.json(plan) if self.as_json else print_plan(console_on(self.stream), plan)

    def summary(self, summary: dict[str, Any]) -> None:
        from halvetune.ui.console import console_on
        from halvetune.ui.summary_view import print_summary

        self.json(summary) if self.as_json else print_summary(console_on(self.stream), summary)

    @staticmethod
    def progress() -> Watcher:
        from halvetune.ui.console import console_on
        from halvetune.ui.live import LiveTable
        from halvetune.ui.plain import PlainLines

        console = console_on(sys.stderr)
        is_live = sys.stderr.isatty() and not console.is_dumb_terminal
        return LiveTable(console) if is_live else PlainLines(sys.stderr)


@contextmanager
def answering(as_json: bool = False) -> Iterator[Output]:
    """Users' errors become a message and an exit code; bugs keep their tracebacks."""
    output = Output(sys.stdout, as_json)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    try:
        with redirect_stdout(sys.stderr):  # Users' modules may print.
            yield output
    except (HalvetuneError, Interrupted) as error:
        is_interrupt = isinstance(error, Interrupted)
        if summary := getattr(error, "summary", None):
            output.summary(summary)
        elif as_json:
            output.json(
                {"status": "interrupted" if is_interrupt else "failed", "error": str(error)}
            )
        print(f"{'' if is_interrupt else 'error: '}{printable(error)}", file=sys.stderr)
        sys.exit(error.exit_code)


def _interrupt(number: int, frame: object) -> NoReturn:
    raise Interrupted(number)
