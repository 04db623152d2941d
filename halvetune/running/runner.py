"""A run from its plan to its summary, with a folder or without."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halvetune.engine.earlier import Earlier
from halvetune.errors import HalvetuneError
from halvetune.planning.describing import describe, precedent_for_new_rows
from halvetune.planning.fingerprint import Fingerprint, problem_digest
from halvetune.planning.plan import Plan
from halvetune.planning.sources import follow_imports
from halvetune.results import folder as files
from halvetune.results.claim import Claim, claimed
from halvetune.results.plain_json import to_json
from halvetune.results.summary import Ending, summarize
from halvetune.results.summary_keys import names_a_winner
from halvetune.running import resuming
from halvetune.running.interrupts import Signals
from halvetune.running.loop import Loop
from halvetune.running.options import Place, RunOptions, Watcher
from halvetune.running.outputs import output_files
from halvetune.running.recall import Recalled
from halvetune.running.recorder import Recorder
from halvetune.workers.inline import InlineWorkers
from halvetune.workers.interface import Workers
from halvetune.workers.local import LocalWorkers, workers_for

Summary = dict[str, Any]
Header = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    summary: Summary
    plan: Plan  # With the candidates that earlier commands drew.
    loop: Loop | None  # None if the folder's run was complete, and no loop was asked for.
    signal: int | None = None  # The one that stopped it.


def header_of(plan: Plan, fingerprint: Fingerprint) -> Header:
    return {
        "fingerprint": fingerprint,
        "problem": problem_digest(fingerprint),
        "plan": describe(plan),
        "precedent": precedent_for_new_rows(plan),
    }


def run_in_memory(plan: Plan, header: Header, options: RunOptions, watcher: Watcher) -> Outcome:
    signals, loop = Signals(), Loop(plan, Recorder(), Earlier(), Recalled(), options.started)
    with (
        closing(_start_workers(plan, header, None, options, signals)) as workers,
        signals.deferred(options.stop_signals),
    ):
        _search(loop, workers, header, watcher, signals)
        summary = _summary(plan, loop, loop.ending(interrupted=bool(signals)), header, None)
    return Outcome(summary, plan, loop, next(iter(signals), None))


def run_in_folder(
    path: Path,
    plan: Plan,
    header: Header,
    options: RunOptions,
    watcher: Watcher,
    *,
    needs_loop: bool = False,
) -> Outcome:
    has_budget = plan.settings.time_budget is not None
    with claimed(path, header["fingerprint"], fresh=options.fresh, has_budget=has_budget) as claim:
        if claim.folder is claim.home and claim.home.restart.journal.header():
            watcher.remark(
                f"this is the earlier run in {path}, not the --fresh one that stopped; "
                f"to go on with that, give --out {claim.home.restart.path}"
            )
        if claim.starts_again:
            return _search_in(claim, plan, header, options, watcher)
        plan = resuming.with_earlier_candidates(plan, claim.folder)
        if resuming.budget_adds_nothing(plan, claim.folder):
            watcher.remark(
                f"time_budget adds nothing, as the run in {path} has tried all its "
                "candidates; to try others, widen the space or n_candidates under another --out"
            )
        if summary := resuming.complete_summary(plan, claim.folder):
            loop = (
                resuming.resumed_loop(plan, claim, header, options.started) if needs_loop else None
            )
            if loop is None or loop.coordinator.is_over:
                return Outcome(summary | {"out": str(claim.hand_over().path)}, plan, loop)
        return _search_in(claim, plan, header, options, watcher)


def _search_in(
    claim: Claim, plan: Plan, header: Header, options: RunOptions, watcher: Watcher
) -> Outcome:
    folder, signals = claim.folder, Signals()
    folder.log("")
    # Starting may be slow and has nothing to save, so until it is over a signal stops it at once.
    with closing(
        _start_workers(plan, header, folder.path / files.LOG, options, signals)
    ) as workers:
        claim.require_held()
        if claim.starts_again:
            folder.clear()
        loop = resuming.resumed_loop(plan, claim, header, options.started)
        with signals.deferred(options.stop_signals):
            try:
                _search(loop, workers, header, watcher, signals)
            except HalvetuneError:
                claim.require_held()  # A folder that is gone is the cause of whatever else failed.
                raise
            summary = _conclude(claim, plan, loop, header, interrupted=bool(signals))
    if not names_a_winner(summary) and claim.home.has_result():
        watcher.remark(f"{claim.home.path} still holds its last finished result")
    return Outcome(summary, plan, loop, next(iter(signals), None))


def _search(
    loop: Loop, workers: Workers, header: Header, watcher: Watcher, signals: Signals
) -> None:
    try:
        watcher.begin(header["plan"], loop.tally.n_fits.total())
        loop.run(workers, watcher, signals)
    finally:
        watcher.end()
        workers.close()  # Now, while a second Ctrl-C cannot cut that short.


def _summary(plan: Plan, loop: Loop, ending: Ending, header: Header, out: str | None) -> Summary:
    summary = summarize(ending, loop.search.ladder, loop.tally, plan.forms, header)
    return dict(json.loads(to_json(summary | {"out": out})))


def _conclude(
    claim: Claim, plan: Plan, loop: Loop, header: Header, *, interrupted: bool
) -> Summary:
    """Write the outputs, unless that would replace a winner's with those of a run without one."""
    ending = loop.ending(interrupted=interrupted)
    summary = _summary(plan, loop, ending, header, str(claim.home.path))
    if names_a_winner(summary) or not claim.folder.has_result():
        outputs = output_files(plan, loop, ending, summary)
        claim.require_held()
        loop.recorder.ending(loop.search.ladder, ending.winner)
        claim.folder.publish(outputs)
    return {**summary, "out": str(claim.hand_over().path)}


def _start_workers(
    plan: Plan, header: Header, log: Path | None, options: RunOptions, signals: Signals
) -> Workers:
    if options.cluster:
        from halvetune.workers.cluster.pool import ClusterWorkers, welcome_for
        from halvetune.workers.cluster.session import Cluster

        identity = header["fingerprint"]
        modules, _ = follow_imports(identity["modules"], identity["versions"])
        welcome = welcome_for(identity["versions"], set(plan.origin.import_paths), modules)
        cluster = Cluster(options.cluster, None if options.jobs == -1 else options.jobs)
        return ClusterWorkers(plan.problem, cluster, welcome, log or Path(os.devnull))
    if options.place in (Place.HERE, Place.HERE_ON_ONE_THREAD):
        guard, may_thread = signals.unless_interrupted, options.place is Place.HERE
        return InlineWorkers(plan.problem, guard, may_thread=may_thread, pickles=log is not None)
    stay_warm = options.place is Place.WARM_WORKERS
    return LocalWorkers(plan.problem, workers_for(options.jobs), log, stay_warm=stay_warm)
