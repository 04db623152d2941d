"""What a Dask cluster costs and gains, all on loopback. Each measure yields named figures."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import deque
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil

from benchmarks import processes
from benchmarks.machinery import _idle_spec
from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import Result
from halvetune.fitting.problem import Report
from halvetune.results.claim import claimed
from halvetune.running.loop import Loop
from halvetune.running.options import Watcher
from halvetune.running.recall import Recalled
from halvetune.running.recorder import FolderRecorder
from halvetune.spec import load_spec
from halvetune.spec.building.importing import importable
from halvetune.spec.building.request import plan_spec

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
NAPS = {"resource": "n_naps", "min_resources": 1, "refit": False}


@contextmanager
def _dask(*arguments, folder):
    command = [Path(sys.executable).with_name("dask"), *map(str, arguments), *LOOPBACK]
    process = psutil.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": folder})
    try:
        yield
    finally:
        with suppress(psutil.Error):
            process.kill()
        process.wait()


@contextmanager
def _cluster(n_workers, n_threads):
    from distributed import Client

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, ExitStack() as stack:
        file = ("--scheduler-file", Path(folder, "scheduler.json"))
        stack.enter_context(_dask("scheduler", "--port", 0, *file, folder=folder))
        for _ in range(n_workers):
            worker = ("worker", "--no-nanny", "--nthreads", n_threads, *file)
            stack.enter_context(_dask(*worker, folder=folder))
        with Client(scheduler_file=str(file[1])) as client:
            client.wait_for_workers(n_workers, timeout=60)
        yield json.loads(file[1].read_text())["address"]


def _span(fits):
    return fits["at"].max() - (fits["at"] - fits.fit_seconds).min()


def dask_against_local(n_candidates=80):
    spec = _idle_spec(space={"seconds": [0.2]}, method="full", n_candidates=n_candidates)
    local, _, local_fits = processes.halvetune(spec, "--jobs", 2, read=processes.journal)
    with _cluster(2, 1) as address:
        remote, _, fits = processes.halvetune(spec, "--cluster", address, read=processes.journal)
    yield f"{len(fits)} fits of 0.2 s, two local workers, seconds", local
    yield "two Dask workers, seconds", remote
    yield "Dask's time over the local time", remote / local
    yield "the same, from the first fit to the last", _span(fits) / _span(local_fits)


def many_slots(n_workers=2, n_threads=16, seconds=30):
    """Linear speed-up would keep every slot in a fit, from the first fit to the last."""
    n_slots = n_workers * n_threads
    methods = {
        "asha": {"n_candidates": n_slots * seconds // 3},
        "race": {"time_budget": f"{seconds}s"},
    }
    with _cluster(n_workers, n_threads) as address:
        for method, keys in methods.items():
            spec = _idle_spec(
                space={"seconds": [0.25]}, method=method, factor=3, max_resources=9, **NAPS, **keys
            )
            fits = processes.halvetune(spec, "--cluster", address, read=processes.journal)[2]
            share = fits.fit_seconds.sum() / _span(fits) / n_slots
            yield f"{method} on {n_slots} slots, share of linear speed-up", share


class _SimulatedWorkers:
    """Fits take no time. One ends at each turn of the loop, which is the parent's worst case."""

    def __init__(self, n_workers, n_fits, signals):
        self.n_workers, self.n_done = n_workers, 0
        self._n_fits, self._signals = n_fits, signals
        self._idle, self._busy = set(range(n_workers)), deque()
        self._random = np.random.default_rng(0)
        self._qualities = {}

    def idle(self):
        return list(self._idle)

    def spare_threads(self):
        return 1

    def submit(self, worker, order, timeout):
        self._idle.remove(worker)
        self._busy.append((worker, order.job))

    def collect(self, wait_seconds):
        if not self._busy:
            return []
        worker, job = self._busy.popleft()
        self._idle.add(worker)
        self.n_done += 1
        if self.n_done >= self._n_fits:
            self._signals.append(0)
        quality = self._qualities.setdefault(job.candidate, self._random.random())
        return [Report(Result(job, (quality + self._random.normal(0, 0.01),), fit_seconds=1.0))]

    def cancel(self, jobs):
        self._idle.update(worker for worker, job in self._busy if job in jobs)
        self._busy = deque(each for each in self._busy if each[1] not in jobs)


def thousand_workers(n_workers=1000, n_fits=10_000):
    """The real loop, engine and journal, without Dask."""
    for method in ("asha", "race"):
        spec = _idle_spec(method=method, n_candidates=n_fits, max_resources=27, **NAPS)
        with processes.spec_file(spec) as path, importable(path.parent):
            plan, signals = plan_spec(load_spec(path, ())), []
            with claimed(path.with_name("run"), {}, fresh=False, has_budget=False) as claim:
                claim.folder.journal.open({})
                recorder = FolderRecorder(plan, claim, {})
                loop = Loop(plan, recorder, Earlier(), Recalled(), time.monotonic())
                workers, start = _SimulatedWorkers(n_workers, n_fits, signals), time.perf_counter()
                loop.run(workers, Watcher(), signals)
                rate = workers.n_done / (time.perf_counter() - start)
        label = f"{method}, {n_workers:,} simulated workers"
        yield f"{label}: decisions a second", rate
        yield f"{label}: the parent is the limit for fits under, seconds", n_workers / rate


MEASURES = (dask_against_local, many_slots, thousand_workers)
