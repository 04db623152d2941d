"""Whether a model can be grown from one job to the next."""

from typing import Any

from halvetune.fitting.problem import EPOCHS
from halvetune.models.conditions import addressed_to
from halvetune.models.ensembles import Ensemble
from halvetune.models.pipelines import last_step, last_step_prefix
from halvetune.models.registry import adapt
from halvetune.planning.request import Request


def growth_of(request: Request, examples: list[Any], has_own_scorer: bool) -> str | None:
    """The parameter, or epochs, along which one fit can serve several jobs."""
    settings, space = request.settings, request.space
    if settings.resource == EPOCHS:
        return EPOCHS
    # A user's scorer may read attributes, such as oob_score_, that belong to the larger model.
    # Fit parameters may hold callbacks that act on the number of rounds.
    if settings.early_stopping or has_own_scorer or request.fit_params:
        return None
    prefix, models = last_step_prefix(examples[0]), [adapt(last_step(each)) for each in examples]
    varied = dict.fromkeys([settings.resource, *(space.names if space.size is not None else ())])
    ensembles = [each for each in models if isinstance(each, Ensemble) and each.is_exact]
    names = {
        name
        for name in addressed_to(prefix, varied)
        for each in ensembles
        if each.main_name(name) == each.main_name(each.trees)
    }
    # A name that counts one model's trees must not mean something else to another.
    is_shared = all(e.main_name(n) == e.main_name(e.trees) for n in names for e in ensembles)
    return prefix + names.pop() if len(names) == 1 and is_shared else None
