"""A few candidates' estimators: the search may swap steps, or switch methods on and off."""

from copy import deepcopy
from typing import Any

from halvetune.errors import mistake
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.space.samplers import draw
from halvetune.space.space import Space

_N_EXAMPLES = 16


def examples_of(estimator: Any, space: Space, seed: int) -> list[Any]:
    drawn = draw(space, "sobol", _N_EXAMPLES, seed)
    try:
        copies = [deepcopy(estimator) for _ in range(len(drawn))]
    except TypeError as error:
        fix = "create locks, files and connections in fit"
        raise mistake("estimator", f"it cannot be copied: {error}; {fix}") from error
    params = (CandidateParams(drawn.params(n)).fresh() for n in range(len(drawn)))
    return [copy.set_params(**each) for copy, each in zip(copies, params, strict=True)]
