"""A run's ladder, rebuilt from the journal's records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from halvetune.engine.jobs import Job
from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.schedule import Rung, Schedule
from halvetune.results.records import Ended, Entered, Fit, Record


@dataclass(frozen=True)
class History:
    ladder: Ladder
    fits: dict[Job, Fit]  # The record of each of the ladder's results.
    winner: Entry | None  # If the records end with a command that found one.

    def params(self, entry: Entry) -> dict[str, Any]:
        """Of an entry with a finished fit."""
        return self.fits[self.ladder.finished(*entry)[0].job].params


def schedule_of(plan: dict[str, Any]) -> Schedule:
    """As much of it as a ladder needs, from the plan in a journal's header."""
    rungs = tuple(Rung(**rung) for rung in plan["rungs"])
    return Schedule(plan["method"], rungs, Fraction(plan["factor"]))


def until_last_ending(records: Sequence[Record]) -> Sequence[Record]:
    """Those from which the outputs were last written; none if they never were."""
    ends = (n for n, record in enumerate(records, start=1) if isinstance(record, Ended))
    return records[: max(ends, default=0)]


def rebuild(schedule: Schedule, records: Sequence[Record]) -> History:
    starts = (n for n, record in enumerate(records) if isinstance(record, Entered) and record.anew)
    start = max(starts, default=0)
    entered = [record for record in records[start:] if isinstance(record, Entered)]
    renumbered = entered[0].renumbered if entered else {}
    recalled = (_renumbered(each, renumbered) for each in records[:start] if isinstance(each, Fit))
    fits = {
        each.result.job: each for each in (*recalled, *records[start:]) if isinstance(each, Fit)
    }

    ladder = Ladder(schedule, {twin: first for e in entered for twin, first in e.twins.items()})
    for fit in fits.values():
        ladder.record(fit.result)
    for record in entered:
        for (candidate, rung), folds in record.entries.items():
            ladder.enter([candidate], rung, folds)
    winner = records[-1].winner if records and isinstance(records[-1], Ended) else None
    return History(ladder, fits, Entry(*winner) if winner else None)


def _renumbered(fit: Fit, numbers: dict[str, int | None]) -> Fit | None:
    if fit.params_digest not in numbers:
        return fit
    if (number := numbers[fit.params_digest]) is None:
        return None
    return replace(fit, result=replace(fit.result, job=fit.result.job._replace(candidate=number)))
