"""Waiting for any number of connections, on Windows too."""

import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection, wait

# On Windows, Python up to 3.12 raises for more than 63 handles, and 3.13 takes another path for
# more than 60. Groups of 60 are waited for alike by all.
_MOST_AT_ONCE = 60 if sys.platform == "win32" else sys.maxsize
_SECONDS_BETWEEN_ROUNDS = 0.001  # Longer delays each result; shorter keeps a core busy.


def readable(connections: Sequence[Connection], seconds: float) -> set[object]:
    """Those that have a message or are closed, waiting at most that long for the first."""
    if len(connections) <= _MOST_AT_ONCE:
        return set(wait(connections, seconds))
    starts = range(0, len(connections), _MOST_AT_ONCE)
    groups = [connections[start : start + _MOST_AT_ONCE] for start in starts]
    end = time.monotonic() + seconds
    while True:
        ready: set[object] = {each for group in groups for each in wait(group, 0)}
        if ready or time.monotonic() >= end:
            return ready
        time.sleep(_SECONDS_BETWEEN_ROUNDS)
