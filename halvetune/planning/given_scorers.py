"""A scorer from its name, or from the user's function."""

from copy import deepcopy
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from halvetune.compat import is_metric_scorer, metric_of
from halvetune.errors import KeyPath, did_you_mean, mistake
from halvetune.models.adapter import arguments_of
from halvetune.planning.direction import is_known_loss

_USUAL_NAMES = {
    "auc": "roc_auc",
    "rmse": "neg_root_mean_squared_error",
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
}


def named_scorer(name: str, key: KeyPath, for_own: str) -> Any:
    """`for_own` says how to give a scorer that has no name."""
    if name in (known := get_scorer_names()):
        return get_scorer(name)
    hint = did_you_mean(_USUAL_NAMES.get(name.lower(), name), known)
    raise mistake(key, f"there is no scorer {name!r}{hint or f'; for your own, {for_own}'}")


def checked_scorer(scorer: Any, name: str, key: KeyPath, to_use: str) -> Any:
    """`to_use` says what to do with a line of Python, which takes the place of its `{}`."""
    names = list(arguments_of(scorer))
    if names[:1] == ["y_true"] or (len(names) == 2 and names[0].startswith("y")):
        problem = f"{name} takes true and predicted values, but a scorer takes (estimator, X, y)"
        raise mistake(key, f"{problem}; {_how_to_make_scorer(scorer, name, to_use)}")
    # It may be told the positive label, and the user's own object must not learn that.
    return deepcopy(scorer) if is_metric_scorer(scorer) else scorer


def _how_to_make_scorer(function: Any, name: str, to_use: str) -> str:
    twins = (metric_of(get_scorer(each)) for each in get_scorer_names())
    twin = next((each for each in twins if each and each.function is function), None)
    arguments = [name, *(["greater_is_better=False"] if is_known_loss(function) else [])]
    if twin and twin.response_methods != ("predict",):
        arguments.append(f"response_method={twin.response_methods!r}")
    doubt = "" if twin or is_known_loss(function) else " (with greater_is_better=False for a loss)"
    return to_use.format(f"make_scorer({', '.join(arguments)})") + doubt
