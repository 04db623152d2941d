"""What a search leaves: scikit-learn's attributes, its warnings, or the exception to raise."""

import builtins
import math
import warnings
from collections.abc import Iterator
from typing import Any

from sklearn import exceptions

from halvetune.engine.ladder import Ladder
from halvetune.errors import Interrupted, NoWinnerError
from halvetune.fitting.scoring import scorer_for
from halvetune.live.wording import in_python
from halvetune.methods.halving.rungs import n_powers
from halvetune.results.folder import LOG
from halvetune.results.summary_keys import has_whole_score
from halvetune.results.table import live_results, score_names
from halvetune.results.tally import Messages
from halvetune.running.choosing import columns_of
from halvetune.running.loop import Loop
from halvetune.running.runner import Outcome

_N_CAUSES = 3
_CALLER = 3  # The frames from a warning here up to the user's call of `fit`.


def results_so_far(outcome: Outcome, loop: Loop) -> dict[str, Any]:
    """What there is however the search has ended."""
    plan, ladder = outcome.plan, loop.search.ladder
    columns, winner = (
        columns_of(plan),
        None if outcome.summary["error"] else loop.coordinator.winner,
    )
    rungs = [(rung, len(on)) for rung, on in zip(plan.schedule.rungs, ladder.entries, strict=True)]
    resources = [rung.n_resources for rung, n_entrants in rungs if n_entrants]
    entrants, factor = [n for _, n in rungs if n], plan.schedule.factor
    smallest, largest = plan.schedule.rungs[0].n_resources, plan.method.largest
    scorers = {n: scorer_for(s, plan.problem.estimator) for n, s in plan.problem.scorers.items()}
    return {
        "summary_": outcome.summary,
        "cv_results_": live_results(ladder, winner, columns, plan.given, ladder.begun_entries()),
        "scorer_": scorers if columns.names_scorers else next(iter(scorers.values())),
        "multimetric_": bool(score_names(ladder, columns)),
        "n_splits_": plan.schedule.n_folds,
        "n_resources_": resources,
        "n_candidates_": entrants,
        "n_iterations_": len(entrants),
        "n_remaining_candidates_": math.ceil(sum(entrants[-1:]) / factor),
        "n_required_iterations_": n_powers(plan.n_planned, factor),
        "n_possible_iterations_": n_powers(largest // smallest, factor),
        "min_resources_": smallest,
        "max_resources_": largest,
    }


def require_winner(outcome: Outcome, loop: Loop) -> None:
    summary, coordinator = outcome.summary, loop.coordinator
    if summary["status"] == "interrupted":
        assert outcome.signal
        interrupted = Interrupted(outcome.signal, summary)
        goes_on = ", and the next fit goes on" if summary["out"] else ""
        interrupted.args = (f"cv_results_ and summary_ have the results so far{goes_on}",)
        raise interrupted
    if not summary["error"]:
        return
    refit = coordinator.refits.of_winner(loop.search)
    failure = refit if refit and refit.result.error else coordinator.failure
    cause = failure.opened_exception() if failure else None
    if cause is not None and (coordinator.fatal or failure is refit):
        raise cause
    message = summary["error"].replace(f"; {LOG} has the traceback", "")
    raise NoWinnerError(in_python(message), summary) from cause


def winner_attributes(outcome: Outcome, loop: Loop, results: dict[str, Any]) -> dict[str, Any]:
    plan, search = outcome.plan, loop.search
    place, winner = int(results["is_best"].argmax()), loop.coordinator.winner
    assert winner
    found = {
        "best_index_": place,
        "best_score_": float(results["mean_test_score"][place]),
        "best_params_": plan.given(search.refit_job(winner)._replace(candidate=winner.candidate)),
    }
    if (refit := loop.coordinator.refits.of_winner(search)) and refit.model:
        found |= {"best_estimator_": refit.model.opened(), "refit_time_": refit.result.fit_seconds}
        if hasattr(found["best_estimator_"], "feature_names_in_"):
            found["feature_names_in_"] = found["best_estimator_"].feature_names_in_
    return found


def warn(outcome: Outcome, loop: Loop) -> None:
    for category, message in _warnings(outcome, loop):
        warnings.warn(message, category, stacklevel=_CALLER)


def _warnings(outcome: Outcome, loop: Loop) -> Iterator[tuple[type[Warning], str]]:
    summary, ladder, winner = outcome.summary, loop.search.ladder, loop.coordinator.winner
    if lost := _lost_candidates(ladder):
        causes = "".join(f"\n  {f['count']} x {f['message']}" for f in lost.grouped(_N_CAUSES))
        advice = 'error_score="raise" stops at the first'
        yield (
            exceptions.FitFailedWarning,
            f"{lost.total()} of the candidates failed; {advice}{causes}",
        )
    if not has_whole_score(summary):
        folds = f"{summary['best_n_folds']} folds at {summary['best_n_resources']:,}"
        yield (
            UserWarning,
            f"time_budget was short: best_score_ is of only {folds} {summary['resource']}",
        )
    # Only the winner's: the others', and those on few rows, say nothing of the model.
    assert winner
    refit, said = loop.coordinator.refits.of_winner(loop.search), Messages()
    for result in (*ladder.finished(*winner), *([refit.result] if refit else [])):
        for line in filter(said.add, result.warnings):
            name, _, message = line.partition(": ")
            kind = getattr(exceptions, name, None) or getattr(builtins, name, None)
            yield (kind, message) if kind else (UserWarning, line)


def _lost_candidates(ladder: Ladder) -> Messages | None:
    """The errors of those who failed on their highest rung."""
    highest, lost = {entry.candidate: entry for entry in ladder.begun_entries()}, Messages()
    for entry in highest.values():
        if errors := [result.error for result in ladder.finished(*entry) if result.error]:
            lost.add(errors[0])
    return lost if lost.total() else None
