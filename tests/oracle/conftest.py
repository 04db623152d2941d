import json
import os
from collections import Counter
from itertools import count
from pathlib import Path

import pytest

from tests.conftest import Run
from tests.oracle.tables import written_table

pytest.register_assert_rewrite("tests.oracle.properties")

ROOT = Path(__file__).parents[2]


@pytest.fixture
def spec_of(tmp_path, monkeypatch):
    """Writes a case's table, and gives its spec."""
    monkeypatch.chdir(tmp_path)  # For whatever a library leaves behind.
    numbers = count()

    def write(case):
        path = tmp_path / f"table{next(numbers)}.parquet"
        written_table(case).to_parquet(path)
        return case.spec(path)

    return write


@pytest.fixture
def search(spec_of, tune, cli, write_spec, tmp_path):
    """Runs a case, in which no fit may fail."""
    numbers = count()

    def command(spec):
        out = tmp_path / f"command{next(numbers)}"
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        done = cli("run", write_spec(spec), "--out", out, "--jobs", 1, "--json", env=environment)
        assert done.returncode == 0, done.stderr
        return Run(json.loads(done.stdout))

    def run(case, as_command=False):
        run = command(spec_of(case)) if as_command else tune(spec_of(case), jobs=1)
        assert (run["status"], run["failures"]) == ("complete", [])
        return run

    return run


def pytest_terminal_summary(terminalreporter):
    """Counts from the reports, which are all that the workers of xdist send back."""
    verdicts = Counter(
        dict(report.user_properties).get("refused", "held") if outcome == "passed" else outcome
        for outcome in ("passed", "failed", "error", "skipped")
        for report in terminalreporter.stats.get(outcome, [])
        if "::test_a_case_is_refused_or_holds" in report.nodeid
    )
    if not (n_cases := verdicts.total()):
        return
    held, failed, errors, skipped = (
        verdicts.pop(each, 0) for each in ("held", "failed", "error", "skipped")
    )
    terminalreporter.section("oracle")
    terminalreporter.line(
        f"{n_cases} cases: {held} held, {verdicts.total()} refused, {failed + errors} failed"
        + (f", {skipped} skipped" if skipped else "")
    )
    for cause, n in verdicts.most_common():
        terminalreporter.line(f"{n:5} refused: {cause}")
