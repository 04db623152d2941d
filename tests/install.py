"""Installs the project as a user would, with no extras. It needs the network, so its name keeps it
out of a plain `pytest`: run `make test-install`."""

import json
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_wine

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv"]


def output_of(*command, cwd=ROOT):
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Holds the sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("dist")
    output_of(*UV, "build", "--out-dir", folder)
    return folder


@pytest.fixture(scope="module")
def package_files():
    listed = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", "halvetune")
    return {name for name in listed.splitlines() if (ROOT / name).exists()}


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, dist, tmp_path_factory):
    """The command in a new environment. The git URL gives the last commit."""
    source = next(dist.glob("*.whl")) if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    venv = tmp_path_factory.mktemp(request.param)
    output_of(*UV, "venv", "--python", sys.executable, venv)
    output_of(*UV, "pip", "install", "--quiet", "--python", venv, source, cwd=venv)
    return venv / "bin" / "halvetune"


@pytest.fixture
def wine(tmp_path):
    table = load_wine(as_frame=True).frame
    table.to_csv(tmp_path / "wine.csv", index=False)
    return table


def test_the_wheel_holds_every_file_of_the_package(dist, package_files):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == package_files


def test_the_sdist_holds_only_what_builds_the_wheel(dist, package_files):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names == package_files | {".gitignore", "PKG-INFO", "README.md", "pyproject.toml"}


def test_from_a_table_to_predictions(command, wine, tmp_path):
    def halvetune(arguments):
        return output_of(command, *arguments.split(), cwd=tmp_path)

    halvetune("init wine.csv --target target")
    printed = halvetune("run tune.yaml --out run --set n_candidates=2 --set cv=2 --json")
    assert json.loads(printed)["status"] == "complete"

    halvetune("report run")
    assert "image/svg" in (tmp_path / "run/report.html").read_text(encoding="utf-8")

    halvetune("predict run wine.csv --out scored.csv")
    assert (pd.read_csv(tmp_path / "scored.csv").prediction == wine.target).mean() > 0.9


def test_a_model_whose_library_is_missing_is_a_clear_error(command, wine, tmp_path):
    arguments = [command, "init", "wine.csv", "--target", "target", "--model", "lightgbm"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "pip install lightgbm" in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "tune.yaml").exists()
