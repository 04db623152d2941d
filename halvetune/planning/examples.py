"""A few candidates' estimators: the search may swap steps, or switch methods on and off."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np
from sklearn.base import clone

from halvetune.errors import KeyPath, mistake
from halvetune.fitting.candidate_params import CandidateParams, is_scalar
from halvetune.space.dimensions import Choices, Dimension, identity
from halvetune.space.distributions import is_number
from halvetune.space.samplers import draw
from halvetune.space.space import Space

_N_DRAWN = 16  # Enough to meet each pair of two switches' values.
_MOST_ADDED = 32  # Each costs a few milliseconds to check.


def examples_of(estimator: Any, space: Space, seed: int) -> list[Any]:
    drawn = draw(space, "sobol", _N_DRAWN, seed)
    settings = [drawn.params(n) for n in range(len(drawn))]
    met = {_kind(name, form) for n in range(len(drawn)) for name, form in drawn.forms(n).items()}
    settings += islice(_with_missed_choices(space, met), _MOST_ADDED)
    with _copying("estimator"):
        copies = [deepcopy(estimator) for _ in settings]
    fresh = (CandidateParams(each).fresh() for each in settings)
    return [copy.set_params(**each) for copy, each in zip(copies, fresh, strict=True)]


def unfitted_copy(value: Any, key: KeyPath | str) -> Any:
    """It shares nothing with the value, as the clone of a frozen estimator would."""
    with _copying(key):
        return value if is_scalar(value) else deepcopy(clone(value, safe=False))


@contextmanager
def _copying(key: KeyPath | str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        fix = "create locks, files and connections in fit"
        raise mistake(key, f"it cannot be copied: {error}; {fix}") from error
    except (RuntimeError, AttributeError) as error:
        fix = "let __init__ store each argument unchanged, under its own name"
        raise mistake(key, f"it cannot be cloned: {error}; {fix}") from error


def _kind(name: str, form: Any) -> Hashable:
    """Unlike a number, a word or a class may switch to other behaviour."""
    return name, None if is_number(form) else identity(form)


def _with_missed_choices(space: Space, met: set[Hashable]) -> Iterator[dict[str, Any]]:
    """Draws may miss a small sub-space, or one word in a list."""
    for subspace in space.subspaces:
        for name, dimension in subspace.dimensions.items():
            for pick, form in enumerate(dimension.forms if isinstance(dimension, Choices) else ()):
                if (kind := _kind(name, form)) not in met:
                    met.add(kind)
                    others = {n: _any_value(each) for n, each in subspace.dimensions.items()}
                    yield others | {name: dimension.value(pick)}


def _any_value(dimension: Dimension) -> Any:
    return dimension.value(dimension.picks_at(np.array([0.5]), np.random.RandomState(0))[0])
