"""How a run is asked for, and how it is watched."""

import math
import warnings
from dataclasses import dataclass
from enum import Enum, auto
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from halvetune.errors import HalvetuneError
from halvetune.results.progress import Progress
from halvetune.signal_log import STOP_SIGNALS

MAX_JOBS = 1024  # Above this it is more likely a slip than a machine, and each is a process.


class Place(Enum):
    NEW_WORKERS = auto()
    WARM_WORKERS = auto()  # They are kept for the next search.
    HERE = auto()
    HERE_ON_ONE_THREAD = auto()


@dataclass(frozen=True)
class RunOptions:
    started: float  # By `time.monotonic`; the budget counts from here.
    out: Path | None = None
    jobs: int | None = None
    fresh: bool = False
    min_score: float | None = None
    from_run: Path | None = None
    max_drop: float | None = None
    cluster: str | None = None  # A Dask scheduler's address.
    place: Place = Place.NEW_WORKERS  # Of the fits, if there is no cluster.
    stop_signals: tuple[int, ...] = STOP_SIGNALS

    def __post_init__(self) -> None:
        if self.jobs is not None and not (1 <= self.jobs <= MAX_JOBS or self.jobs == -1):
            raise HalvetuneError(f"--jobs is {self.jobs}; use 1 to {MAX_JOBS}, or -1 for all CPUs")
        if self.cluster is not None and not self.cluster.strip():
            raise HalvetuneError("--cluster is empty; give an address such as tcp://HOST:8786")
        if self.cluster and not find_spec("distributed"):
            raise HalvetuneError(
                "--cluster needs Dask; run `pip install distributed`, the extra `dask`"
            )
        if self.max_drop is not None and self.from_run is None:
            raise HalvetuneError("--max-drop needs a run to compare with; name it with --from")
        for name, gate in (("--min-score", self.min_score), ("--max-drop", self.max_drop)):
            if gate is not None and not math.isfinite(gate):
                raise HalvetuneError(f"{name} is {gate}; give a number")


class Watcher:
    """Told how a run is going. This one shows no progress."""

    def begin(self, plan: dict[str, Any], n_recalled: int) -> None:
        """`plan` is what `plan --json` prints, and `n_recalled` fits came from the journal."""

    def update(self, progress: Progress) -> None:
        pass

    def end(self) -> None:
        pass

    def remark(self, text: str) -> None:
        """What the user must hear even where no progress is shown."""
        warnings.warn(text, stacklevel=2)
