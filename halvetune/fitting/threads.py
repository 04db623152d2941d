"""Holds a fit to the threads that it was given."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from threadpoolctl import threadpool_limits

from halvetune.fitting.ensembles import FOREST, family_of

# LightGBM ignores threadpoolctl, and both boosters take an unset count for every core.
_THREAD_PARAMS = ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads", "thread_count")
_GREEDY_LIBRARIES = ("lightgbm", "xgboost")


def thread_pools(n_threads: int) -> AbstractContextManager[object]:
    """Workers start with BLAS and OpenMP on one thread, and finding their pools is slow."""
    return threadpool_limits(n_threads) if n_threads > 1 else nullcontext()


def set_threads(estimator: Any, n_threads: int) -> list[tuple[Any, str, Any]]:
    """Gives each setting that it changed: its owner, its name and its old value."""
    changed = []
    for owner, name, value in list(_thread_settings(estimator)):
        # Other estimators would start processes, which outlive the fit.
        wanted = n_threads if _uses_threads(owner) else 1
        if value != wanted:
            owner.set_params(**{name: wanted})
            changed.append((owner, name, value))
    return changed


@contextmanager
def threads(estimator: Any, n_threads: int) -> Iterator[None]:
    """Afterwards, the estimator has its own settings again."""
    changed = set_threads(estimator, n_threads)
    try:
        yield
    finally:
        for owner, name, value in changed:
            owner.set_params(**{name: value})


def _thread_settings(value: Any) -> Iterator[tuple[Any, str, Any]]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _thread_settings(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        # Attributes mirror the parameters, and are far quicker to list.
        params = getattr(value, "__dict__", {}) | (getattr(value, "kwargs", None) or {})
        for name, setting in params.items():
            if name in _THREAD_PARAMS and (isinstance(setting, int) or _uses_threads(value)):
                yield value, name, setting
            elif not name.startswith("_") and not name.endswith("_"):
                yield from _thread_settings(setting)


def _uses_threads(estimator: Any) -> bool:
    modules = (each.__module__ for each in type(estimator).__mro__)
    return family_of(estimator) is FOREST or any(m.startswith(_GREEDY_LIBRARIES) for m in modules)
