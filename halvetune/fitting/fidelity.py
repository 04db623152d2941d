"""A job's fidelity: its rows or resource, its thinning and the rows that score it."""

from halvetune.engine.fit_keys import Fidelity
from halvetune.engine.jobs import Job
from halvetune.fitting.problem import ROWS, Problem

# More rows make a cut on one fold surer, and take longer to predict.
_ROWS_FOR_A_FINE_CUT = 3000


def fidelity_of(problem: Problem, job: Job) -> Fidelity:
    """For a job on a fold; a refit has none."""
    share, n_in_fold = problem.row_share(job), len(problem.folds[job.fold].validation)
    n_validation = max(int(share * n_in_fold), problem.least_validation_rows)
    thinning = None
    if problem.thin_below and problem.is_thinned(job):
        thinning = job.resource / problem.thin_below
        # Later cuts part closer candidates, so the validation rows grow with the training rows.
        n_validation = max(n_validation, min(job.resource, _ROWS_FOR_A_FINE_CUT))
    resource, amount = (
        (None, None) if problem.resource == ROWS else (problem.resource, job.resource)
    )
    return Fidelity(min(n_validation, n_in_fold), share, resource, amount, thinning)
