"""Holds a fit to the threads that it was given."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from halvetune.fitting.ensembles import FOREST, family_of

# LightGBM ignores threadpoolctl, and both boosters take an unset count for every core.
_THREAD_PARAMS = ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads", "thread_count")
_GREEDY_LIBRARIES = ("lightgbm", "xgboost")


@cache
def _pools() -> Any:
    return ThreadpoolController()


def limit_thread_pools(n_threads: int) -> None:
    _pools().limit(limits=n_threads)


@contextmanager
def threads(estimator: Any, n_threads: int) -> Iterator[None]:
    """Afterwards, the estimator has the user's own settings again."""
    settings = list(_thread_settings(estimator))
    for owner, name, _ in settings:
        # Other estimators would start processes, which outlive the fit.
        uses_threads = family_of(owner) is FOREST or _is_greedy(owner)
        owner.set_params(**{name: n_threads if uses_threads else 1})
    try:
        yield
    finally:
        for owner, name, value in settings:
            owner.set_params(**{name: value})


def _thread_settings(value: Any) -> Iterator[tuple[Any, str, Any]]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _thread_settings(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        # Attributes mirror the parameters, and are far quicker to list.
        params = getattr(value, "__dict__", {}) | (getattr(value, "kwargs", None) or {})
        is_free = family_of(value) is FOREST or _is_greedy(value)
        for name, setting in params.items():
            if name in _THREAD_PARAMS and (is_free or isinstance(setting, int)):
                yield value, name, setting
            elif not name.startswith("_") and not name.endswith("_"):
                yield from _thread_settings(setting)


def _is_greedy(estimator: Any) -> bool:
    return any(each.__module__.startswith(_GREEDY_LIBRARIES) for each in type(estimator).__mro__)
