"""Whether a model can be grown from one job to the next."""

from typing import Any

from halvetune.fitting.ensembles import family_of
from halvetune.fitting.pipelines import last_step, last_step_prefix
from halvetune.fitting.problem import EPOCHS
from halvetune.planning.request import Request


def growth_of(request: Request, examples: list[Any], has_own_scorer: bool) -> str | None:
    """The parameter, or epochs, along which one fit can serve several jobs."""
    settings, space = request.settings, request.space
    if settings.resource == EPOCHS:
        return EPOCHS
    families = [family_of(last_step(each)) for each in examples]
    names = {last_step_prefix(examples[0]) + family.trees for family in families if family}
    # A user's scorer may read attributes, such as oob_score_, that belong to the larger model.
    # Fit parameters may hold callbacks that act on the number of rounds.
    if len(names) != 1 or settings.early_stopping or has_own_scorer or request.fit_params:
        return None
    (name,) = names
    is_varied = name == settings.resource or (name in space.names and space.size is not None)
    return name if is_varied else None
