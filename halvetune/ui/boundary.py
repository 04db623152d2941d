"""The one error boundary, and the one way to stdout."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TextIO

from halvetune.errors import HalvetuneError, Interrupted
from halvetune.results.plain_json import to_json
from halvetune.running.interrupts import raising_signals
from halvetune.running.options import Watcher
from halvetune.ui.streams import result_stream
from halvetune.ui.wording import printable


@dataclass(frozen=True)
class Output:
    stream: TextIO
    as_json: bool

    def json(self, document: Any) -> None:
        print(to_json(document, indent=2), file=self.stream, flush=True)

    def plan(self, plan: dict[str, Any]) -> None:
        if self.as_json:
            return self.json(plan)
        from halvetune.ui.console import console_on
        from halvetune.ui.plan_view import print_plan

        return print_plan(console_on(self.stream), plan)

    def summary(self, summary: dict[str, Any], plan: dict[str, Any] | None = None) -> None:
        if self.as_json:
            return self.json(summary)
        from halvetune.ui.console import console_on
        from halvetune.ui.summary_view import print_summary

        return print_summary(console_on(self.stream), summary, plan)

    @staticmethod
    def progress(quiet: bool) -> Watcher:
        from halvetune.ui.plain import Quiet

        if quiet:
            return Quiet()
        from halvetune.ui.progress import progress_watcher

        return progress_watcher()


@contextmanager
def answering(as_json: bool = False) -> Iterator[Output]:
    """Users' errors become a message and an exit code; bugs keep their tracebacks."""
    with result_stream() as stream:
        output = Output(stream, as_json)
        try:
            with raising_signals():
                yield output
                stream.flush()
        except (HalvetuneError, Interrupted) as error:
            with suppress(HalvetuneError):  # Stdout may be on the disk that is full.
                _print_outcome(output, error)
            prefix = "" if isinstance(error, Interrupted) else "error: "
            print(f"{prefix}{printable(error)}", file=sys.stderr)
            sys.exit(error.exit_code)


def _print_outcome(output: Output, error: HalvetuneError | Interrupted) -> None:
    if summary := getattr(error, "summary", None):
        output.summary(summary)
    elif output.as_json:
        status = "interrupted" if isinstance(error, Interrupted) else "failed"
        output.json({"status": status, "error": str(error)})
