"""The search space of a spec, checked against its estimator."""

from typing import Any

from halvetune.errors import MistakeCollector
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.keys.kinds import subspaces_of
from halvetune.space.space import Space
from halvetune.spec import Spec
from halvetune.spec.building.objects import Builder


def spec_space(spec: Spec, estimator: Any) -> Space:
    """Raises `Mistakes` for every name or value that the estimator would refuse or ignore."""
    name = "param_distributions" if spec.param_grid is None else "param_grid"
    resource = None if spec.resource in (ROWS, EPOCHS) else spec.resource
    space = Space([], (name,), estimator, resource, spec.random_state)
    found = MistakeCollector()
    with found.check():
        Builder(checks_values=True).build(spec.estimator, ("estimator",), "estimator")
    for key, forms in subspaces_of(getattr(spec, name), space.key):
        with found.check():
            space.subspaces.append(space.read(forms, key))
    found.raise_if_any()
    return space
