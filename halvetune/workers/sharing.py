"""A problem as one file, whose arrays all workers map instead of copying."""

import mmap
import pickle
from pathlib import Path
from typing import Any

import cloudpickle

_ALIGNMENT = 64  # Bytes: a cache line, which suits every NumPy type.
_TRAILER_BYTES = 8  # Enough for any file's length.


def share(value: Any, path: Path) -> None:
    """The arrays, then the pickle of all else, then where that pickle starts."""
    spans: list[slice] = []
    with path.open("wb") as file:

        def write_array(buffer: pickle.PickleBuffer) -> None:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            start = file.tell()
            spans.append(slice(start, start + file.write(buffer.raw())))

        rest = cloudpickle.dumps(value, protocol=5, buffer_callback=write_array)
        trailer = file.tell().to_bytes(_TRAILER_BYTES)
        pickle.dump((rest, spans), file)
        file.write(trailer)


def load_shared(path: Path) -> Any:
    # One map for all: joblib's map for each array runs out of descriptors on a wide table.
    with path.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    rest, spans = pickle.loads(content[int.from_bytes(content[-_TRAILER_BYTES:]) :])
    return pickle.loads(rest, buffers=[content[span] for span in spans])
