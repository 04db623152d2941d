"""The fingerprint of a search over live objects."""

from functools import partial
from typing import Any

import numpy as np

from halvetune.digests import digest
from halvetune.models.registry import LIBRARIES
from halvetune.planning.fingerprint import Fingerprint, code_parts
from halvetune.planning.plan import Plan
from halvetune.space.dimensions import Choices, Dimension

_QUANTILES = np.linspace(0.02, 0.98, 25)
_CHANGING_SCORES = ("enable_metadata_routing", "transform_output", "assume_finite")


def fingerprint(plan: Plan) -> Fingerprint:
    problem, space, data = plan.problem, plan.candidates.space, plan.problem.data
    names: set[str] = set()
    of = partial(digest, modules_used=names)
    keys = plan.settings.model_dump(exclude={"time_budget"})
    objects = {
        "estimator": problem.estimator,
        "scoring": problem.scorers,
        "cv": [type(plan.method.splitter), plan.schedule.shuffled_folds, problem.folds],
        "fit_params": problem.fit_params,
        "data.positive": plan.origin.roles["positive"],
        "refit": plan.choose_winner or plan.settings.refit,
        "set_config": {key: problem.config.get(key) for key in _CHANGING_SCORES},
        space.key[0]: [
            {name: _essence(dimension) for name, dimension in each.dimensions.items()}
            for each in space.subspaces
        ],
    }
    rows = {
        "X": data.X,
        "y": [data.y, data.given_y],
        "groups": data.groups,
        "sample_weight": data.weights,
        "fit_params": [data.row_params, data.score_params],
    }
    parts = {
        "spec": {key: repr(value) for key, value in keys.items()}
        | {str(key): f"{_shown(value)}#{of(value)}" for key, value in objects.items()},
        "data": {key: of(value) for key, value in rows.items()},
    }
    return parts | code_parts(names)


def versions_only(plan: Plan) -> Fingerprint:
    libraries = {path.partition(".")[0] for path in plan.origin.import_paths}.intersection(
        LIBRARIES
    )
    return code_parts(libraries) | {"spec": {}}


def _essence(dimension: Dimension) -> Any:
    """Not a distribution itself, which holds a generator that changes with every draw."""
    if isinstance(dimension, Choices):
        return dimension.values
    picks = dimension.picks_at(_QUANTILES, np.random.RandomState(0))
    return [dimension.value(pick) for pick in picks]


def _shown(value: Any) -> str:
    return f"{type(value).__name__} " if hasattr(value, "fit") else ""
