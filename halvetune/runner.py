"""A run from its plan to its folder's last file."""

import json
import math
from contextlib import closing
from typing import Any

from halvetune.errors import Interrupted, NoWinnerError
from halvetune.planning.describing import describe
from halvetune.planning.fingerprint import fingerprint
from halvetune.planning.importing import importable
from halvetune.planning.plan import Plan, make_plan
from halvetune.planning.sources import follow_imports
from halvetune.results import folder as files
from halvetune.results.csv_text import to_csv
from halvetune.results.folder import Fingerprint, RunFolder, default_path
from halvetune.results.gates import check_gates, earlier_run, require_comparable
from halvetune.results.plain_json import to_json
from halvetune.results.summary import Ending, summarize
from halvetune.results.table import Columns, cv_results
from halvetune.running.interrupts import deferred_signals
from halvetune.running.loop import Loop
from halvetune.running.options import RunOptions, Watcher
from halvetune.spec import LoadedSpec, import_paths, parse_value
from halvetune.workers.interface import Workers
from halvetune.workers.local import LocalWorkers, workers_for

Summary = dict[str, Any]


def run_spec(loaded: LoadedSpec, options: RunOptions, watcher: Watcher) -> Summary:
    earlier = earlier_run(options.from_run) if options.from_run else None
    with importable(loaded.folder):
        plan = make_plan(loaded, parse_value(earlier["best_params_yaml"]) if earlier else None)
        if earlier and options.max_drop is not None:
            has_test_score = plan.problem.test is not None and plan.spec.refit
            require_comparable(earlier, next(iter(plan.problem.scorers)), has_test_score)
        identity = fingerprint(plan)
        folder = RunFolder(options.out or default_path(loaded.name, identity))
        with folder.claimed(identity, fresh=options.fresh):
            summary = _if_complete(plan, folder) or _search(
                plan, identity, folder, options, watcher
            )
    if summary["error"]:
        raise NoWinnerError(summary["error"], summary)
    check_gates(summary, options.min_score, earlier, options.max_drop)
    return summary


def _if_complete(plan: Plan, folder: RunFolder) -> Summary | None:
    summary = folder.summary()
    outputs = (files.CSV, files.PARQUET, *([files.MODEL] if plan.spec.refit else []))
    if not (summary and summary.get("status") == "complete" and folder.has(*outputs)):
        return None
    folder.journal.verify()
    return summary | {"out": str(folder.path)}


def _retry_if_failed(folder: RunFolder) -> None:
    """Whoever repeats a search that found no winner has mended something, such as a server."""
    summary = folder.summary() or {}
    if summary.get("status") == "failed" and summary.get("best_params") is None:
        folder.forget_failures()


def _search(
    plan: Plan, identity: Fingerprint, folder: RunFolder, options: RunOptions, watcher: Watcher
) -> Summary:
    _retry_if_failed(folder)
    loop, description = Loop(plan, folder, options.started), describe(plan)
    loop.recall()
    header = {"fingerprint": identity, "plan": description}
    folder.journal.open(header)
    folder.write(files.SPEC, plan.loaded.to_yaml().encode())
    folder.log("")
    # Starting may be slow and has nothing to save, so until it is over a signal stops it at once.
    workers = _start_workers(plan, identity, folder, options)
    with deferred_signals() as signals:
        with closing(workers):
            try:
                watcher.begin(description, loop.tally.n_fits.total())
                loop.run(workers, watcher, signals)
            finally:
                watcher.end()
        ending = loop.ending(interrupted=bool(signals))
        summary = _write_outputs(plan, loop, ending, folder, header)
    if signals:
        raise Interrupted(signals[0], summary)
    return summary


def _start_workers(
    plan: Plan, identity: Fingerprint, folder: RunFolder, options: RunOptions
) -> Workers:
    if options.cluster:
        from halvetune.workers.cluster.pool import ClusterWorkers, welcome_for
        from halvetune.workers.cluster.session import Cluster

        modules, _ = follow_imports(identity["modules"], identity["versions"])
        welcome = welcome_for(identity["versions"], import_paths(plan.spec), modules)
        cluster = Cluster(options.cluster, None if options.jobs == -1 else options.jobs)
        return ClusterWorkers(plan.problem, cluster, welcome, folder.path / files.LOG)
    n_jobs = workers_for(options.jobs)
    return LocalWorkers(plan.problem, n_jobs, folder.path / files.LOG)


def _write_outputs(
    plan: Plan, loop: Loop, ending: Ending, folder: RunFolder, header: dict[str, Any]
) -> Summary:
    problem, spec, ladder = plan.problem, plan.spec, loop.search.ladder
    error_score = math.nan if spec.error_score == "raise" else float(spec.error_score)
    columns = Columns(list(problem.scorers), problem.forms, spec.return_train_score, error_score)
    table = cv_results(ladder, ending.winner, columns)
    summary = summarize(ending, ladder, loop.tally, problem.forms, header)
    # The summary goes first and comes back last, so it never stands beside another winner's files.
    folder.remove(files.SUMMARY, files.REPORT)
    if ending.model:
        folder.write(files.MODEL, ending.model)
    else:
        folder.remove(files.MODEL)
    folder.write(files.CSV, to_csv(table))
    folder.write(files.PARQUET, table.to_parquet(index=False))
    text = to_json(summary | {"out": str(folder.path)}, indent=2)
    folder.write(files.SUMMARY, f"{text}\n".encode())
    return dict(json.loads(text))
