"""Mappings of names to values, checked against the estimator, as a search space."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from halvetune.errors import KeyPath, MistakeCollector, Mistakes, did_you_mean, mistake
from halvetune.fitting.problem import EPOCHS, ROWS
from halvetune.keys.kinds import subspaces_of
from halvetune.methods.settings import Settings
from halvetune.models.adapter import Adapter, arguments_of, takes_argument
from halvetune.models.aliases import clashes, main_names, names_set_on
from halvetune.models.parameters import Parameter, constructor_defaults
from halvetune.models.registry import adapt
from halvetune.models.walking import seed_unseeded
from halvetune.planning.examples import unfitted_copy
from halvetune.space.dimensions import Choices, Dimension, dimension_of
from halvetune.space.forms import form_of
from halvetune.space.space import Space
from halvetune.space.subspace import Subspace

_RESOURCE_KEY = ("resource",)


class Notation:
    """How the values of a space are written. Here they are live, as in scikit-learn."""

    def is_distribution(self, given: Any) -> bool:
        return hasattr(given, "rvs")

    def distribution(self, given: Any, key: KeyPath) -> Any:
        return given

    def value(self, parameter: Parameter, given: Any, key: KeyPath) -> Any:
        if not parameter.accepts(given):
            raise mistake(key, parameter.refusal(given))
        return unfitted_copy(given, key)

    def choices(self, given: list[Any], values: list[Any]) -> Choices:
        return Choices([form_of(each) for each in values], values, given)

    def range_hint(self, parameter: Parameter, distribution: Any, given: Any) -> str:
        """How to mend a distribution that draws what the parameter refuses."""
        return ""


LIVE = Notation()


def read_space(
    given: Any, estimator: Any, settings: Settings, *, is_grid: bool, notation: Notation = LIVE
) -> Space:
    """From a mapping or a list of them. Whatever the estimator would refuse or ignore raises."""
    found, space = MistakeCollector(), Space([], is_grid)
    for key, mapping in subspaces_of(given, space.key):
        with found.check():
            space.subspaces.append(SubspaceReader(estimator, settings, notation).read(mapping, key))
    found.raise_if_any()
    return space


class SubspaceReader:
    """Reads one mapping. A name is checked against each step that the same mapping swaps in."""

    def __init__(self, estimator: Any, settings: Settings, notation: Notation = LIVE) -> None:
        self._estimator = estimator
        self._resource = None if settings.resource in (ROWS, EPOCHS) else settings.resource
        self._seed = settings.random_state
        self._notation = notation
        self._dimensions: dict[str, Dimension] = {}
        self._parameters: dict[str, list[Parameter]] = {}
        self._unread: set[str] = set()

    def read(self, mapping: Mapping[str, Any], key: KeyPath) -> Subspace:
        found = MistakeCollector()
        self._unread = set(mapping)
        # Sorting puts a step before its own parameters.
        for name in sorted(mapping):
            with found.check():
                self._read_dimension(name, mapping[name], (*key, name))
        keys: dict[str, KeyPath] = {name: (*key, name) for name in self._dimensions}
        if self._resource is not None:
            with found.check():
                self._parameters_named(self._resource, _RESOURCE_KEY)
                keys = {self._resource: _RESOURCE_KEY} | keys
        with found.check():
            self._check_aliases(keys)
        found.raise_if_any()
        return Subspace(self._dimensions, self._parameters)

    def _read_dimension(self, name: str, given: Any, key: KeyPath) -> None:
        if name == self._resource:
            raise mistake(key, "it is the resource, which the rungs set; remove it here")
        parameters = self._parameters_named(name, key)
        if not parameters:
            return
        if self._notation.is_distribution(given):
            self._dimensions[name] = self._draws(parameters, given, key)
        else:
            self._dimensions[name] = self._choices(parameters, given, key)
        self._parameters[name] = parameters
        self._unread.remove(name)

    def _choices(self, parameters: list[Parameter], listed: Any, key: KeyPath) -> Choices:
        found = MistakeCollector()
        values = []
        for position, given in enumerate(listed):
            with found.check():
                live = [self._notation.value(each, given, (*key, position)) for each in parameters]
                _require_room_for(live[0], parameters[0], (*key, position))
                values.append(live[0])
        found.raise_if_any()
        choices = self._notation.choices(list(listed), values)
        seed_unseeded(values, self._seed)
        return choices

    def _draws(self, parameters: list[Parameter], given: Any, key: KeyPath) -> Dimension:
        distribution = self._notation.distribution(given, key)
        dimension = dimension_of(distribution)
        try:
            extremes = dimension.extremes()
        except Exception as error:  # A user's own distribution can raise anything.
            raise mistake(key, f"cannot draw from it: {error}") from error
        for parameter in parameters:
            if not all(map(parameter.accepts, extremes)):
                problem = f"it draws {dimension.describe()}, but {parameter.requirement()}"
                hint = self._notation.range_hint(parameter, distribution, given)
                raise mistake(key, problem + hint)
        return dimension

    def _parameters_named(self, name: str, key: KeyPath) -> list[Parameter]:
        path, _, leaf = name.rpartition("__")
        holder, _, component = path.rpartition("__")
        if path and path not in self._unread:
            holders = [adapt(each) for each in self._owners(holder, name, key)]
            if holders and all(component in each.uncalled_settings for each in holders):
                return self._component_parameters(holders, f"{component}__{leaf}", path, key)
        owners = self._owners(path, name, key)
        parameters = []
        for owner in owners:
            is_step = not _is_own_name(owner, leaf)
            if is_step and leaf not in _params_of(owner):
                raise self._unknown(owner, leaf, name, key)
            parameters.append(Parameter(type(owner), leaf, is_step))
        return list(dict.fromkeys(parameters))

    def _component_parameters(
        self, holders: list[Adapter], name: str, path: str, key: KeyPath
    ) -> list[Parameter]:
        """Those of a class that the estimator is given, and makes an instance of itself."""
        swapped, leaf = self._dimensions.get(path), name.rpartition("__")[2]
        given = [holder.get(path.rpartition("__")[2]) for holder in holders]
        for each in swapped.values if isinstance(swapped, Choices) else given:
            kind = each if isinstance(each, type) else type(each)
            if not takes_argument(kind, leaf):
                hint = did_you_mean(leaf, arguments_of(kind))
                raise mistake(key, f"{kind.__name__} has no parameter {leaf!r}{hint}")
        return [Parameter(type(holder.model), name) for holder in holders]

    def _owners(self, path: str, name: str, key: KeyPath) -> list[Any]:
        """Each object that can stand at the path; none if the path has a mistake of its own."""
        if not path:
            return [self._estimator]
        if path in self._unread:
            return []
        if isinstance(swapped := self._dimensions.get(path), Choices):
            return swapped.values
        parent_path, _, leaf = path.rpartition("__")
        parents = self._owners(parent_path, name, key)
        for parent in parents:
            if leaf not in _params_of(parent):
                raise self._unknown(parent, leaf, name, key)
        return [_params_of(parent)[leaf] for parent in parents]

    def _unknown(self, owner: Any, leaf: str, name: str, key: KeyPath) -> Mistakes:
        shown = type(owner).__name__ if hasattr(owner, "get_params") else repr(owner)
        problem = f"{shown} has no parameter {leaf!r}"
        path = name.rpartition("__")[0]
        if isinstance(swapped := self._dimensions.get(path), Choices):
            if any(leaf in _names_of(each) for each in swapped.values):
                fix = f"use a list of mappings, one for each kind of {path}"
                return mistake(key, f"{problem}; {fix}")
            return mistake(key, problem + _nearest(name, _full_names(owner, f"{path}__")))
        return mistake(key, problem + _nearest(name, _full_names(self._estimator)))

    def _check_aliases(self, keys: dict[str, KeyPath]) -> None:
        by_path: dict[str, dict[str, KeyPath]] = {}
        for name, key in keys.items():
            path, _, leaf = name.rpartition("__")
            if any("__" in each.name for each in self._parameters.get(name, ())):
                continue  # It belongs to a component, which has no aliases.
            by_path.setdefault(path, {})[leaf] = key
        found = [
            clash
            for path, given in by_path.items()
            for owner in self._owners(path, path, ())
            if main_names(type(owner))
            for clash in clashes(type(owner), given, names_set_on(owner))
        ]
        if found:
            raise Mistakes(*found)


def _require_room_for(value: Any, parameter: Parameter, key: KeyPath) -> None:
    """scikit-learn's own Pipeline cannot hold a resampler."""
    resamples = parameter.is_step and hasattr(value, "fit_resample")
    if resamples and parameter.owner.__module__ == "sklearn.pipeline":
        fix = f"make one the default of the step {parameter.name!r} under estimator"
        raise mistake(key, f"the pipeline has no resampler, so it cannot take one; {fix}")


def _params_of(owner: Any, deep: bool = True) -> dict[str, Any]:
    return owner.get_params(deep=deep) if hasattr(owner, "get_params") else {}


def _declared_names(owner: Any) -> list[str]:
    kind: type = type(owner)
    return [*constructor_defaults(kind), *main_names(kind)] if hasattr(owner, "get_params") else []


def _is_own_name(owner: Any, name: str) -> bool:
    """The class is asked first, since a booster's `get_params` takes a millisecond."""
    return name in _declared_names(owner) or name in _params_of(owner, deep=False)


def _names_of(owner: Any) -> set[str]:
    return {*_declared_names(owner), *_params_of(owner)}


def _full_names(owner: Any, prefix: str = "") -> list[str]:
    nested = _params_of(owner).items()
    extras = [f"{path}__{name}" for path, each in nested for name in main_names(type(each))]
    return [prefix + name for name in sorted({*_names_of(owner), *extras})]


def _nearest(name: str, known: Iterable[str]) -> str:
    """Names that end alike come first: `C` on a pipeline means `model__C`."""
    leaves: dict[str, list[str]] = {}
    for each in known:
        leaves.setdefault(each.rpartition("__")[2].lower(), []).append(each)
    leaf = name.replace(".", "__").rpartition("__")[2].lower()
    matches = [each for near in get_close_matches(leaf, leaves, n=1) for each in leaves[near]]
    return f"; did you mean {' or '.join(map(repr, matches[:4]))}?" if matches else ""
