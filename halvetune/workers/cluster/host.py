"""A run's process beside a Dask worker. It listens on stdin, and answers on stdout."""

import gc
import os
import sys
import threading
from contextlib import closing, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import BinaryIO

from halvetune.errors import HalvetuneError
from halvetune.workers.cluster.messages import CHUNK_BYTES, News, Welcome, pack, unpack
from halvetune.workers.cluster.versions import require_same
from halvetune.workers.launch import warm_up
from halvetune.workers.scratch import reporting_scratch_errors, scratch_folder
from halvetune.workers.sharing import load_shared


def main(n_slots: int, memory_limit: int) -> None:
    inbox, outbox = _listen(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The user's modules may print as they load.
    with suppress(EOFError, ConnectionError), outbox:  # The run or the Dask worker has gone.
        try:
            _serve(inbox, outbox, n_slots, memory_limit)
        except HalvetuneError as error:
            outbox.write(pack(News(error=str(error))))
    gc.freeze()  # The run waits for this exit.


def _listen() -> Connection:
    """Stdin as a connection, which can be waited for together with the workers'."""
    inbox, feed = Pipe(duplex=False)

    def forward() -> None:
        received = bytearray()
        with feed, suppress(OSError):
            while data := os.read(0, CHUNK_BYTES):
                received += data
                for message in unpack(received):
                    feed.send(message)

    threading.Thread(target=forward, daemon=True).start()
    return inbox


def _serve(inbox: Connection, outbox: BinaryIO, n_slots: int, memory_limit: int) -> None:
    welcome: Welcome = inbox.recv()
    require_same(welcome.versions)
    warm_up(welcome.import_paths)
    problem_file, log_file = scratch_folder() / "problem", scratch_folder() / "log"
    with reporting_scratch_errors():
        _install(welcome.modules, scratch_folder() / "modules")
        log_file.touch()
        with problem_file.open("wb") as file:
            file.writelines(iter(inbox.recv, b""))

    from halvetune.workers.cluster.slots import Slots

    try:
        problem = load_shared(problem_file)
    except Exception as error:  # Loading imports the user's modules.
        raise HalvetuneError(f"cannot load the search ({type(error).__name__}: {error})") from error
    with closing(Slots(problem, n_slots, log_file, memory_limit)) as slots:
        del problem  # The slots have their own copy.
        with suppress(OSError):
            problem_file.unlink()
        for news in slots.serve(inbox):
            outbox.write(pack(news))
            outbox.flush()


def _install(modules: dict[str, bytes], folder: Path) -> None:
    for name, source in modules.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(source)
    sys.path.insert(0, str(folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
