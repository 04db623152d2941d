"""The line to one host. It goes through the scheduler, so no worker need be reachable."""

import asyncio
import pickle
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from halvetune.workers.cluster.messages import CHUNK_BYTES, News, Welcome, pack, unpack
from halvetune.workers.cluster.relay import open_relay

_SECONDS_TO_CLOSE = 1  # A slower host ends all the same, and must not hold up a budgeted run.


class Link:
    def __init__(self, scheduler: Any, address: str, n_slots: int, patience: float) -> None:
        self.address = address
        self.n_slots = n_slots
        self.has_lapsed = False  # The run was silent for too long, which is no fit's fault.
        self._scheduler = scheduler
        self._patience = patience
        self._name = f"halvetune-{uuid4().hex}"
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue()
        self._loop = asyncio.get_running_loop()

    def send(self, message: object) -> None:
        """From any thread."""
        with suppress(RuntimeError):  # The session has ended, and has said why.
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, pack(message))

    async def open(self) -> None:
        arguments = pickle.dumps((self._name, self.n_slots, self._patience))
        call = self._ask(op="run", function=pickle.dumps(open_relay), args=arguments)
        answer = await asyncio.wait_for(call, self._patience)
        if answer["status"] != "OK":
            raise OSError(answer["exception_text"])

    async def write(self, welcome: Welcome, problem_file: Path, turn: asyncio.Semaphore) -> None:
        async with turn:
            await self._write(pack(welcome))
            with problem_file.open("rb") as file:
                while chunk := file.read(CHUNK_BYTES):
                    await self._write(pack(chunk))
            await self._write(pack(b""))
        while True:
            batch = [await self._outbox.get()]
            batch += [self._outbox.get_nowait() for _ in range(self._outbox.qsize())]
            await self._write(b"".join(batch))

    async def read(self) -> AsyncIterator[News]:
        received = bytearray()
        while True:
            answer = await asyncio.wait_for(self._ask(op=self._name, verb="read"), self._patience)
            if not isinstance(answer, bytes):
                self.has_lapsed = answer is None
                raise OSError(f"halvetune's process there ended with exit code {answer}")
            received += answer
            for news in unpack(received):
                yield news

    async def close(self) -> None:
        with suppress(Exception):  # Out of reach, the host ends when its lease does.
            await asyncio.wait_for(self._ask(op=self._name, verb="close"), _SECONDS_TO_CLOSE)

    async def _write(self, data: bytes) -> None:
        await self._ask(op=self._name, verb="write", data=data)

    async def _ask(self, **message: object) -> Any:
        return await self._scheduler.proxy(msg=message, worker=self.address)
