"""What a run and its hosts tell each other. This is quick to import."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from halvetune.engine.jobs import Job
    from halvetune.fitting.problem import Order, Report

CHUNK_BYTES = 4 * 2**20  # Larger chunks take fewer trips, and more of the scheduler's memory.
_HEADER_BYTES = 8  # Enough for any message's length.


class Welcome(NamedTuple):
    """The first message. The problem's file follows in chunks, the last of them empty."""

    versions: dict[str, str]
    import_paths: set[str]
    modules: dict[str, bytes]  # By relative path.


class Assignment(NamedTuple):
    slot: int
    order: "Order"
    timeout: float | None


class Cancellation(NamedTuple):
    jobs: "list[Job]"


@dataclass
class News:
    """From a host. The first says that it is ready, unless it has an error."""

    reports: "list[Report]" = field(default_factory=list)
    returned: "list[Job]" = field(default_factory=list)  # These waited too long for a slot.
    printed: bytes = b""
    error: str | None = None


def pack(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(_HEADER_BYTES) + body


def unpack(received: bytearray) -> Iterator[Any]:
    """Takes the whole messages off the front."""
    while len(received) >= (end := _HEADER_BYTES + int.from_bytes(received[:_HEADER_BYTES])):
        yield pickle.loads(received[_HEADER_BYTES:end])
        del received[:end]
