"""The spec's `scoring`, as scorers."""

from copy import deepcopy
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from halvetune.compat import is_metric_scorer, metric_of
from halvetune.errors import KeyPath, MistakeCollector, did_you_mean, mistake
from halvetune.fitting.scoring import own_score
from halvetune.models.adapter import arguments_of
from halvetune.planning.direction import is_known_loss
from halvetune.spec.building.objects import build

_USUAL_NAMES = {
    "auc": "roc_auc",
    "rmse": "neg_root_mean_squared_error",
    "mse": "neg_mean_squared_error",
    "mae": "neg_mean_absolute_error",
}


def build_scorers(scoring: Any) -> dict[str, Any]:
    if scoring is None:
        return {"score": own_score}
    found, scorers = MistakeCollector(), {}
    for place, form in enumerate(scoring if isinstance(scoring, list) else [scoring]):
        key = ("scoring", place) if isinstance(scoring, list) else ("scoring",)
        with found.check():
            name, scorer = _named(form, key) if isinstance(form, str) else _custom(form, key)
            if name in scorers:
                raise mistake(key, f"two scorers are called {name}; remove or rename one")
            scorers[name] = scorer
    found.raise_if_any()
    return scorers


def _named(name: str, key: KeyPath) -> tuple[str, Any]:
    known = get_scorer_names()
    if name in known:
        return name, get_scorer(name)
    hint = did_you_mean(_USUAL_NAMES.get(name.lower(), name), known)
    raise mistake(
        key, f"there is no scorer {name!r}{hint or '; for your own, use {function: path}'}"
    )


def _custom(form: Any, key: KeyPath) -> tuple[str, Any]:
    if not isinstance(form, dict) or "function" not in form:
        raise mistake(key, "use a scorer's name, or {function: path}")
    scorer, path = build(form, key), form["function"]
    names = list(arguments_of(scorer))
    if names[:1] == ["y_true"] or (len(names) == 2 and names[0].startswith("y")):
        raise mistake(
            key,
            f"{path} takes true and predicted values, but a scorer takes (estimator, X, y); "
            + _how_to_make_scorer(scorer, path),
        )
    # It may be told the positive label, and the module's own object must not learn that.
    return path.rpartition(".")[2], deepcopy(scorer) if is_metric_scorer(scorer) else scorer


def _how_to_make_scorer(function: Any, path: str) -> str:
    twins = (metric_of(get_scorer(name)) for name in get_scorer_names())
    twin = next((each for each in twins if each and each.function is function), None)
    arguments = [path, *(["greater_is_better=False"] if is_known_loss(function) else [])]
    if twin and twin.response_methods != ("predict",):
        arguments.append(f"response_method={twin.response_methods!r}")
    advice = f"in a module beside the spec, write `scorer = make_scorer({', '.join(arguments)})`"
    doubt = "" if twin or is_known_loss(function) else " (with greater_is_better=False for a loss)"
    return f"{advice}{doubt} and name that"
