"""`plan` and `run`, for Python and for the command line. Heavy imports wait until they are used."""

import gc
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from halvetune.running.options import RunOptions, Watcher

SpecSource = str | Path | Mapping[str, Any]


def plan(spec: SpecSource, *, overrides: Sequence[str] = ()) -> dict[str, Any]:
    """Check a spec and give what `halvetune plan --json` prints, or raise `HalvetuneError`."""
    with collector_paused():
        from halvetune.spec import load_spec

        loaded = load_spec(spec, overrides)

        from halvetune.planning.describing import describe
        from halvetune.planning.importing import importable
        from halvetune.planning.plan import make_plan

    with importable(loaded.folder):
        return describe(make_plan(loaded))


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
    )
    with collector_paused():
        from halvetune.spec import import_paths, load_spec
        from halvetune.workers.launch import warm_up

        loaded = load_spec(spec, overrides)
        warm_up(import_paths(loaded.spec))

        from halvetune.runner import run_spec

    return run_spec(loaded, options, watcher or Watcher())


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make many objects and no garbage; looking for it is a sixth of their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
