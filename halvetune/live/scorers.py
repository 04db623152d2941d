"""`scoring` and `refit`, as scorers of which the first decides."""

from collections.abc import Mapping
from typing import Any

from halvetune.errors import KeyPath, MistakeCollector, listed, mistake
from halvetune.fitting.scoring import UNNAMED, own_score
from halvetune.planning.given_scorers import checked_scorer, named_scorer


def is_several(scoring: Any) -> bool:
    return isinstance(scoring, list | tuple | set | frozenset | Mapping)


def scorers_of(scoring: Any, refit: Any) -> dict[str, Any]:
    if is_several(scoring):
        scorers = _several(scoring)
    elif callable(scoring):  # It may give several scores, of which `refit` names one.
        scorers = {refit if isinstance(refit, str) else UNNAMED: _one(scoring, ("scoring",))}
    else:
        scorers = {scoring if isinstance(scoring, str) else UNNAMED: _one(scoring, ("scoring",))}
    if not isinstance(refit, str):
        if isinstance(scoring, set | frozenset) and len(scoring) > 1:
            raise mistake("scoring", "a set has no first scorer to decide; use a list")
        return scorers
    if refit not in scorers:
        raise mistake("refit", f"{refit!r} is no scorer; use True, or one of {listed(scorers)}")
    return {refit: scorers[refit]} | scorers


def _several(scoring: Any) -> dict[str, Any]:
    if not scoring or not all(isinstance(name, str) for name in scoring):
        fix = "use a list of names, or a dict from names to scorers"
        raise mistake("scoring", f"got {scoring!r:.60}; {fix}")
    if len(set(scoring)) < len(scoring):
        raise mistake("scoring", "a scorer is named twice; remove one")
    names = sorted(scoring) if isinstance(scoring, set | frozenset) else scoring
    found, scorers = MistakeCollector(), {}
    for name in names:
        with found.check():
            is_named = isinstance(scoring, Mapping)
            key = ("scoring", name) if is_named else ("scoring",)
            scorers[name] = _one(scoring[name] if is_named else name, key)
    found.raise_if_any()
    return scorers


def _one(given: Any, key: KeyPath) -> Any:
    if given is None:
        return own_score
    if isinstance(given, str):
        return named_scorer(given, key, "pass a function of (estimator, X, y)")
    if not callable(given):
        raise mistake(key, f"got {given!r:.60}; use a scorer's name, or a function")
    return checked_scorer(given, getattr(given, "__name__", "it"), key, "pass `{}`")
