"""`plan` and `run`, for Python and for the command line. Heavy imports wait until they are used."""

import gc
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from halvetune.running.options import RunOptions, Watcher

if TYPE_CHECKING:
    from halvetune.spec import LoadedSpec

SpecSource = str | Path | Mapping[str, Any]


def plan(
    spec: SpecSource,
    *,
    overrides: Sequence[str] = (),
    estimate: bool = False,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Check a spec and give what `halvetune plan --json` prints, or raise `HalvetuneError`."""
    options = RunOptions(time.monotonic(), jobs=jobs)
    with collector_paused():
        loaded = _load(spec, overrides, for_workers=estimate)

        from halvetune.planning.describing import describe
        from halvetune.spec.building.importing import importable
        from halvetune.spec.building.request import plan_spec

    with importable(loaded.folder):
        made = plan_spec(loaded)
        if not estimate:
            return describe(made)
        from halvetune.running.estimate import estimate_time

        return describe(made) | estimate_time(made, options)


def run(
    spec: SpecSource,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
    fresh: bool = False,
    min_score: float | None = None,
    from_run: str | Path | None = None,
    max_drop: float | None = None,
    cluster: str | None = None,
    watcher: Watcher | None = None,
) -> dict[str, Any]:
    """Search, or go on searching, and give what `halvetune run --json` prints.

    Raises `HalvetuneError` for bad input, `NoWinnerError` and `GateError` with the run's
    `summary`, and `KeyboardInterrupt` once an interrupted run's results are written.
    """
    options = RunOptions(
        started=time.monotonic(),
        out=None if out is None else Path(out),
        jobs=jobs,
        fresh=fresh,
        min_score=min_score,
        from_run=None if from_run is None else Path(from_run),
        max_drop=max_drop,
        cluster=cluster,
    )
    with collector_paused():
        loaded = _load(spec, overrides, for_workers=cluster is None)

        from halvetune.running.spec_run import run_spec

    return run_spec(loaded, options, watcher or Watcher())


def _load(spec: SpecSource, overrides: Sequence[str], *, for_workers: bool) -> "LoadedSpec":
    from halvetune.spec import import_paths, load_spec

    loaded = load_spec(spec, overrides)
    if for_workers:
        from halvetune.workers.launch import warm_up

        warm_up(import_paths(loaded.spec))
    return loaded


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make many objects and no garbage; looking for it is a sixth of their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # With `unfreeze`, this ages them all at once, without a look at any.
        gc.unfreeze()
        if was_enabled:
            gc.enable()
