"""The arguments that are plain values."""

import numbers
import os
from collections.abc import Mapping
from copy import deepcopy
from datetime import timedelta
from multiprocessing import current_process
from pathlib import Path
from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend
from pydantic import ValidationError

from halvetune.errors import Mistake, Mistakes, listed, mistake
from halvetune.methods.catalog import methods_taking
from halvetune.methods.rules import broken_settings, wrong_value
from halvetune.methods.settings import EarlyStopping, Settings
from halvetune.running.interrupts import plain_ctrl_c
from halvetune.running.options import MAX_JOBS, Place, RunOptions

Arguments = dict[str, Any]


def settings_of(arguments: Arguments) -> Settings:
    given = {name: _plain(arguments[name]) for name in Settings.model_fields}
    refit, seed = given["refit"], given["random_state"]
    given["refit"] = True if callable(refit) or isinstance(refit, str) else refit
    if isinstance(seed, np.random.RandomState):
        given["random_state"] = int(deepcopy(seed).randint(2**31))
    # An argument that is left at its default is no wish that a method could ignore.
    defaults = {"resource": "n_samples", "max_resources": "auto"}
    given = {
        name: value
        for name, value in given.items()
        if value is not None and not (isinstance(value, str) and value == defaults.get(name))
    }
    if callable(refit) and not any(map(methods_taking, given)):
        given.setdefault("method", "full")  # A cut might drop the one that it would choose.
    broken = list(broken_settings(given))
    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        raise Mistakes(*(Mistake(e["loc"], _explained(e)) for e in error.errors())) from error
    if broken:
        raise Mistakes(*broken)
    return settings


def options_of(arguments: Arguments, settings: Settings, started: float) -> RunOptions:
    out, n_jobs, cluster = arguments["out"], _plain(arguments["n_jobs"]), arguments["cluster"]
    if not isinstance(out, str | os.PathLike | None) or out == "":
        raise mistake("out", f"got {out!r:.60}; use a folder's path")
    if (
        not isinstance(n_jobs, numbers.Integral | None)
        or n_jobs == 0
        or int(n_jobs or 1) > MAX_JOBS
    ):
        raise mistake("n_jobs", f"got {n_jobs!r:.60}; use 1 to {MAX_JOBS}, or -1 for all CPUs")
    cluster = getattr(getattr(cluster, "scheduler", None), "address", cluster)
    if not isinstance(cluster, str | None):
        raise mistake("cluster", f"got {cluster!r:.60}; use a Dask client, or its address")
    # The cores are all taken by whatever runs several of these searches at once.
    is_nested = bool(get_active_backend()[0].nesting_level) or current_process().daemon
    jobs = None if n_jobs is None else int(n_jobs)
    if not cluster:
        jobs = 1 if is_nested or jobs is None else jobs if jobs > 0 else cpu_count() + 1 + jobs
        jobs = max(1, jobs)
    place = Place.HERE_ON_ONE_THREAD if is_nested else Place.HERE
    if settings.fit_timeout or not (is_nested or n_jobs in (None, 1)):
        place = Place.WARM_WORKERS
    return RunOptions(
        started,
        out=None if out is None else Path(out).expanduser(),
        jobs=jobs,
        fresh=bool(arguments["fresh"]),
        cluster=cluster,
        place=place,
        stop_signals=plain_ctrl_c(),
    )


def _explained(error: Mapping[str, Any]) -> str:
    """Only `early_stopping` has keys of its own."""
    if error["type"] in ("extra_forbidden", "invalid_key", "model_type"):
        return f"use a dict, with keys from {listed(EarlyStopping.model_fields)}"
    return wrong_value(error)


def _plain(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.item() if isinstance(value, np.generic) else value
