import os
import re
import subprocess
import sys
from itertools import count
from pathlib import Path

import joblib
import pandas as pd
import pytest
import yaml
from hypothesis import settings

import halvetune
from halvetune.tables import read_table
from halvetune.workers.launch import warm_up
from tests.made_up import source

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Workers inherit it, and so report in the summary what Python would hide.
os.environ.setdefault("PYTHONWARNINGS", "default::DeprecationWarning")

# Importing these, as the search for doctests would, runs them.
collect_ignore = ["made_up/unguarded_script.py", "live/shim.py"]

COMMAND = [str(Path(sys.executable).with_name("halvetune"))]


class Run(dict):
    """A run's summary, with its folder's files at hand."""

    def __init__(self, summary):
        super().__init__(summary)
        messages = [each["message"] for each in self["warnings"]]
        assert not [each for each in messages if re.match(r"\w*(Deprecation|Future)Warning", each)]

    @property
    def folder(self):
        return Path(self["out"])

    @property
    def table(self):
        return pd.read_parquet(self.folder / "cv_results.parquet")

    @property
    def timeless_table(self):
        return self.table.filter(regex="^(?!.*_(fit|score)_time)")

    @property
    def model(self):
        return joblib.load(self.folder / "model.joblib")


@pytest.fixture
def write_spec(tmp_path):
    """Writes a mapping or YAML text as a spec, and a module or source beside it as `local.py`."""

    def write(spec, module=None, name="tune.yaml"):
        if module:
            code = module if isinstance(module, str) else source(module)
            (tmp_path / "local.py").write_text(code, encoding="utf-8")
        text = spec if isinstance(spec, str) else yaml.safe_dump(spec, sort_keys=False)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def warm_workers():
    """The fork server loads only what its first spec names, and each worker would load the rest."""
    modules = ["catboost", "imblearn.pipeline", "lightgbm", "sklearn.ensemble", "xgboost"]
    warm_up(f"{module}.Any" for module in modules)


@pytest.fixture
def tune(write_spec, tmp_path, warm_workers):
    """Runs a spec through the Python function, whose warm workers start in a blink."""
    numbers = count()

    def run(spec, module=None, **options):
        options = {"out": tmp_path / f"run{next(numbers)}", "jobs": 2} | options
        return Run(halvetune.run(write_spec(spec, module), **options))

    return run


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a table."""

    def read(content, options=None, name="table.csv", **keywords):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, options or {}, **keywords)

    return read


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command as a real process."""

    def run(*arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        options = {"cwd": tmp_path, "timeout": 120} | options
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run
