import subprocess
import sys
from textwrap import dedent

import imblearn.pipeline  # noqa: F401  It changes metadata routing, and the workers have it.
import pytest


@pytest.fixture(autouse=True)
def _with_libraries_loaded(warm_workers):
    """Else the first test with `n_jobs` would decide what all later workers have to import."""


@pytest.fixture
def script(tmp_path):
    """Runs Python source as a user's script, and gives what it printed."""

    def run(source):
        (tmp_path / "script.py").write_text(dedent(source))
        command = [sys.executable, "script.py"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
