"""A problem as one file, whose arrays all workers map instead of copying."""

import pickle
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import numpy as np


def share(value: Any, path: Path) -> None:
    buffers: list[pickle.PickleBuffer] = []
    rest = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    joblib.dump((rest, [np.frombuffer(buffer.raw(), np.uint8) for buffer in buffers]), path)


def load_shared(path: Path) -> Any:
    rest, buffers = joblib.load(path, mmap_mode="r")
    return pickle.loads(rest, buffers=buffers)
