"""All that runs inside a Dask worker: it starts a host, and passes bytes to and from it."""

import asyncio
import sys
from contextlib import suppress
from typing import Any

from halvetune.workers.cluster.messages import CHUNK_BYTES

_POLLS_IN_A_LEASE = 5  # So that one late poll does not end the lease.
_SECONDS_TO_EXIT = 5  # For the host to remove its files, before it is killed.


async def open_relay(name: str, n_slots: int, lease_seconds: float, dask_worker: Any) -> None:
    memory_limit = dask_worker.memory_manager.memory_limit or sys.maxsize
    host = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "halvetune.workers.cluster.host"),
        *map(str, (n_slots, memory_limit)),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=CHUNK_BYTES,
        start_new_session=True,  # It ends when its input does, not on the worker's Ctrl-C.
    )
    dask_worker.handlers[name] = _Relay(host, lease_seconds, dask_worker.handlers, name).handle


class _Relay:
    def __init__(
        self,
        host: asyncio.subprocess.Process,
        lease_seconds: float,
        handlers: dict[str, Any],
        name: str,
    ) -> None:
        assert host.stdin and host.stdout
        self._host, self._input, self._output = host, host.stdin, host.stdout
        self._lease_seconds = lease_seconds
        self._asked = asyncio.Event()
        self._is_wanted = True
        self._life = asyncio.create_task(self._live())
        self._life.add_done_callback(lambda _: handlers.pop(name))

    async def handle(self, verb: str, data: bytes = b"") -> bytes | int:
        """Gives what the host has said, or its exit code."""
        self._asked.set()
        if verb == "read":
            return await self._read()
        if verb == "write":
            with suppress(OSError):  # It has died, as the next read will find.
                self._input.write(data)
                await self._input.drain()
        else:
            self._is_wanted = False
            await self._life
        return b""

    async def _read(self) -> bytes | int:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._lease_seconds / _POLLS_IN_A_LEASE):
                return await self._output.read(CHUNK_BYTES) or await self._host.wait()
        return b""

    async def _live(self) -> None:
        """Until the run closes the relay or stops asking, as when it is killed."""
        with suppress(TimeoutError):
            while self._is_wanted:
                await asyncio.wait_for(self._asked.wait(), self._lease_seconds)
                self._asked.clear()
        self._input.close()
        try:
            await asyncio.wait_for(self._host.wait(), _SECONDS_TO_EXIT)
        except TimeoutError:
            self._host.kill()
