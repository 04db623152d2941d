"""Holds a fit to the threads that it was given."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from threadpoolctl import threadpool_limits

from halvetune.models.adapter import Adapter
from halvetune.models.walking import places_in

OWN_THREADS = 0  # In place of a count: as many as the estimator and the process have been given.


def thread_pools(n_threads: int) -> AbstractContextManager[object]:
    """Workers start with BLAS and OpenMP on one thread, and finding their pools is slow."""
    return threadpool_limits(n_threads) if n_threads > 1 else nullcontext()


def set_threads(estimator: Any, n_threads: int) -> list[tuple[Adapter, str, Any]]:
    """Gives each setting that it changed: its owner, its name and its old value."""
    changed = []
    for adapter in (place.adapter for place in places_in(estimator) if n_threads != OWN_THREADS):
        wanted = n_threads if adapter.uses_threads else 1
        for name in adapter.thread_settings():
            if (value := adapter.settings().get(name)) != wanted:
                adapter.put({name: wanted})
                changed.append((adapter, name, value))
    return changed


@contextmanager
def threads(estimator: Any, n_threads: int) -> Iterator[None]:
    """Afterwards, the estimator has its own settings again."""
    changed = set_threads(estimator, n_threads)
    try:
        yield
    finally:
        for adapter, name, value in changed:
            adapter.put({name: value})
