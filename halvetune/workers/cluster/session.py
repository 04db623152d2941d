"""A thread that keeps a link to each of the scheduler's workers, and queues what they say."""

import asyncio
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import dask.config
from dask.utils import parse_timedelta
from distributed import Security
from distributed.core import ConnectionPool

from halvetune.errors import HalvetuneError
from halvetune.workers.cluster.link import Link
from halvetune.workers.cluster.messages import News, Welcome

# Shorter notices new and lost workers sooner, and asks the scheduler more often.
_SECONDS_BETWEEN_ROLL_CALLS = 0.25
_TRIES_TO_START = 3  # One failure may be chance; endless tries would hide a broken worker.
_UPLOADS_AT_A_TIME = 4  # All pass through the scheduler, whose memory holds a chunk of each.
# Each worker keeps up to two busy, and would stall the others under a lower limit.
_MOST_CONNECTIONS = 4096

# None in place of news: the host is lost.
Event = tuple[Link, News | None] | Exception


@dataclass(frozen=True)
class Cluster:
    address: str
    most_slots: int | None  # On each Dask worker.


class Session:
    def __init__(self, cluster: Cluster, welcome: Welcome, problem_file: Path) -> None:
        self.events: SimpleQueue[Event] = SimpleQueue()
        self._cluster = cluster
        self._welcome = welcome
        self._problem_file = problem_file
        self._patience = parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        self._links: dict[Link, asyncio.Task[None]] = {}
        self._false_starts: Counter[str] = Counter()
        self._last_fault = ""
        self._has_answered = False
        self._upload_turn = asyncio.Semaphore(_UPLOADS_AT_A_TIME)
        self._loop = asyncio.new_event_loop()
        self._life = self._loop.create_task(self._live())
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        with suppress(RuntimeError):  # It has ended by itself.
            self._loop.call_soon_threadsafe(self._life.cancel)
        self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._life]))

    async def _live(self) -> None:
        try:
            security = Security().get_connection_args("client")  # type: ignore[no-untyped-call]
            async with ConnectionPool(_MOST_CONNECTIONS, connection_args=security) as connections:
                await self._follow(connections(self._cluster.address))
        except HalvetuneError as error:
            self.events.put(error)
        except Exception as error:  # Dask has many kinds for a bad address, key or connection.
            self.events.put(self._out_of_reach(error))

    async def _follow(self, scheduler: Any) -> None:
        last_had_workers = time.monotonic()
        try:
            while True:
                self._match(scheduler, await asyncio.wait_for(scheduler.ncores(), self._patience))
                self._has_answered = True
                if self._links:
                    last_had_workers = time.monotonic()
                elif time.monotonic() - last_had_workers > self._patience:
                    raise self._no_workers()
                await asyncio.sleep(_SECONDS_BETWEEN_ROLL_CALLS)
        except asyncio.CancelledError:
            await asyncio.gather(*(link.close() for link in self._links))
            raise
        finally:
            for task in self._links.values():
                task.cancel()

    def _match(self, scheduler: Any, threads: dict[str, int]) -> None:
        """Report lost hosts only after the scheduler has answered: else it may be what was lost."""
        for link, task in list(self._links.items()):
            if task.done() or link.address not in threads:
                task.cancel()
                del self._links[link]
                self.events.put((link, None))
        for address in sorted(threads.keys() - {link.address for link in self._links}):
            if self._false_starts[address] < _TRIES_TO_START:
                n_slots = min(threads[address], self._cluster.most_slots or threads[address])
                link = Link(scheduler, address, n_slots, self._patience)
                self._links[link] = asyncio.create_task(self._attend(link))

    async def _attend(self, link: Link) -> None:
        self._false_starts[link.address] += 1
        try:
            await link.open()
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(link.write(self._welcome, self._problem_file, self._upload_turn))
                async for news in link.read():
                    self._false_starts[link.address] = 0
                    self.events.put((link, news))
        except Exception as error:  # The scheduler passes a worker's errors on without their kinds.
            fault = _in_words(error)
            self._last_fault = f" ({link.address}: {fault})"
            if "No module named 'halvetune" in fault:
                self.events.put((link, News(error="halvetune is missing there; install it")))

    def _no_workers(self) -> HalvetuneError:
        return HalvetuneError(
            f"--cluster {self._cluster.address} has had no usable worker for {self._patience:g}s"
            f"{self._last_fault}; start one with `dask worker`, and the same command goes on"
        )

    def _out_of_reach(self, error: Exception) -> HalvetuneError:
        what, fix = (
            ("lost", "no finished fit is lost, and the same command goes on")
            if self._has_answered
            else ("cannot reach", "check the address (tcp://HOST:8786) and Dask's TLS settings")
        )
        return HalvetuneError(
            f"{what} the Dask scheduler at {self._cluster.address} ({_in_words(error)}); "
            f"{fix}; without --cluster it runs on this machine"
        )


def _in_words(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _in_words(error.exceptions[0])
    return " ".join(str(error).split()) or "no answer"
