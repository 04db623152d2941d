"""Searches over `made_up.scripted`, and ways to watch a real command run them."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.conftest import COMMAND

PATIENCE = 90


def search(*grids, **keys):
    return {
        "data": {"loader": "local.load"},
        "estimator": "local.Scripted",
        "param_grid": list(grids) or {"x": list(range(9))},
        "cv": 2,
        "method": "full",
    } | keys


HALVING = search(method="halving", min_resources=20)


def journalled(folder):
    """The journal's fits."""
    lines = (Path(folder) / "journal.jsonl").read_bytes().split(b"\n")[1:-1]
    return [record for line in lines if "fold" in (record := json.loads(line)["record"])]


def kill_after(folder, n_fits):
    """Leaves the journal and the summary as a kill in the middle of the next fit's line does."""
    lines = (folder / "journal.jsonl").read_bytes().splitlines(keepends=True)
    fits = [n for n, line in enumerate(lines) if "fold" in json.loads(line)["record"]]
    (folder / "journal.jsonl").write_bytes(b"".join(lines[: fits[n_fits]]) + b'{"crc":"12')
    (folder / "summary.json").unlink()


def contents(folder):
    # Older versions of filelock touch the lock file whenever they take it.
    return {
        each.name: (each.read_bytes(), each.suffix == ".lock" or each.stat().st_mtime_ns)
        for each in folder.iterdir()
    }


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Command:
    """`halvetune run`, in a session and with a temporary folder of its own."""

    def __init__(self, spec, temporary, arguments, variables, **options):
        self.temporary = temporary
        self.out = spec.parent / "out"
        self.process = subprocess.Popen(
            [*COMMAND, "run", spec, "--out", self.out, "--jobs", "2", *arguments],
            env=os.environ | variables | {"TMPDIR": str(temporary)},
            start_new_session=True,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def processes(self):
        """Orphans too, so they are known by their session."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == self.process.pid and psutil.Process(pid).status() != "zombie":
                    found.append(psutil.Process(pid))
        return found

    def finish(self):
        self.stdout, self.stderr = self.process.communicate(timeout=PATIENCE)
        wait_until(lambda: not self.processes())
        assert "Traceback" not in (self.stderr or "")
        return self.process.returncode


@contextmanager
def running(spec, *arguments, variables=None, **options):
    with tempfile.TemporaryDirectory() as temporary:
        command = Command(spec, Path(temporary), arguments, variables or {}, **options)
        try:
            yield command
        finally:
            for process in command.processes():
                process.kill()


@contextmanager
def held(spec, from_rows, *arguments, **options):
    """A command that is stuck in a fit on at least that many rows."""
    hold = spec.with_name("hold")
    hold.write_text(str(from_rows))
    with running(spec, *arguments, **options) as command:
        holding = spec.with_name("holding")
        wait_until(lambda: holding.exists() or command.process.poll() is not None)
        assert holding.exists(), command.process.communicate()
        yield command
    hold.unlink()


def assert_same_results(run, expected):
    assert run["status"] == "complete"
    assert run.timeless_table.to_csv() == expected.timeless_table.to_csv()
    for key in ("best_params", "best_score"):
        assert run[key] == expected[key]
    jobs = [(fit["candidate"], fit["resource"], fit["fold"]) for fit in journalled(run.folder)]
    assert len(jobs) == len(set(jobs))
