"""The spec's `scoring`, as scorers."""

from typing import Any

from halvetune.errors import KeyPath, MistakeCollector, mistake
from halvetune.fitting.scoring import UNNAMED, own_score
from halvetune.planning.given_scorers import checked_scorer, named_scorer
from halvetune.spec.building.objects import build

_TO_USE_A_LINE = "in a module beside the spec, write `scorer = {}` and name that"


def build_scorers(scoring: Any) -> dict[str, Any]:
    if scoring is None:
        return {UNNAMED: own_score}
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
    return name, named_scorer(name, key, "use {function: path}")


def _custom(form: Any, key: KeyPath) -> tuple[str, Any]:
    if not isinstance(form, dict) or "function" not in form:
        raise mistake(key, "use a scorer's name, or {function: path}")
    scorer, path = build(form, key), form["function"]
    return path.rpartition(".")[2], checked_scorer(scorer, path, key, _TO_USE_A_LINE)
