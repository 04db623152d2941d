"""The engine's search for a plan."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from functools import partial
from random import Random

from sklearn.base import is_classifier, is_regressor

from halvetune.engine.backlog import Placement
from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import DUMMY, UNTUNED, Job
from halvetune.engine.policy import Field
from halvetune.engine.search import Search
from halvetune.models.pipelines import is_plain_pipeline, shaping
from halvetune.planning.plan import Plan


def new_search(
    plan: Plan,
    earlier: Earlier,
    tried: Set[int] = frozenset(),
    too_slow: Mapping[int, int] | None = None,
    time_spent: Callable[[], float] = lambda: 0.0,
) -> Search:
    """`tried` are the candidates that have a result already."""
    is_chosen = plan.choose_winner is not None
    field = Field(_in_order(plan, tried), plan.protected, _baselines(plan), time_spent, is_chosen)
    policy = partial(plan.method.policy, candidates=plan.candidates)
    search = Search(plan.schedule, policy, field, plan.twins, _placement(plan), earlier, too_slow)
    # Only spare workers fit ahead, so a failure there would make the outcome depend on --jobs.
    search.may_guess = plan.settings.error_score != "raise"
    return search


def _in_order(plan: Plan, tried: Set[int]) -> Sequence[int]:
    if not plan.schedule.anytime:
        return range(plan.n_in_field)
    order = list(range(plan.n_in_field))
    if plan.candidates.space.is_grid:
        Random(0).shuffle(order)  # The start of a grid is one corner of it.
    # Those that an earlier command passed over may be too slow, and would hold up each later one.
    end = max((place for place, each in enumerate(order) if each in tried), default=0)
    passed_over = {each for each in order[:end] if plan.twins.get(each, each) not in tried}
    return sorted(order, key=passed_over.__contains__)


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
