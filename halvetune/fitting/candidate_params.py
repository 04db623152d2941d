"""A candidate's live parameters, in a wrapper that plain pickle can carry to a worker."""

import pickle
from copy import deepcopy
from typing import Any

import cloudpickle

_SCALARS = (str, int, float, bool, type(None))


def is_scalar(value: Any) -> bool:
    return type(value) in _SCALARS  # Not a subclass, which a script may have defined.


class CandidateParams:
    def __init__(self, values: dict[str, Any] | bytes) -> None:
        self._values = values

    def fresh(self) -> dict[str, Any]:
        """For `set_params`; no object is shared between calls."""
        values = pickle.loads(self._values) if isinstance(self._values, bytes) else self._values
        return {name: _copied(value) for name, value in values.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """Lambdas and a script's classes need cloudpickle, and stay packed until the fit."""
        values = self._values
        is_plain = isinstance(values, bytes) or all(map(is_scalar, values.values()))
        return CandidateParams, (values if is_plain else cloudpickle.dumps(values),)


def _copied(value: Any) -> Any:
    return (
        value if is_scalar(value) else deepcopy(value)
    )  # Not every library's model survives `clone`.
