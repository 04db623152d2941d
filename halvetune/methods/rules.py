"""Rules between the settings, and what to say of a wrong one. They read the keys as given."""

from collections.abc import Iterator, Mapping
from typing import Any

from halvetune.errors import Mistake
from halvetune.methods.catalog import METHODS, chosen_method, methods_taking


def broken_settings(given: dict[Any, Any]) -> Iterator[Mistake]:
    """`given` has no nulls."""
    yield from _resource_rules(given)
    if (method := chosen_method(given)) in tuple(METHODS):
        yield from _ignored_by_method(given, method)


def wrong_value(error: Mapping[str, Any]) -> str:
    """From one of pydantic's errors."""
    return str(error["ctx"]["error"] if error["type"] == "value_error" else error["msg"])


def _resource_rules(given: dict[Any, Any]) -> Iterator[Mistake]:
    least, most = given.get("min_resources"), given.get("max_resources")
    if isinstance(least, int | float) and isinstance(most, int | float) and least > most:
        yield Mistake(("min_resources",), f"{least} is above max_resources, {most}; lower it")
    if least == given.get("n_candidates") == "exhaust":
        yield Mistake(("n_candidates",), "min_resources is exhaust too; give a number for one")


def _ignored_by_method(given: dict[Any, Any], method: str) -> Iterator[Mistake]:
    for key, value in given.items():
        if (takers := methods_taking(key)) and method not in takers:
            fix = f"remove it, or set method to {' or '.join(takers)}"
            yield Mistake((key,), f"method {method} would ignore it; {fix}")
        elif (takers := methods_taking((key, value))) and method not in takers:
            fix = f"give a number, or set method to {' or '.join(takers)}"
            yield Mistake((key,), f"method {method} does not take {value}; {fix}")
