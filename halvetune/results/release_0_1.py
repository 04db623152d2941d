"""Gives a journal of release 0.1.0, which holds only fits, the entries that it lacks."""

import csv
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from halvetune.engine.schedule import Rung, Schedule
from halvetune.results.folder import CSV, PARQUET
from halvetune.results.history import rebuild
from halvetune.results.records import Ended, Entered, Fit, Record

FORMAT = 1


def migrated(
    folder: Path, schedule: Schedule, fits: Sequence[Fit]
) -> tuple[Schedule, list[Record]]:
    """Rows of `cv_results` are entries. Other fits go on the first rung of their resource."""
    schedule = _with_rungs_for(fits, schedule)
    records: list[Record] = [*fits, *_from_table(folder, schedule, fits)]
    ladder = rebuild(schedule, records).ladder
    ladder.enter_leftovers()
    return schedule, [*records, Entered(ladder.take_new_entries())]


def _with_rungs_for(fits: Sequence[Fit], schedule: Schedule) -> Schedule:
    """The header has the plan of the run's first command only."""
    unplanned = {fit.result.job.resource for fit in fits} - {r.n_resources for r in schedule.rungs}
    rungs = [*schedule.rungs, *(Rung(0, resource, schedule.n_folds) for resource in unplanned)]
    return replace(schedule, rungs=tuple(sorted(rungs, key=lambda rung: rung.n_resources)))


def _from_table(folder: Path, schedule: Schedule, fits: Sequence[Fit]) -> list[Record]:
    for read, name in ((_csv_rows, CSV), (_parquet_rows, PARQUET)):
        with suppress(OSError, ValueError, KeyError, TypeError, csv.Error):  # Gone, or edited.
            if (folder / name).exists() and (rows := read(folder / name)):
                return _records_of(rows, schedule, fits)
    return []


def _records_of(
    rows: list[dict[str, Any]], schedule: Schedule, fits: Sequence[Fit]
) -> list[Record]:
    jobs = [(fit.result.job, fit.params) for fit in fits if not fit.result.job.is_baseline]
    fitted = {job.candidate for job, _ in jobs}
    by_params = {json.dumps(params): job.candidate for job, params in jobs}
    resources, all_folds = [rung.n_resources for rung in schedule.rungs], range(schedule.n_folds)
    entries, twins, winner = {}, {}, None
    for row in rows:
        candidate, rung, resource = (
            int(row[name]) for name in ("candidate", "iter", "n_resources")
        )
        if resources[rung : rung + 1] != [resource]:
            rung = resources.index(resource)
        scored = [fold for fold in all_folds if row[f"split{fold}_test_score"] not in ("", None)]
        entries[candidate, rung] = tuple(scored if row["status"] == "ok" else all_folds)
        if candidate not in fitted and row["params"] in by_params:
            twins[candidate] = by_params[row["params"]]
        if row["is_best"] in ("True", True):
            winner = candidate, rung
    return [Entered(entries, twins), Ended(winner)]


def _csv_rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _parquet_rows(path: Path) -> list[dict[str, Any]]:
    import pyarrow.parquet  # Slow to import, and the CSV file is nearly always there.

    return list(pyarrow.parquet.read_table(path).to_pylist())
