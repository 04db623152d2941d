"""Lets the user's function pick the winner, as scikit-learn's callable `refit` does."""

from numbers import Integral

from halvetune.engine.ladder import Entry, Ladder
from halvetune.errors import mistake
from halvetune.planning.plan import Plan
from halvetune.results.table import Columns, live_results


def columns_of(plan: Plan) -> Columns:
    settings = plan.settings
    return Columns(
        list(plan.problem.scorers),
        plan.forms,
        settings.return_train_score,
        float("nan" if settings.error_score == "raise" else settings.error_score),
        plan.origin.names_scorers,
    )


def chosen_winner(plan: Plan, ladder: Ladder, rung: int) -> Entry:
    """The function sees no mean over only some of the folds, which would not compare."""
    assert plan.choose_winner
    on_rung = (each for each in ladder.begun_entries() if each.rung == rung)
    entries = [e for e in on_rung if ladder.is_whole(e) or not ladder.is_promising(*e)]
    place = plan.choose_winner(live_results(ladder, None, columns_of(plan), plan.given, entries))
    if not isinstance(place, Integral) or not 0 <= int(place) < len(entries):
        fix = f"return the place of a row of the results, from 0 to {len(entries) - 1}"
        raise mistake("refit", f"it returned {place!r:.60}; {fix}")
    if not ladder.is_whole(entry := entries[int(place)]):
        fix = "skip scores that are NaN, as np.nanargmax does"
        raise mistake("refit", f"it chose row {place}, whose candidate has failed; {fix}")
    return entry
