"""A cache bounded by the bytes that it holds."""

import hashlib
import pickle
from collections.abc import Hashable
from typing import Any

import cloudpickle
from cachetools import LRUCache


class Cache:
    def __init__(self, max_bytes: int) -> None:
        self._items: LRUCache[Hashable, tuple[Any, int]] = LRUCache(max_bytes, lambda kept: kept[1])

    def get(self, key: Hashable) -> Any:
        return self._items.get(key, (None, 0))[0]

    def pop(self, key: Hashable) -> Any:
        return self._items.pop(key, (None, 0))[0]

    def put(self, key: Hashable, value: Any, n_bytes: float) -> bool:
        """False if the value is too large to keep."""
        fits = n_bytes <= self._items.maxsize
        if fits:
            self._items[key] = (value, int(n_bytes))
        return fits


def size_of(value: Any) -> float:
    """In bytes, without copying arrays; infinite for what cannot be measured."""
    buffers: list[pickle.PickleBuffer] = []
    try:
        rest = cloudpickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    except Exception:  # Users' objects can hold anything.
        return float("inf")
    return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)


def content_key(*values: Any) -> bytes:
    """Values with one key are equal. Equal ones nearly always have one key."""
    digest = hashlib.sha256()
    rest = pickle.dumps(values, protocol=5, buffer_callback=lambda each: digest.update(each.raw()))
    return digest.digest() + hashlib.sha256(rest).digest()
