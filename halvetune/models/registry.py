"""Finds a model's adapter. A library's file is imported only when one of its models is met."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from halvetune.models import libraries
from halvetune.models.adapter import Adapter

LIBRARIES = tuple(each.name for each in iter_modules(libraries.__path__))


def adapt(model: Any) -> Adapter:
    owner: type = type(model)
    adapter, is_exact = _lookup(owner)
    return adapter(model, is_exact=is_exact)


def adapter_class(owner: type) -> type[Adapter]:
    return _lookup(owner)[0]


def is_safe_to_fork(package: str) -> bool:
    """Other libraries may start threads as they load, which a fork does not survive."""
    return package in LIBRARIES and bool(_library(package).IS_SAFE_TO_FORK)


def distribution_of(package: str) -> str:
    """The name under which pip installs it."""
    return getattr(_library(package), "DISTRIBUTION", package) if package in LIBRARIES else package


def generators_of_libraries() -> list[AbstractContextManager[Any]]:
    """For each loaded library with a generator of its own, a context that puts it back."""
    loaded = (_library(each) for each in LIBRARIES if each in sys.modules)
    return [each.generator_kept() for each in loaded if hasattr(each, "generator_kept")]


def _library(package: str) -> ModuleType:
    return import_module(f"{libraries.__name__}.{package}")


@lru_cache(maxsize=256)
def _lookup(owner: type) -> tuple[type[Adapter], bool]:
    for parent in owner.__mro__:
        package = parent.__module__.partition(".")[0]
        if package in LIBRARIES and (adapter := _library(package).adapter_for(parent)):
            return adapter, parent is owner
    return Adapter, False
