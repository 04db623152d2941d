"""Real schedulers and workers, all on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import dask
import psutil
import pytest
from distributed import Client

from halvetune import HalvetuneError
from halvetune.workers.cluster.pool import ClusterWorkers
from tests.made_up import gated as gated_fits
from tests.made_up import scripted
from tests.scripted import (
    HALVING,
    assert_same_results,
    journalled,
    running,
    search,
    wait_until,
)

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
PATIENCE = "distributed.comm.timeouts.connect"
GATED_HALVING = HALVING | {"estimator": "local.Gated"}


class Cluster:
    def __init__(self, folder, variables):
        self.folder, self.variables, self.processes = folder, variables, []

    def start(self, *arguments, **variables):
        command = [Path(sys.executable).with_name("dask"), *map(str, arguments), *LOOPBACK]
        variables = os.environ | self.variables | variables | {"TMPDIR": str(self.folder)}
        self.processes.append(psutil.Popen(command, env=variables, cwd=self.folder))
        return self.processes[-1]

    def start_scheduler(self, *arguments):
        file = self.folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", 0, "--scheduler-file", file, *arguments)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, n_threads=2, **variables):
        return self.start("worker", self.address, "--nthreads", n_threads, **variables)

    def hosts(self):
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_ours = process.environ().get("TMPDIR") == str(self.folder)
                if is_ours and "halvetune.workers" in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def is_clean(self):
        return not self.hosts() and not list(self.folder.glob("halvetune*"))


@contextmanager
def cluster_of_its_own(*arguments, **variables):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        cluster = Cluster(Path(folder), variables)
        try:
            cluster.start_scheduler(*arguments)
            yield cluster
        finally:
            for process in cluster.processes:
                kill(process)


def kill(process):
    with suppress(psutil.Error):
        for each in [process, *process.children()]:
            each.kill()
    process.wait()


@pytest.fixture(scope="module")
def shared():
    with cluster_of_its_own() as cluster:
        cluster.add_worker()
        with Client(cluster.address, set_as_default=False) as cluster.client:
            cluster.client.wait_for_workers(1, timeout=90)
            yield cluster


@pytest.fixture
def gated(tmp_path):
    """A module that imports a package beside the spec, part of it only within a fit."""
    package = tmp_path / "helpers"
    package.mkdir()
    for name in ("__init__", "numbers"):
        (package / f"{name}.py").write_text("print('loading')")
    late = f"from pathlib import Path\nFOLDER = Path({str(tmp_path)!r})\nprint('loading')"
    (package / "late.py").write_text(late)
    for module in (scripted, gated_fits):
        shutil.copy(module.__file__, package)
    return "import helpers.numbers\nfrom helpers.gated import Gated, load, load_wide\n"


def waiting_worker(folder):
    wait_until(lambda: (folder / "waiting").exists() and (folder / "waiting").read_text())
    return int((folder / "waiting").read_text())


def test_results_equal_a_local_runs_and_nothing_stays(tune, shared):
    spec = {
        "data": {"loader": "sklearn.datasets.load_breast_cancer", "test": 0.2},
        "estimator": {
            "steps": {
                "scale": "sklearn.preprocessing.StandardScaler",
                "model": "sklearn.tree.DecisionTreeClassifier",
            }
        },
        "param_grid": {"model__max_depth": [1, 2, 3, 4], "model__min_samples_leaf": [1, 3, 9]},
    }
    run, local = tune(spec, cluster=shared.address), tune(spec)
    assert_same_results(run, local)
    assert run["test_score"] == local["test_score"]
    assert run.model.n_features_in_ == 30
    wait_until(shared.is_clean)
    handlers = shared.client.run(lambda dask_worker: list(dask_worker.handlers))
    assert "halvetune" not in str(handlers)
    assert not shared.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    family = [p for each in shared.processes for p in (each, *each.children())]
    assert {c.laddr.ip for p in family for c in p.net_connections()} == {"127.0.0.1"}


def test_short_fits_are_batched_and_none_is_lost_behind_long_ones(tune, shared, gated, monkeypatch):
    offers, idle = [], ClusterWorkers.idle
    monkeypatch.setattr(ClusterWorkers, "idle", lambda w: offers.append(idle(w)) or offers[-1])
    grids = {"x": list(range(20))}, {"x": [20], "does": ["dawdles"]}, {"x": list(range(21, 30))}
    spec = search(*grids, estimator="local.Gated", data={"loader": "local.load_wide"})  # 10 MB
    assert_same_results(tune(spec, gated, cluster=shared.address), tune(spec, gated))
    assert max(offer.count(0) for offer in offers) > 1


def test_bad_fits_fail_alone_and_spare_other_peoples_tasks(tune, shared, tmp_path):
    def bystander(flag):
        while not flag.exists():
            time.sleep(0.05)
        return os.getpid()

    (pid,) = shared.client.run(os.getpid).values()
    task = shared.client.submit(bystander, tmp_path / "done")
    bad = {"x": [4], "does": ["segfaults", "is_killed", "hangs"]}
    spec = search(bad, {"x": [2, 3], "does": ["chatters"]}, fit_timeout="1s")
    run = tune(spec, scripted, cluster=shared.address)
    (tmp_path / "done").touch()
    assert task.result(timeout=30) == pid
    task.release()
    assert list(run.table["status"]) == ["failed"] * 3 + ["ok"] * 2
    for cause, error in zip(("SIGSEGV", "SIGKILL", "Timeout"), run.table["error"], strict=False):
        assert cause in error
    log = (run.folder / "fits.log").read_text()
    assert "said by C" in log
    assert "in hangs" in log


def test_a_fit_that_takes_its_whole_host_down_fails_alone(tune, shared, gated):
    once = {"class": "sklearn.model_selection.ShuffleSplit", "params": {"n_splits": 1}}
    grids = {"x": [4], "does": ["kills_host"]}, {"x": [2, 3]}
    run = tune(search(*grids, estimator="local.Gated", cv=once), gated, cluster=shared.address)
    assert list(run.table["status"]) == ["failed", "ok", "ok"]
    assert "ended its Dask worker" in run.table["error"][0]
    wait_until(shared.is_clean)


def test_a_killed_run_leaves_nothing(write_spec, shared, gated, tmp_path):
    (tmp_path / "gate").touch()
    spec, lease = write_spec(GATED_HALVING, gated), {_variable(PATIENCE): "3s"}
    with running(spec, "--cluster", shared.address, variables=lease) as command:
        waiting_worker(tmp_path)
        assert not shared.is_clean()
        command.process.kill()
        wait_until(shared.is_clean)


def test_other_versions_are_refused_by_name(tune, shared, tmp_path):
    (tmp_path / "scipy-0.1.dist-info").mkdir()
    (tmp_path / "scipy-0.1.dist-info" / "METADATA").write_text("Name: scipy\nVersion: 0.1\n")
    with pytest.raises(HalvetuneError, match=r"Dask worker tcp.*scipy is 1\..* and 0\.1 here"):
        tune(search(), scripted, cluster=shared.address)
    wait_until(shared.is_clean)


def test_a_worker_joins_and_another_is_killed_in_mid_rung(tune, gated, tmp_path):
    local = tune(GATED_HALVING, gated)
    (tmp_path / "gate").touch()
    with ThreadPoolExecutor() as threads, cluster_of_its_own() as cluster:
        first = cluster.add_worker()
        run = threads.submit(tune, GATED_HALVING, gated, cluster=cluster.address)
        victim = waiting_worker(tmp_path)
        cluster.add_worker(1)
        wait_until(lambda: len({os.getsid(host.pid) for host in cluster.hosts()}) == 2)
        kill(first)
        (tmp_path / "waiting").unlink()
        assert waiting_worker(tmp_path) != victim
        (tmp_path / "gate").unlink()
        assert_same_results(run.result(timeout=90), local)
        wait_until(cluster.is_clean)


def test_over_tls_a_lost_scheduler_leaves_a_run_that_resumes_locally(tune, gated, tmp_path):
    key, certificate, out = tmp_path / "key.pem", tmp_path / "cert.pem", tmp_path / "out"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True)
    tls = {"distributed.comm.tls.ca-file": str(certificate)}
    for role in ("scheduler", "worker", "client"):
        tls[f"distributed.comm.tls.{role}.cert"] = str(certificate)
        tls[f"distributed.comm.tls.{role}.key"] = str(key)
    variables = {_variable(name): value for name, value in tls.items()}
    (tmp_path / "gate").touch()
    with (
        ThreadPoolExecutor() as threads,
        cluster_of_its_own("--protocol", "tls", **variables) as cluster,
    ):
        cluster.add_worker()
        with pytest.raises(HalvetuneError, match=r"cannot reach.*TLS"):
            tune(GATED_HALVING, gated, cluster=cluster.address)
        with dask.config.set(tls | {PATIENCE: "4s"}):
            with Client(cluster.address, set_as_default=False) as client:
                client.wait_for_workers(1, timeout=90)
            run = threads.submit(tune, GATED_HALVING, gated, cluster=cluster.address, out=out)
            waiting_worker(tmp_path)
            kill(cluster.scheduler)
            with pytest.raises(HalvetuneError, match="lost the Dask scheduler at tls://"):
                run.result(timeout=90)
        wait_until(cluster.is_clean)
    (tmp_path / "gate").unlink()
    saved = journalled(out)
    assert saved
    assert_same_results(tune(GATED_HALVING, gated, out=out), tune(GATED_HALVING, gated))
    assert journalled(out)[: len(saved)] == saved


def test_a_scheduler_without_workers(tune):
    refusal = pytest.raises(HalvetuneError, match="no usable worker for 1s; start one")
    with cluster_of_its_own() as cluster, dask.config.set({PATIENCE: "1s"}), refusal:
        tune(search(), scripted, cluster=cluster.address)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{}", "127.0.0.1:{}x", "tpc://127.0.0.1:{}"])
def test_an_unreachable_scheduler(tune, address):
    with socket.socket() as closed, dask.config.set({PATIENCE: "0.3s"}):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(HalvetuneError, match=r"cannot reach the Dask scheduler at .*127"):
            tune(search(), scripted, cluster=address.format(closed.getsockname()[1]))


def test_an_empty_address_does_not_mean_a_local_run(tune):
    with pytest.raises(HalvetuneError, match="--cluster is empty"):
        tune(search(), scripted, cluster="")


def test_without_dask_the_flag_says_how_to_install_it(tune, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(HalvetuneError, match="pip install distributed"):
        tune(search(), scripted, cluster="tcp://127.0.0.1:0")
    assert tune(search(), scripted)["status"] == "complete"


def _variable(setting):
    return "DASK_" + setting.upper().replace(".", "__").replace("-", "_")
