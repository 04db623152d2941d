"""What the runner asks of any place where jobs run."""

from collections.abc import Collection
from typing import Protocol

from halvetune.engine.jobs import Job
from halvetune.errors import HalvetuneError
from halvetune.fitting.problem import Order, Report
from halvetune.fitting.shortages import Shortage


class Workers(Protocol):
    @property
    def n_workers(self) -> int: ...

    def idle(self) -> list[int]:
        """The workers that can take an order now; one that can take several is listed as often."""

    def spare_threads(self) -> int:
        """How many threads one more order may use."""

    def submit(self, worker: int, order: Order, timeout: float | None) -> None: ...

    def collect(self, wait_seconds: float, /) -> list[Report]:
        """What has finished, waiting at most that long for the first.

        Every order that is not cancelled gets one report, also if it hangs or kills its worker.
        """

    def running(self) -> dict[Job, float]:
        """The jobs that workers have begun, and how many seconds ago."""

    def cancel(self, jobs: Collection[Job]) -> None: ...

    def close(self) -> None: ...


def require_disk_space(report: Report) -> Report:
    """A full disk is not the candidate's fault, so it is not for its record."""
    if report.shortage is Shortage.DISK:
        candidate, error = report.result.job.candidate, report.result.error
        fix = "make room, and the same command goes on"
        raise HalvetuneError(f"candidate {candidate} ran out of disk space ({error}); {fix}")
    return report
