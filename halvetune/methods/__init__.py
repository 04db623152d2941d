"""A module for each method, under its name. Its `METHOD` gives its defaults, rungs and policy."""

from importlib import import_module

from halvetune.methods.base import Method


def method_named(name: str) -> type[Method]:
    method: type[Method] = import_module(f"{__name__}.{name}").METHOD
    return method
