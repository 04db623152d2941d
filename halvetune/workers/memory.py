"""How much more memory this process may use, in a container too."""

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

# Larger caches repeat less work, and leave less memory for the fits themselves.
_MOST_CACHE_BYTES = 2 * 2**30
_SHARE_OF_MEMORY_FOR_CACHES = 0.2


class _Cgroups(NamedTuple):
    """Where one version of Linux's control groups keeps its figures."""

    mount: str
    limit: str
    usage: str
    reclaimable: str  # In `memory.stat`: cached files, which count as used but make way.


_V1 = _Cgroups(
    "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"
)
_V2 = _Cgroups("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file")


def bytes_for_caches(n_workers: int, memory_limit: float = math.inf) -> int:
    """For each worker."""
    memory = min(available_memory(), memory_limit) * _SHARE_OF_MEMORY_FOR_CACHES
    return int(min(_MOST_CACHE_BYTES, memory / n_workers))


def available_memory(root: Path = Path("/")) -> float:
    """In bytes. psutil gives the machine's, whatever limit a container has."""
    rooms = (_room_in(folder, version) for folder, version in _own_cgroups(root))
    return min([float(psutil.virtual_memory().available), *rooms])


def _own_cgroups(root: Path) -> Iterator[tuple[Path, _Cgroups]]:
    """With their ancestors, whose limits hold too. A container may see only its own, as the top."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and "memory" not in controllers.split(","):
            continue
        version, group = _V1 if controllers else _V2, PurePosixPath(path.lstrip("/"))
        yield from ((root / version.mount / each, version) for each in (group, *group.parents))


def _room_in(folder: Path, version: _Cgroups) -> float:
    limit, usage = _text(folder / version.limit), _text(folder / version.usage)
    if not limit.isdecimal():  # It is "max", or there is no such group.
        return math.inf
    words = _text(folder / "memory.stat").split()
    reclaimable = dict(zip(words[::2], words[1::2], strict=False)).get(version.reclaimable, "")
    return max(0, int(limit) - max(0, _count(usage) - _count(reclaimable)))


def _count(text: str) -> int:
    return int(text) if text.isdecimal() else 0


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""
