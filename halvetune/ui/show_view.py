"""What `show` prints: a run as it stands."""

from pathlib import Path

from halvetune.results.stored import StoredRun
from halvetune.ui.boundary import Output
from halvetune.ui.console import console_on
from halvetune.ui.summary_view import plan_lines, print_lines, state_lines


def show(path: Path, output: Output) -> None:
    run = StoredRun.open(path)
    output.summary(run.summary)
    if not output.as_json:
        lines = [*plan_lines(run.plan), *state_lines(run.summary, run.plan)]
        print_lines(console_on(output.stream), lines)
