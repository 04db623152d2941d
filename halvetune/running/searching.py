"""The engine's search for a plan."""

from collections.abc import Hashable

from sklearn.base import is_classifier, is_regressor

from halvetune.engine.backlog import Placement
from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import DUMMY, UNTUNED, Job
from halvetune.engine.policy import Field
from halvetune.engine.search import Search
from halvetune.models.pipelines import is_plain_pipeline, shaping
from halvetune.planning.plan import Plan


def new_search(plan: Plan, earlier: Earlier) -> Search:
    guide = plan.method.guide(plan.candidates)
    field = Field(range(plan.n_in_field), plan.protected, _baselines(plan), guide)
    search = Search(plan.schedule, plan.method.policy, field, plan.twins, _placement(plan), earlier)
    # Only spare workers fit ahead, so a failure there would make the outcome depend on --jobs.
    search.may_guess = plan.settings.error_score != "raise"
    return search


def _baselines(plan: Plan) -> tuple[int, ...]:
    if not plan.settings.baseline:
        return ()
    has_dummy = is_classifier(plan.problem.estimator) or is_regressor(plan.problem.estimator)
    return (UNTUNED, DUMMY) if has_dummy else (UNTUNED,)


def _placement(plan: Plan) -> Placement:
    """Which jobs share cached work, and so belong on one worker."""
    problem = plan.problem

    def lineage(job: Job) -> Hashable:
        return problem.lineage(job, plan.forms(job))

    def most_trees_first(job: Job) -> int:
        n_trees = plan.forms(job).get(problem.growth or "")
        return -n_trees if isinstance(n_trees, int) else 0

    def prefix(job: Job) -> Hashable:
        is_pipeline = is_plain_pipeline(problem.estimator)
        last = [problem.estimator.steps[-1][0]] if is_pipeline else []
        return job.resource, job.fold, is_pipeline and shaping(plan.forms(job), last)

    if problem.growth:
        return Placement(lineage, most_trees_first)
    # Where a search can end at any moment, finished candidates matter more than warm caches.
    return Placement() if plan.schedule.fills_as_it_goes else Placement(prefix)
