"""A few candidates' estimators: the search may swap steps, or switch methods on and off."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from halvetune.errors import mistake
from halvetune.fitting.candidate_params import CandidateParams
from halvetune.space.dimensions import Choices, Dimension
from halvetune.space.distributions import is_number
from halvetune.space.samplers import draw
from halvetune.space.space import Space

_N_DRAWN = 16  # Enough to meet each pair of two switches' values.
_MOST_OF_A_LIST = 16
_MOST_SUBSPACES = 16


def examples_of(estimator: Any, space: Space, seed: int) -> list[Any]:
    drawn = draw(space, "sobol", _N_DRAWN, seed)
    settings = [drawn.params(n) for n in range(len(drawn))]
    if space.size is None or space.size > len(drawn):
        settings += _with_each_choice(space)
    try:
        copies = [deepcopy(estimator) for _ in settings]
    except TypeError as error:
        fix = "create locks, files and connections in fit"
        raise mistake("estimator", f"it cannot be copied: {error}; {fix}") from error
    fresh = (CandidateParams(each).fresh() for each in settings)
    return [copy.set_params(**each) for copy, each in zip(copies, fresh, strict=True)]


def _with_each_choice(space: Space) -> Iterator[dict[str, Any]]:
    """Draws may miss a small sub-space, or one word in a list."""
    for subspace in space.subspaces[:_MOST_SUBSPACES]:
        dimensions = subspace.dimensions
        lists = (each.forms for each in dimensions.values() if isinstance(each, Choices))
        longest = max((len(forms) for forms in lists if not all(map(is_number, forms))), default=1)
        if longest == len(space.subspaces) == 1:
            return
        for turn in range(min(longest, _MOST_OF_A_LIST)):
            yield {name: _value(each, turn) for name, each in dimensions.items()}


def _value(dimension: Dimension, turn: int) -> Any:
    if isinstance(dimension, Choices):
        return dimension.value(turn % dimension.size)
    return dimension.value(dimension.picks_at(np.array([0.5]), np.random.RandomState(0))[0])
