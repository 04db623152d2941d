"""A run from its plan to its folder's last file."""

import json
from contextlib import closing
from typing import Any

from halvetune.errors import HalvetuneError, Interrupted, NoWinnerError
from halvetune.planning.describing import describe, precedent_for_new_rows
from halvetune.planning.plan import Plan
from halvetune.results import folder as files
from halvetune.results.claim import Claim, Fingerprint, claimed, default_path
from halvetune.results.folder import RunFolder
from halvetune.results.gates import check_comparable, check_gates, earlier_run
from halvetune.results.plain_json import to_json
from halvetune.results.summary import summarize
from halvetune.results.summary_keys import names_a_winner
from halvetune.running import resuming
from halvetune.running.interrupts import deferred_signals
from halvetune.running.loop import Loop
from halvetune.running.options import RunOptions, Watcher
from halvetune.running.outputs import output_files
from halvetune.spec import LoadedSpec, parse_value
from halvetune.spec.building.fingerprint import fingerprint, problem_digest
from halvetune.spec.building.importing import importable
from halvetune.spec.building.request import plan_spec
from halvetune.spec.building.sources import follow_imports
from halvetune.workers.interface import Workers
from halvetune.workers.local import LocalWorkers, workers_for

Summary = dict[str, Any]


def run_spec(loaded: LoadedSpec, options: RunOptions, watcher: Watcher) -> Summary:
    earlier = earlier_run(options.from_run) if options.from_run else None
    with importable(loaded.folder):
        plan = plan_spec(loaded, parse_value(earlier["best_params_yaml"]) if earlier else None)
        header = _header(loaded, plan)
        if earlier and options.max_drop is not None:
            has_test_score = plan.problem.test is not None and plan.settings.refit
            if doubt := check_comparable(earlier, header, has_test_score):
                watcher.remark(doubt)
        path = options.out or default_path(loaded.name, header["fingerprint"])
        has_budget = plan.settings.time_budget is not None
        with claimed(
            path, header["fingerprint"], fresh=options.fresh, has_budget=has_budget
        ) as claim:
            summary = _run_in(claim, plan, header, options, watcher)
    if summary["error"]:
        raise NoWinnerError(summary["error"], summary)
    check_gates(summary, options.min_score, earlier, options.max_drop)
    return summary


def _header(loaded: LoadedSpec, plan: Plan) -> dict[str, Any]:
    parts = fingerprint(loaded, plan)
    return {
        "fingerprint": parts,
        "problem": problem_digest(parts),
        "plan": describe(plan),
        "precedent": precedent_for_new_rows(plan),
    }


def _run_in(
    claim: Claim, plan: Plan, header: dict[str, Any], options: RunOptions, watcher: Watcher
) -> Summary:
    if claim.folder is claim.home and claim.home.restart.journal.header():
        watcher.remark(
            f"this is the earlier run in {claim.home.path}, not the --fresh one that stopped; "
            f"to go on with that, give --out {claim.home.restart.path}"
        )
    if not claim.starts_again:
        plan = resuming.with_earlier_candidates(plan, claim.folder)
        if resuming.budget_adds_nothing(plan, claim.folder):
            watcher.remark(
                f"time_budget adds nothing, as the run in {claim.home.path} has tried all its "
                "candidates; to try others, widen the space or n_candidates under another --out"
            )
        if summary := resuming.complete_summary(plan, claim.folder):
            return summary | {"out": str(claim.hand_over().path)}
    return _search(claim, plan, header, options, watcher)


def _search(
    claim: Claim, plan: Plan, header: dict[str, Any], options: RunOptions, watcher: Watcher
) -> Summary:
    folder = claim.folder
    folder.log("")
    # Starting may be slow and has nothing to save, so until it is over a signal stops it at once.
    with closing(_start_workers(plan, header["fingerprint"], folder, options)) as workers:
        claim.require_held()
        if claim.starts_again:
            folder.clear()
        loop = resuming.resumed_loop(plan, claim, header, options.started)
        with deferred_signals() as signals:
            try:
                watcher.begin(header["plan"], loop.tally.n_fits.total())
                loop.run(workers, watcher, signals)
            except HalvetuneError:
                claim.require_held()  # A folder that is gone is the cause of whatever else failed.
                raise
            finally:
                watcher.end()
                workers.close()  # Now, while a second Ctrl-C cannot cut that short.
            summary = _conclude(claim, plan, loop, header, interrupted=bool(signals))
    if not names_a_winner(summary) and claim.home.has_result():
        watcher.remark(f"{claim.home.path} still holds its last finished result")
    if signals:
        raise Interrupted(signals[0], summary, was_fresh=claim.starts_again)
    return summary


def _conclude(
    claim: Claim, plan: Plan, loop: Loop, header: dict[str, Any], *, interrupted: bool
) -> Summary:
    """Write the outputs, unless that would replace a winner's with those of a run without one."""
    ending = loop.ending(interrupted=interrupted)
    summary = summarize(ending, loop.search.ladder, loop.tally, plan.forms, header)
    summary = json.loads(to_json(summary | {"out": str(claim.home.path)}))
    if names_a_winner(summary) or not claim.folder.has_result():
        outputs = output_files(plan, loop, ending, summary)
        claim.require_held()
        loop.recorder.ending(loop.search.ladder, ending.winner)
        claim.folder.publish(outputs)
    return {**summary, "out": str(claim.hand_over().path)}


def _start_workers(
    plan: Plan, identity: Fingerprint, folder: RunFolder, options: RunOptions
) -> Workers:
    if options.cluster:
        from halvetune.workers.cluster.pool import ClusterWorkers, welcome_for
        from halvetune.workers.cluster.session import Cluster

        modules, _ = follow_imports(identity["modules"], identity["versions"])
        welcome = welcome_for(identity["versions"], set(plan.origin.import_paths), modules)
        cluster = Cluster(options.cluster, None if options.jobs == -1 else options.jobs)
        return ClusterWorkers(plan.problem, cluster, welcome, folder.path / files.LOG)
    n_jobs = workers_for(options.jobs)
    return LocalWorkers(plan.problem, n_jobs, folder.path / files.LOG)
