"""The calling process as the only worker. It leaves that process as it found it."""

import sys
import threading
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import replace
from functools import lru_cache, partial

from scipy import sparse
from threadpoolctl import ThreadpoolController

from halvetune.engine.jobs import Job
from halvetune.fitting.evaluator import Evaluator
from halvetune.fitting.problem import Order, Problem, Report
from halvetune.models.threads import OWN_THREADS
from halvetune.models.walking import generators_kept
from halvetune.workers.interface import require_disk_space
from halvetune.workers.memory import bytes_for_caches

# Runs a fit, and gives None if that was interrupted.
Guard = Callable[[Callable[[], Report]], Report | None]

# On fewer cells, threads save little or nothing.
_CELLS_WORTH_THREADS = 100_000

# A fit seeds generators and limits pools, and all threads share those.
_one_at_a_time = threading.RLock()


class InlineWorkers:
    n_workers = 1

    def __init__(self, problem: Problem, guard: Guard, *, may_thread: bool, pickles: bool) -> None:
        """`may_thread` lets a large fit use the threads that the estimator itself would."""
        self._problem = problem
        self._guard = guard
        self._evaluator = Evaluator(problem, bytes_for_caches(1), pickles=pickles)
        self._order: Order | None = None
        self._pools = _pools()
        X = problem.data.X
        n_cells = X.nnz if sparse.issparse(X) else len(problem.data) * problem.data.n_features
        self._n_cells = n_cells if may_thread else 0

    def idle(self) -> list[int]:
        return [] if self._order else [0]

    def spare_threads(self) -> int:
        return 1

    def submit(self, worker: int, order: Order, timeout: float | None) -> None:
        self._order = order

    def collect(self, wait_seconds: float, /) -> list[Report]:
        order, self._order = self._order, None
        if order is None:
            return []
        is_large = self._n_cells * self._problem.row_share(order.job) >= _CELLS_WORTH_THREADS
        order = replace(order, threads=OWN_THREADS if is_large else 1)
        with (
            _one_at_a_time,
            generators_kept(),
            nullcontext() if is_large else self._pools.limit(limits=1),
        ):
            report = self._guard(partial(self._evaluator.run, order))
        return [require_disk_space(report)] if report else []

    def running(self) -> dict[Job, float]:
        return {}

    def cancel(self, jobs: Collection[Job]) -> None:
        if self._order and self._order.job in jobs:
            self._order = None

    def close(self) -> None:
        self._order = None


def _pools() -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done again only after an import."""
    return _pools_with(len(sys.modules))


@lru_cache(maxsize=1)
def _pools_with(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()
