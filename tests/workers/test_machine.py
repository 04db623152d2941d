"""Full disks, closed pipes, and callers' own scripts."""

import json
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from halvetune import HalvetuneError
from halvetune.workers.scratch import scratch_folder
from halvetune.workers.sharing import load_shared, share
from tests.conftest import COMMAND
from tests.made_up import scripted
from tests.scripted import (
    HALVING,
    PATIENCE,
    assert_same_results,
    journalled,
    running,
    search,
)

SCRIPT = Path(__file__).parents[1] / "made_up" / "unguarded_script.py"


@contextmanager
def limited(kind, most):
    earlier = resource.getrlimit(kind)
    resource.setrlimit(kind, (most, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, earlier)


def test_a_full_run_folder_leaves_a_run_that_goes_on(tune, tmp_path):
    spec, out = search({"x": list(range(150))}), tmp_path / "out"
    whole = tune(spec, scripted)
    full_disk = limited(resource.RLIMIT_FSIZE, 40_000)
    with pytest.raises(HalvetuneError, match=r"cannot write .*out.*goes on"), full_disk:
        tune(spec, out=out)
    finished = journalled(out)
    assert 0 < len(finished) < 300
    assert_same_results(tune(spec, out=out), whole)
    assert journalled(out)[: len(finished)] == finished


def test_a_disk_too_full_for_the_model_loses_no_fit(tune, tmp_path):
    spec, out = search({"x": [3, 4], "does": ["grows"]}), tmp_path / "out"
    whole = tune(spec, scripted)
    full_disk = limited(resource.RLIMIT_FSIZE, 100_000)
    with pytest.raises(HalvetuneError, match="cannot write"), full_disk:
        tune(spec, out=out)
    assert len(journalled(out)) == 4
    assert not {"model.joblib", "summary.json", ".halvetune.partial"} & set(os.listdir(out))  # noqa: PTH208
    assert_same_results(tune(spec, out=out), whole)


def test_a_full_temporary_folder_is_named_before_any_fit(tune, tmp_path):
    spec = search(data={"loader": "local.load", "params": {"n_rows": 10_000}})
    whole, out = tune(spec, scripted), tmp_path / "out"
    before, full_disk = set(scratch_folder().iterdir()), limited(resource.RLIMIT_FSIZE, 40_000)
    with pytest.raises(HalvetuneError, match=r"the temporary folder .* TMPDIR"), full_disk:
        tune(spec, out=out)
    assert not journalled(out)
    assert set(scratch_folder().iterdir()) == before
    assert_same_results(tune(spec, out=out), whole)


def test_an_unwritable_folder_is_refused(write_spec, tmp_path):
    (tmp_path / "out").mkdir(mode=0o555)
    # Root writes anywhere until it gives up the right to.
    lesser = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    command = [*COMMAND, "run", write_spec(search(), scripted), "--out", tmp_path / "out"]
    done = subprocess.run(lesser * (os.geteuid() == 0) + command, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("error: cannot write")
    assert "Permission denied" in done.stderr


def test_readers_that_leave_end_no_search(write_spec):
    with running(write_spec(HALVING, scripted)) as command:
        command.process.stdout.close()
        command.process.stderr.close()
        assert command.process.wait(PATIENCE) == 0
    assert (command.out / "model.joblib").exists()


def test_json_stands_alone_on_stdout_even_with_stderr_closed(write_spec, tmp_path):
    (tmp_path / "noisy").touch()
    spec = write_spec(HALVING, scripted)
    with running(spec, "--json", preexec_fn=lambda: os.close(2)) as command:
        assert command.finish() == 0
    assert json.loads(command.stdout)["n_fits"] == len(journalled(command.out))


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_result_that_cannot_be_printed_is_an_error(write_spec):
    spec = write_spec(HALVING, scripted)
    with open("/dev/full", "w") as full, running(spec, "--json", stdout=full) as command:  # noqa: PTH123
        assert command.finish() == 2
    assert "cannot write to stdout" in command.stderr


def test_a_script_needs_no_main_guard_and_may_define_its_estimator(tmp_path):
    shutil.copy(SCRIPT, tmp_path / "train.py")
    done = subprocess.run(
        [sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.stderr == ""
    assert done.stdout.splitlines() == [
        "started",
        "{'max_iter': 2} True",
        "the source of __main__.Mine",
        "{'max_iter': 3} True",
        "3",
    ]


def test_a_temporary_folder_too_deep_for_a_socket(write_spec, cli, tmp_path):
    deep = tmp_path / ("deep" * 25)
    deep.mkdir()
    spec = write_spec(HALVING, scripted)
    done = cli("run", spec, "--jobs", 1, "--json", env=os.environ | {"TMPDIR": str(deep)})
    assert json.loads(done.stdout)["best_params"] == {"x": 4}
    assert not list(deep.iterdir())


def test_a_run_from_a_thread(tune):
    with ThreadPoolExecutor() as pool:
        assert_same_results(pool.submit(tune, HALVING, scripted).result(), tune(HALVING))


def test_runs_leave_the_caller_nothing(tune):
    tune(search(), scripted)
    before = psutil.Process().num_fds(), set(scratch_folder().iterdir())
    tune(search({"x": [1, 2], "does": ["fit", "exits"]}))
    assert not multiprocessing.active_children()
    assert psutil.Process().num_fds() <= before[0]
    assert set(scratch_folder().iterdir()) == before[1]


def test_a_fit_may_start_processes(tune):
    assert tune(search({"does": ["uses_pool"]}), scripted)["n_failed"] == 0


def test_many_arrays_are_shared_on_one_descriptor(tmp_path):
    arrays = [np.arange(n) for n in range(2000)] + [np.asfortranarray(np.eye(3, 4))]
    share(arrays, tmp_path / "shared")
    before = psutil.Process().num_fds()
    loaded = load_shared(tmp_path / "shared")
    assert psutil.Process().num_fds() <= before + 1
    assert all(map(np.array_equal, loaded, arrays))
    assert all(each.flags.aligned and not each.flags.owndata for each in loaded)
