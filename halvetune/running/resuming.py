"""Taking up a run where its folder left it."""

from typing import Any

from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import mean_rounds
from halvetune.engine.ladder import Entry
from halvetune.planning.plan import Plan
from halvetune.results import folder as files
from halvetune.results.claim import Claim
from halvetune.results.folder import RunFolder
from halvetune.results.history import rebuild, until_last_ending
from halvetune.results.standings import Standings
from halvetune.results.summary_keys import has_every_key, has_whole_score
from halvetune.running.loop import Loop
from halvetune.running.recall import recall
from halvetune.running.recorder import FolderRecorder


def complete_summary(plan: Plan, folder: RunFolder) -> dict[str, Any] | None:
    """That of a run which has nothing left to search or to make again."""
    summary, standings = folder.summary(), folder.standings()
    outputs = (files.CSV, files.PARQUET, files.SPEC, files.LOG)
    has_files = folder.has(*outputs, *([files.MODEL] if plan.settings.refit else []))
    if not (has_files and has_every_key(summary) and _is_complete(plan, standings)):
        return None
    folder.journal.verify()
    return summary


def budget_adds_nothing(plan: Plan, folder: RunFolder) -> bool:
    """Whether this command brings a new budget to a run that has no candidate left to try."""
    standings = folder.standings()
    is_new = standings and plan.settings.time_budget not in (None, standings.time_budget)
    return bool(is_new) and _is_complete(plan, standings)


def with_earlier_candidates(plan: Plan, folder: RunFolder) -> Plan:
    fits = folder.journal.fits() if plan.method.can_draw_on else ()
    return plan.including(max((fit.result.job.candidate for fit in fits), default=-1))


def resumed_loop(plan: Plan, claim: Claim, header: dict[str, Any], started: float) -> Loop:
    folder = claim.folder
    summary = folder.summary()
    # A search without a winner is run again after a repair, such as a server's, so retry its fits.
    if summary and summary["status"] == "failed" and summary["best_params"] is None:
        folder.forget_failures()
    standings = folder.standings()
    earlier = _earlier(plan, folder, standings)
    recalled = recall(plan, header["problem"], folder.journal)
    loop = Loop(plan, FolderRecorder(plan, claim, recalled.renumbered), earlier, recalled, started)
    if recalled.renumbered:  # The standings' numbers may mean other parameters now.
        standings = None
    hurried = summary if _was_hurried(plan, loop, summary) else None
    # A winner with all its folds stands in any case, so the time is kept for a better refit.
    is_of_use = folder.has(files.MODEL) and not (hurried and has_whole_score(hurried))
    if standings and earlier.winner and is_of_use:
        model = (folder.path / files.MODEL).read_bytes()
        test_scores = tuple(map(float, standings.test_scores))
        rounds = hurried["best_rounds"] if hurried else None
        loop.coordinator.reuse_model(earlier.winner, model, test_scores, rounds)
    has_all_fits = standings and len(loop.search.ladder.results) >= standings.n_results
    if has_all_fits and _is_complete(plan, standings):
        loop.search.end_as_earlier()
    folder.journal.open(header)
    if not folder.has(files.SPEC):
        folder.write(files.SPEC, plan.origin.spec_text().encode())
    return loop


def _was_hurried(plan: Plan, loop: Loop, summary: dict[str, Any] | None) -> bool:
    """Whether the earlier refit had to do without the rounds of some of its folds."""
    if not (plan.settings.early_stopping and summary and summary["status"] == "budget"):
        return False
    ladder, job = loop.search.ladder, (summary["best_candidate"], summary["best_n_resources"])
    folds = (result for each, result in ladder.results.items() if each[:2] == job)
    return not has_whole_score(summary) or summary["best_rounds"] != mean_rounds(folds)


def _is_complete(plan: Plan, standings: Standings | None) -> bool:
    return bool(standings and standings.is_complete and plan.n_in_field <= standings.n_in_field)


def _earlier(plan: Plan, folder: RunFolder, standings: Standings | None) -> Earlier:
    header, summary = folder.journal.header(), folder.summary()
    had_budget = bool(
        (header and header["plan"]["time_budget"] is not None)
        or (summary and summary["status"] == "budget")
        or len(plan.candidates) > plan.n_in_field
        or (standings and standings.had_budget)
    )
    if standings is None:  # Deleted, or there has been no ending yet.
        history = rebuild(plan.schedule, until_last_ending(list(folder.journal.records())))
        return Earlier(history.ladder.begun_folds(), history.winner, had_budget)
    entries = {Entry(candidate, rung): folds for candidate, rung, folds in standings.entries}
    return Earlier(entries, Entry(*standings.winner) if standings.winner else None, had_budget)
