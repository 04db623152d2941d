"""Plain values to a `Spec`, or to every mistake in them."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from halvetune.errors import KeyPath, Mistake, Mistakes, did_you_mean, dotted
from halvetune.methods.rules import wrong_value
from halvetune.spec.models import SECTIONS, Spec
from halvetune.spec.rules import broken_rules

# Arguments of other tools whose nearest spelling here would mislead.
_FOREIGN_KEYS = {
    "n_iter": "use n_candidates",
    "n_trials": "use n_candidates",
    "reduction_factor": "use factor",
    "timeout": "use time_budget or fit_timeout",
    "seed": "use random_state",
    "model": "use estimator",
    "metric": "use scoring",
    "params": "fixed values go under estimator.params, and values to try under param_grid",
    "n_jobs": "pass --jobs on the command line",
    "verbose": "remove it; --quiet hides progress",
}


def validate(raw: dict[Any, Any]) -> Spec:
    broken = list(broken_rules(raw))
    try:
        spec = Spec.model_validate(raw)
    except ValidationError as error:
        wrong = [Mistake(each["loc"], _explain(each)) for each in error.errors()]
        explained = {each.key for each in wrong}
        raise Mistakes(*wrong, *(each for each in broken if each.key not in explained)) from error
    if broken:
        raise Mistakes(*broken)
    return spec


def _explain(error: Mapping[str, Any]) -> str:
    key = error["loc"]
    match error["type"]:
        case "extra_forbidden" | "invalid_key":
            return f"unknown key{_right_name(key)}"
        case "missing":
            return f"missing. {SECTIONS[key[:-1]].model_fields[key[-1]].description}"
        case "model_type":
            return f"use a mapping, with keys from: {', '.join(SECTIONS[key].model_fields)}"
        case _:
            return wrong_value(error)


def _right_name(key: KeyPath) -> str:
    parent, name = tuple(map(str, key[:-1])), str(key[-1])
    if not parent and name in _FOREIGN_KEYS:
        return f"; {_FOREIGN_KEYS[name]}"
    for section, model in SECTIONS.items():
        if name in model.model_fields:
            return f"; it belongs {f'under {dotted(section)}' if section else 'at the top level'}"
    names = SECTIONS[parent].model_fields
    return did_you_mean(name, names) or f"; the keys are {', '.join(names)}"
