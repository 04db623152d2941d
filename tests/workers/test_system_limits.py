"""Limits of containers and of Windows, on made-up files and a made-up `wait`."""

from contextlib import closing
from multiprocessing import Pipe
from multiprocessing.connection import wait
from types import SimpleNamespace

import pytest

from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec
from halvetune.workers import local, memory, waiting
from tests.made_up import scripted
from tests.scripted import search

MACHINE = 10_000
V1, V2 = "sys/fs/cgroup/memory", "sys/fs/cgroup"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        (None, {}, MACHINE),
        ("0::/", {f"{V2}/memory.max": "max", f"{V2}/memory.current": 300}, MACHINE),
        ("0::/", {f"{V2}/memory.max": 1000, f"{V2}/memory.current": 300}, 700),
        ("0::/", {f"{V2}/memory.max": 1000, f"{V2}/memory.current": 1200}, 0),
        (
            "0::/",
            {
                f"{V2}/memory.max": 1000,
                f"{V2}/memory.current": 900,
                f"{V2}/memory.stat": "anon 400\ninactive_file 500",
            },
            600,
        ),
        ("0::/pod/job", {f"{V2}/pod/memory.max": 500, f"{V2}/pod/job/memory.max": 800}, 500),
        ("0::/pod/job", {f"{V2}/other/memory.max": 5, f"{V2}/pod/job/memory.max": 800}, 800),
        ("4:memory:/", {f"{V1}/memory.limit_in_bytes": 2**63 - 4096}, MACHINE),
        (
            "5:cpu:/other\n4:blkio,memory:/docker/abc\n0::/",
            {
                f"{V1}/memory.limit_in_bytes": 1000,
                f"{V1}/memory.usage_in_bytes": 900,
                f"{V1}/memory.stat": "inactive_file 1\ntotal_inactive_file 500",
                f"{V1}/other/memory.limit_in_bytes": 5,
            },
            600,
        ),
    ],
    ids=["none", "no limit", "v2", "over", "cached files", "parent", "own", "v1 no limit", "v1"],
)
def test_available_memory_is_within_the_containers_limit(
    tmp_path, monkeypatch, groups, files, expected
):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    for name, content in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory.available_memory(tmp_path) == expected


def test_the_workers_caches_share_a_fifth_of_it(monkeypatch, tmp_path):
    setups, child = [], SimpleNamespace(kill=lambda: None, close=lambda: None)
    monkeypatch.setattr("halvetune.workers.memory.available_memory", lambda: 1000)
    monkeypatch.setattr(local, "Child", lambda setup: setups.append(setup) or child)
    spec = {
        "data": {"loader": "load_iris"},
        "estimator": "sklearn.svm.SVC",
        "param_grid": {"C": [1]},
    }
    with closing(local.LocalWorkers(plan_spec(load_spec(spec)).problem, 2, tmp_path / "log")):
        assert [setup.cache_bytes for setup in setups] == [100, 100]


def limit_waiting(monkeypatch, most):
    def limited(connections, seconds):
        assert len(connections) <= most
        waits.append(seconds)
        return wait(connections, seconds)

    waits = []
    monkeypatch.setattr(waiting, "wait", limited)
    monkeypatch.setattr(waiting, "_MOST_AT_ONCE", most)
    return waits


def test_more_connections_than_windows_can_wait_for(monkeypatch):
    limit_waiting(monkeypatch, 60)
    ours, theirs = zip(*(Pipe(duplex=False) for _ in range(130)), strict=True)
    assert not waiting.readable(ours, 0.01)
    for n in (0, 64, 129):
        theirs[n].send(None)
    assert waiting.readable(ours, 600) == {ours[0], ours[64], ours[129]}


def test_a_run_has_more_workers_than_can_be_waited_for(tune, monkeypatch):
    waits = limit_waiting(monkeypatch, 2)
    assert tune(search(), scripted, jobs=3)["best_params"] == {"x": 4}
    assert waits
