import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from halvetune import HalvetuneError, NoWinnerError
from halvetune.results.stored import StoredRun
from halvetune.ui.boundary import Output
from tests.made_up import scripted
from tests.scripted import HALVING, contents, held, kill_after, search

STORED = Path(__file__).parents[1] / "fixtures" / "stored_run"


def shown(folder, as_json=False):
    stream, run = io.StringIO(), StoredRun.open(folder)
    Output(stream, as_json).summary(run.summary, run.plan)
    return json.loads(stream.getvalue()) if as_json else stream.getvalue()


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def test_a_finished_run_is_its_summary(tune):
    run = tune(HALVING, scripted)
    before = contents(run.folder)
    assert shown(run.folder, as_json=True) == run
    assert shown(run.folder).startswith("Winner: candidate 4\n  x: 4\n")
    assert contents(run.folder) == before


@pytest.mark.parametrize("n_fits", [0, 1, 20])
def test_a_killed_run_has_the_same_keys(tune, n_fits):
    run = tune(HALVING, scripted)
    kill_after(run.folder, n_fits)
    before = contents(run.folder)
    summary = shown(run.folder, as_json=True)
    assert summary.keys() == run.keys()
    assert (summary["status"], summary["n_fits"]) == ("interrupted", n_fits)
    text = shown(run.folder)
    assert text.startswith("Leader so far" if n_fits else "No score yet")
    assert f"stopped at {n_fits} of 26 fits; repeat its run command to go on" in text
    assert contents(run.folder) == before


def test_the_leader_comes_from_the_journal(stored):
    kill_after(stored, 8)
    text = shown(stored)
    assert text.startswith("Leader so far: candidate 1\n  x: 4\n")
    assert "score 0.0964 over 1 of 2 folds, 180 rows" in text
    assert "3 fits: ValueError: x of 5 is no good" in text


@pytest.mark.parametrize(
    ("error", "n_summed_up", "shown_as"),
    [("no time", 4, ("interrupted", 9)), ("no time", 9, ("budget", 9)), (None, 4, ("budget", 4))],
)
def test_a_summary_from_before_a_resumed_run_counts_only_with_a_winner(
    stored, error, n_summed_up, shown_as
):
    path, ending = stored / "summary.json", {"status": "budget", "error": error}
    older = json.loads(path.read_text()) | ending | {"n_fits": n_summed_up}
    path.write_text(json.dumps(older))
    os.utime(path, (0, 0))
    summary = shown(stored, as_json=True)
    assert (summary["status"], summary["n_fits"]) == shown_as


def test_a_running_run_and_then_a_killed_one(write_spec):
    with held(write_spec(HALVING, scripted), 25) as command:
        summary = shown(command.out, as_json=True)
        assert (summary["status"], summary["best_params"]) == ("running", {"x": 4})
        assert "still running at " in shown(command.out)
    command.finish()
    assert shown(command.out, as_json=True)["status"] == "interrupted"


def test_a_failed_run_says_why(tune, tmp_path):
    with pytest.raises(NoWinnerError):
        tune(search({"x": [1, 2], "does": ["raises"]}), scripted, out=tmp_path / "out")
    text = shown(tmp_path / "out")
    assert text.startswith("No winner")
    assert "error     no candidate could be scored" in text


def test_a_folder_that_is_no_run(stored, tmp_path):
    with pytest.raises(HalvetuneError, match=r"is not a run's folder.*such as .*stored"):
        shown(tmp_path)
    with pytest.raises(HalvetuneError, match="is not a run's folder"):
        shown(stored / "spec.yaml")
    with pytest.raises(HalvetuneError, match="does not exist"):
        shown(tmp_path / "absent")


def test_the_report_needs_no_heavy_library_but_matplotlib(stored):
    command = [sys.executable, "-X", "importtime", "-m", "halvetune", "report", stored]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert imported & {"sklearn", "scipy", "pandas", "matplotlib"} == {"matplotlib"}


def test_the_command_needs_neither_the_users_module_nor_the_heavy_libraries(stored):
    (stored / "summary.json").unlink()
    command = [sys.executable, "-X", "importtime", "-m", "halvetune", "show", stored, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["best_params"] == {"x": 4}
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "halvetune.results.stored" in imported
    assert not imported & {"sklearn", "scipy", "pandas", "matplotlib"}
