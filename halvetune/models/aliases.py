"""Libraries that know a parameter under several names, and ignore all but one of them."""

from collections.abc import Iterator, Mapping
from typing import Any

from halvetune.errors import KeyPath, Mistake
from halvetune.models.parameters import constructor_defaults
from halvetune.models.registry import adapter_class


def main_names(owner: type) -> Mapping[str, str]:
    return adapter_class(owner).main_names()


def clashes(owner: type, given: Mapping[str, KeyPath], fixed: list[str]) -> Iterator[Mistake]:
    """The given names that another name, given or fixed, or a default would overrule."""
    mains = main_names(owner)
    taken = {mains.get(name, name): name for name in fixed}
    for name, key in given.items():
        rival = taken.setdefault(mains.get(name, name), name)
        if rival != name:
            both = f"{name} and {rival} are one parameter of {owner.__name__}"
            yield Mistake(key, f"{both}; use only one of the names")
        elif stronger := adapter_class(owner).overruled_by(name, constructor_defaults(owner)):
            problem = f"{owner.__name__} ignores {name} in favour of the default of {stronger}"
            yield Mistake(key, f"{problem}; use {stronger}")


def names_set_on(model: Any) -> list[str]:
    owner: type = type(model)
    defaults, mains = constructor_defaults(owner), main_names(owner)
    params = model.get_params(deep=False).items()
    changed = [name for name, value in params if repr(value) != repr(defaults.get(name, ...))]
    # The search itself seeds estimators and sets their threads.
    ours = {mains.get(name, name) for name in ("random_state", "n_jobs")}
    return [name for name in changed if mains.get(name, name) not in ours]
