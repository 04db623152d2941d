"""The search space of a spec, and the winner of an earlier run, from their forms."""

from typing import Any

from halvetune.errors import HalvetuneError, KeyPath, Message, MistakeCollector, Mistakes
from halvetune.models.parameters import Parameter
from halvetune.planning.subspaces import Notation, SubspaceReader, read_space
from halvetune.space.dimensions import Choices
from halvetune.space.distributions import family_name, is_discrete
from halvetune.space.space import Space
from halvetune.space.subspace import Subspace
from halvetune.spec import Spec
from halvetune.spec.building.distributions import build_distribution
from halvetune.spec.building.objects import Builder

_BUILDER = Builder(checks_values=True)


def spec_space(spec: Spec, estimator: Any) -> Space:
    """Raises `Mistakes` for every name or value that the estimator would refuse or ignore."""
    found, is_grid = MistakeCollector(), spec.param_grid is not None
    forms = spec.param_grid if is_grid else spec.param_distributions
    with found.check():
        _BUILDER.build(spec.estimator, ("estimator",), "estimator")
    with found.check():
        space = read_space(forms, estimator, spec, is_grid=is_grid, notation=_Forms())
    found.raise_if_any()
    return space


def winner_as_subspace(forms: dict[str, Any], spec: Spec, estimator: Any) -> Subspace:
    mapping = {name: [form] for name, form in forms.items() if name != spec.resource}
    try:
        return SubspaceReader(estimator, spec, _Forms()).read(mapping, ())
    except Mistakes as error:
        problem = "--from: that run's winner does not fit this spec: "
        raise HalvetuneError(Message(problem, error.without_keys("; ")), error.mistakes) from error


class _Forms(Notation):
    def is_distribution(self, given: Any) -> bool:
        return not isinstance(given, list)

    def distribution(self, given: Any, key: KeyPath) -> Any:
        return build_distribution(given, key)

    def value(self, parameter: Parameter, given: Any, key: KeyPath) -> Any:
        return _BUILDER.argument(parameter, given, key)

    def choices(self, given: list[Any], values: list[Any]) -> Choices:
        return Choices(given, values)

    def range_hint(self, parameter: Parameter, distribution: Any, given: Any) -> str:
        if family_name(distribution) == "uniform" and "low" not in given and parameter.accepts(0.5):
            return "; SciPy's uniform takes a start and a width, and {low: ..., high: ...} two ends"
        if (
            not is_discrete(distribution)
            and parameter.accepts(100)
            and not parameter.accepts(100.0)
        ):
            return "; for whole numbers, use {low: ..., high: ..., int: true}"
        return ""
