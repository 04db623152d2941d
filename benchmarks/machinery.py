"""Savings that change no score, and what the machinery itself costs. Each yields named figures."""

import json
import math
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil

from benchmarks import processes
from benchmarks.processes import HALVETUNE
from benchmarks.tasks import N_CORES, all_tasks

MEGABYTE = 1e6


def _table(folder):
    return pd.read_parquet(folder / "cv_results.parquet")


def _against_scikit_learn(name, grid, search, method, *, same_scores, **settings):
    task = all_tasks()[name]
    arguments = json.dumps(settings | {"grids": [grid]})
    theirs, (answer,) = processes.peer("scikit_learn", name, search, arguments)
    spec = task.spec(param_grid=grid, method=method, **settings)
    ours, _, table = processes.halvetune(spec, read=_table)
    if same_scores and sorted(table.mean_test_score) != sorted(answer["scores"]):
        raise AssertionError(f"{name}: the scores differ from those of {search}")
    yield f"{search}, seconds", theirs
    yield f"method {method}, seconds", ours
    yield "speed-up", theirs / ours


def text_pipeline_grid():
    grid = {
        "words__ngram_range": [{"tuple": [1, 1]}, {"tuple": [1, 2]}],
        "words__min_df": [1, 3],
        "model__C": [0.01, 0.03, 0.1, 0.3, 1, 3, 10],
    }
    more = {"model__class_weight": [None, "balanced"], "model__fit_intercept": [True, False]}
    for each in (grid, grid | more):
        size = math.prod(map(len, each.values()))
        search = "HalvingGridSearchCV"
        figures = _against_scikit_learn("reviews_text", each, search, "halving", same_scores=False)
        yield from ((f"{size} candidates: {figure}", value) for figure, value in figures)


def halving_over_trees():
    grid = {
        "max_depth": [6, 9, 12],
        "min_samples_leaf": [2, 8, 32],
        "max_features": [0.2, 0.3, 0.5],
    }
    schedule = {"resource": "n_estimators", "max_resources": 81}
    search = "HalvingGridSearchCV"
    yield from _against_scikit_learn(
        "crashes_forest", grid, search, "halving", same_scores=True, **schedule
    )


def grid_of_tree_counts():
    grid = {"n_estimators": [10, 20, 30, 40, 50], "max_depth": [6, 10], "max_features": [0.2, 0.4]}
    yield from _against_scikit_learn(
        "crashes_forest", grid, "GridSearchCV", "full", same_scores=True
    )


def epochs():
    name, n_epochs = "lending_xgboost", 100
    alphas = np.random.default_rng(0).permutation(np.geomspace(1e-6, 1, 100)).tolist()
    steps = {
        "scale": "sklearn.preprocessing.StandardScaler",
        "model": "sklearn.linear_model.SGDClassifier",
    }
    holdout = {"n_splits": 1, "test_size": 0.25, "random_state": 0}
    spec = all_tasks()[name].spec(
        estimator={"steps": steps},
        param_grid={"model__alpha": alphas},
        cv={"class": "sklearn.model_selection.ShuffleSplit", "params": holdout},
        scoring="accuracy",
        method="asha",
        resource="epochs",
        max_resources=n_epochs,
        refit=False,  # Optuna's loop has none.
    )
    ours = processes.halvetune(spec)[0]
    yield "method asha, seconds", ours
    for n in (1, N_CORES):
        theirs, _ = processes.peer("optuna_epochs", name, n_epochs, n, json.dumps(alphas))
        yield f"Optuna in {n} processes, seconds", theirs
        yield f"speed-up over {n} processes", theirs / ours


def _idle_spec(**keys):
    space = {"quality": {"uniform": [0, 1]}} | keys.pop("space", {})
    return {
        "data": {"loader": "toys.table"},
        "estimator": "toys.Idler",
        "param_distributions": space,
    } | keys


def busy_workers():
    schedule = {"method": "asha", "resource": "n_naps", "max_resources": 16}
    spec = _idle_spec(space={"seconds": {"loguniform": [0.004, 0.04]}}, n_candidates=40, **schedule)
    fits = processes.halvetune(spec, read=processes.journal)[2]
    span = fits["at"].max() - (fits["at"] - fits.fit_seconds).min()
    yield "share of worker time in fits that vary tenfold", fits.fit_seconds.sum() / span / N_CORES


def overhead():
    spec = _idle_spec(method="full", n_candidates=1000)
    fits = processes.halvetune(spec, "--jobs", 1, read=processes.journal)[2]
    yield "milliseconds a fit, on one worker", 1000 * np.ptp(fits["at"]) / len(fits)


def start_up():
    imports = "import typer, rich.console; from pydantic import BaseModel"
    for label, command in (
        ("--help", [HALVETUNE, "--help"]),
        (imports, [sys.executable, "-c", imports]),
    ):
        yield f"{label}, seconds", median(processes.timed(*command)[0] for _ in range(7))


def _watched(path, *options):
    """The parent's CPU seconds and peak memory, and the most that any worker has to itself."""
    command = [HALVETUNE, "run", path, "--out", path.with_name("run"), "--quiet", *options]
    parent, cpu, peak, private = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, 0, 0
    while parent.poll() is None:
        with suppress(psutil.Error):
            cpu, peak = sum(parent.cpu_times()[:2]), max(peak, parent.memory_info().rss)
            for child in parent.children(recursive=True) if options else ():
                memory = child.memory_info()
                private = max(private, memory.rss - memory.shared)
        time.sleep(0.02)
    if parent.returncode:
        raise RuntimeError(f"halvetune exited {parent.returncode}")
    return cpu, peak, private


def many_candidates():
    def cost(n_candidates):
        schedule = {"resource": "n_naps", "max_resources": 27, "min_resources": 1}
        with processes.spec_file(_idle_spec(n_candidates=n_candidates, **schedule)) as path:
            first = _watched(path)
            path.with_name("run").joinpath("summary.json").unlink()  # As if killed at the end.
            return len(processes.journal(path.with_name("run"))), np.array(
                [first[:2], _watched(path)[:2]]
            )

    _, base = cost(27)
    for n_candidates in (2_000, 20_000):
        n_fits, figures = cost(n_candidates)
        for label, (cpu, memory) in zip(("run", "resumed"), (figures - base) / n_fits, strict=True):
            yield f"{n_candidates:,} candidates, {label}: parent's milliseconds a fit", cpu * 1000
            yield f"{n_candidates:,} candidates, {label}: parent's kilobytes a fit", memory / 1000


def many_rows():
    def private_bytes(n_rows):
        data = {"loader": "toys.table", "params": {"n_rows": n_rows, "n_columns": n_columns}}
        spec = _idle_spec(
            data=data, space={"seconds": [0.1]}, method="full", n_candidates=2, refit=False
        )
        with processes.spec_file(spec) as path:
            return _watched(path, "--jobs", "3")[2]

    n_rows, n_columns = 3_000_000, 20
    yield "the table, megabytes", n_rows * (n_columns + 1) * 8 / MEGABYTE
    yield (
        "each worker's own memory, megabytes",
        (private_bytes(n_rows) - private_bytes(100)) / MEGABYTE,
    )


def reading_csv():
    rng, n_rows = np.random.default_rng(0), 1_000_000
    columns = {f"number{n}": rng.normal(size=n_rows).round(4) for n in range(5)}
    columns |= {f"count{n}": rng.integers(1000, size=n_rows) for n in range(3)}
    columns |= {f"word{n}": rng.choice(["north", "south", "east"], n_rows) for n in range(2)}
    readers = {
        "pandas": "from pandas import read_csv as read",
        "halvetune": "from halvetune.tables import read_table as read",
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(path := Path(folder, "table.csv"), index=False)
        for label, statement in readers.items():
            script = f"import pathlib, sys, time; {statement}; start = time.perf_counter()\n"
            script += "read(pathlib.Path(sys.argv[1])); print(time.perf_counter() - start)"
            runs = (processes.timed(sys.executable, "-c", script, path)[1] for _ in range(5))
            yield f"{label}, seconds", median(map(float, runs))


MEASURES = (
    start_up,
    overhead,
    text_pipeline_grid,
    halving_over_trees,
    grid_of_tree_counts,
    epochs,
    busy_workers,
    many_candidates,
    many_rows,
    reading_csv,
)
