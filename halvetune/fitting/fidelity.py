"""A job's fidelity: its rows or resource, its thinning and the rows that score it."""

from halvetune.engine.fit_keys import Fidelity
from halvetune.engine.jobs import Job
from halvetune.fitting.problem import ROWS, Problem

# A subset's fit is scored on this many times its rows, within these bounds. More rows make a cut
# surer, and take longer to predict. docs/benchmarks.md has the replay's figures for fewer.
_SCORED_PER_TRAINED = 4
_FEWEST_SCORED, _MOST_SCORED = 4000, 12_000


def fidelity_of(problem: Problem, job: Job) -> Fidelity:
    """For a job on a fold; a refit has none."""
    share, (train, validation) = problem.row_share(job), problem.folds[job.fold]
    n_wanted = max(int(share * len(validation)), problem.least_validation_rows)
    n_available, thinning = len(validation), None
    if problem.thin_below and problem.is_thinned(job):
        thinning, n_trained = job.resource / problem.thin_below, int(share * len(train))
        n_wide = min(max(_SCORED_PER_TRAINED * n_trained, _FEWEST_SCORED), _MOST_SCORED)
        n_wanted = max(n_wanted, n_wide)
        n_available += len(train) - n_trained if problem.rows_are_alike else 0
    resource, amount = (
        (None, None) if problem.resource == ROWS else (problem.resource, job.resource)
    )
    return Fidelity(min(n_wanted, n_available), share, resource, amount, thinning)
