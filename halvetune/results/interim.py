"""The summary of a run that has not written one, from its journal alone."""

from fractions import Fraction
from typing import Any

from halvetune.engine.ladder import Entry, Ladder
from halvetune.engine.schedule import Rung, Schedule
from halvetune.results.journal import Fit
from halvetune.results.summary import Ending, summarize
from halvetune.results.tally import Tally


def interim_summary(header: dict[str, Any], fits: list[Fit], status: str) -> dict[str, Any]:
    plan, tally = header["plan"], Tally()
    for fit in fits:
        tally.add(fit.result)
    ladder, forms = _ladder(plan, fits), {fit.result.job[:2]: fit.params for fit in fits}
    ending = Ending(_leader(ladder, tally), fits[-1].at if fits else 0.0, interrupted=True)
    return summarize(ending, ladder, tally, lambda job: forms[job[:2]], header) | {
        "status": status,
        "n_candidates": len({job.candidate for job in ladder.results if not job.is_baseline}),
    }


def _ladder(plan: dict[str, Any], fits: list[Fit]) -> Ladder:
    """The results on one rung for each resource; who entered which is not journalled."""
    resources = {rung["n_resources"] for rung in plan["rungs"]}
    resources |= {fit.result.job.resource for fit in fits}
    rungs = tuple(Rung(0, each, plan["folds"]["n_folds"]) for each in sorted(resources))
    ladder = Ladder(Schedule(plan["method"], rungs, Fraction(plan["factor"])), {})
    ladder.results = {fit.result.job: fit.result for fit in fits}
    return ladder


def _leader(ladder: Ladder, tally: Tally) -> Entry | None:
    failed = {job[:2] for job, result in ladder.results.items() if result.error}
    places = {rung.n_resources: place for place, rung in enumerate(ladder.schedule.rungs)}
    sound = (job for job, _ in tally.leaders(len(failed) + 1) if job[:2] not in failed)
    return next((Entry(job.candidate, places[job.resource]) for job in sound), None)
