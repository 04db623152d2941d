"""The forms of a distribution: SciPy's by name, a plain range, or a class with `rvs`."""

from typing import Any

import numpy as np
from scipy import stats

from halvetune.errors import KeyPath, did_you_mean, mistake
from halvetune.space.distributions import LogIntegers, is_discrete, is_number
from halvetune.spec.building.objects import build, check_keys

_RANGE_KEYS = ["low", "high", "log", "int"]
_FAMILIES = stats.rv_continuous | stats.rv_discrete
_EXAMPLES = "{loguniform: [1e-4, 1]} or {low: 0.5, high: 0.9}"


def build_distribution(form: dict[Any, Any], key: KeyPath) -> Any:
    if "class" in form:
        return build(form, key, "distribution")
    if any(name in form for name in _RANGE_KEYS):
        return _plain_range(form, key)
    if len(form) != 1:
        raise mistake(key, f"use a list of values, or one distribution such as {_EXAMPLES}")
    ((name, arguments),) = form.items()
    return _scipy_distribution(str(name), arguments, (*key, name))


def _scipy_distribution(name: str, arguments: Any, key: KeyPath) -> Any:
    families = {name: each for name, each in vars(stats).items() if isinstance(each, _FAMILIES)}
    if name not in families:
        hint = did_you_mean(name, families) or f"; use a list of values, or {_EXAMPLES}"
        raise mistake(key, f"scipy.stats has no distribution {name!r}{hint}")
    family = families[name]
    named = arguments if isinstance(arguments, dict) else {}
    listed = arguments if isinstance(arguments, list) else [arguments]
    listed = [] if isinstance(arguments, dict | None) else listed
    try:
        if all(map(is_number, [*listed, *named.values()])):
            distribution = family(*listed, **named)
            if not np.isnan(distribution.support()).any():
                return distribution
    except (TypeError, ValueError, ArithmeticError):
        pass
    takes = ", ".join(filter(None, [family.shapes, "loc", "" if is_discrete(family) else "scale"]))
    rule = {"loguniform": ", with 0 < a < b", "randint": ", whole and with low < high"}.get(
        name, ""
    )
    raise mistake(
        key, f"SciPy's {name} refuses {arguments!r:.60}; it takes numbers ({takes}){rule}"
    )


def _plain_range(form: dict[Any, Any], key: KeyPath) -> Any:
    check_keys(form, _RANGE_KEYS, key)
    for name in ("low", "high"):
        if not is_number(form.get(name)):
            raise mistake((*key, name), "a range needs a number here")
    for name in ("log", "int"):
        if not isinstance(form.get(name, False), bool):
            raise mistake((*key, name), "use true or false")
    low, high, is_log = form["low"], form["high"], form.get("log", False)
    if low >= high:
        raise mistake(key, f"low ({low}) must be below high ({high})")
    if is_log and low <= 0:
        raise mistake((*key, "low"), f"got {low}; a log scale needs a number above 0")
    if not form.get("int"):
        low, high = float(low), float(high)
        return stats.loguniform(low, high) if is_log else stats.uniform(low, high - low)
    if low != int(low) or high != int(high) or max(-low, high) > 2**53:
        raise mistake(key, "with int: true, low and high must be whole numbers within ±2^53")
    return LogIntegers(int(low), int(high)) if is_log else stats.randint(int(low), int(high) + 1)
