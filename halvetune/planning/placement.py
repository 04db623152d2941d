"""Which jobs share cached work, and so belong on one worker."""

from collections.abc import Hashable
from typing import Any

from halvetune.engine.backlog import Placement
from halvetune.engine.jobs import Job
from halvetune.engine.schedule import Schedule
from halvetune.fitting.ensembles import family_of
from halvetune.fitting.pipelines import is_plain_pipeline, last_step, last_step_prefix, shaping
from halvetune.fitting.problem import EPOCHS, Problem
from halvetune.space.space import Space
from halvetune.spec import Spec


def growth_of(spec: Spec, space: Space, examples: list[Any], has_own_scorer: bool) -> str | None:
    """The parameter, or epochs, along which one fit can serve several jobs."""
    if spec.resource == EPOCHS:
        return EPOCHS
    families = [family_of(last_step(each)) for each in examples]
    names = {last_step_prefix(examples[0]) + family.trees for family in families if family}
    # A user's scorer may read attributes, such as oob_score_, that belong to the larger model.
    # Fit parameters may hold callbacks that act on the number of rounds.
    if len(names) != 1 or spec.early_stopping or has_own_scorer or spec.fit_params:
        return None
    (name,) = names
    is_varied = name == spec.resource or (name in space.names and space.size is not None)
    return name if is_varied else None


def placement_for(problem: Problem, schedule: Schedule) -> Placement:
    def most_trees_first(job: Job) -> int:
        n_trees = problem.forms(job).get(problem.growth or "")
        return -n_trees if isinstance(n_trees, int) else 0

    def prefix(job: Job) -> Hashable:
        is_pipeline = is_plain_pipeline(problem.estimator)
        last = [problem.estimator.steps[-1][0]] if is_pipeline else []
        return job.resource, job.fold, is_pipeline and shaping(problem.forms(job), last)

    if problem.growth:
        return Placement(problem.lineage, most_trees_first)
    # Where a search can end at any moment, finished candidates matter more than warm caches.
    return Placement() if schedule.fills_as_it_goes else Placement(prefix)
