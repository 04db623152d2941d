"""Scores a fitted model."""

import math
import warnings
from collections.abc import Mapping
from itertools import islice
from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import class_likelihood_ratios

from halvetune.compat import is_metric_scorer
from halvetune.data.dataset import Dataset
from halvetune.errors import listed
from halvetune.fitting.predictions import Predictor, ShapedAnswers
from halvetune.models.adapter import arguments_of
from halvetune.models.pipelines import last_step
from halvetune.models.registry import adapt
from halvetune.models.walking import places_in

UNNAMED = "score"
_SCORES_THAT_ONLY_PREDICT = (ClassifierMixin.score, RegressorMixin.score)


def own_score(estimator: Any, *data: Any, **weights: Any) -> Any:
    return estimator.score(*data, **weights)


def needs_whole_model(scorers: dict[str, Any]) -> bool:
    """A scorer that the user wrote may look at the pipeline's steps, or at the raw features."""
    return not all(scorer is own_score or is_metric_scorer(scorer) for scorer in scorers.values())


def likelihood_ratio(
    y_true: Any, y_pred: Any, *, labels: list[Any], place: int, sample_weight: Any = None
) -> float:
    """scikit-learn's scorers of these ratios cannot be told the positive label."""
    ratios = class_likelihood_ratios(
        y_true, y_pred, labels=labels, sample_weight=sample_weight, replace_undefined_by=1.0
    )
    return float(ratios[place])


def scorer_for(scorer: Any, model: Any) -> Any:
    return (adapt(last_step(model)).default_scorer() or scorer) if scorer is own_score else scorer


def scorer_arguments(name: str, scorer: Any, data: Dataset) -> dict[str, Any]:
    weights = {} if data.weights is None else {"sample_weight": data.weights}
    takes_groups = data.groups is not None and "groups" in arguments_of(scorer)
    routed = {argument: each for (to, argument), each in data.score_params.items() if to == name}
    return weights | ({"groups": data.groups} if takes_groups else {}) | routed


def scores(scorers: dict[str, Any], predictor: Predictor) -> dict[str, float]:
    """The one that decides comes first."""
    found: dict[str, float] = {}
    for name, scorer in scorers.items():
        try:
            answer = _score(name, scorer, predictor)
            found |= named_scores(name, answer) if len(scorers) == 1 else {name: float(answer)}
        except Exception as error:
            if not found:
                raise
            # Only the first scorer decides, so no other may cost a candidate its place.
            warnings.warn(f"the scorer {name} failed: {error}", stacklevel=1)
            found[name] = math.nan
    return found


def named_scores(name: str, answer: Any) -> dict[str, float]:
    """A scorer may give a mapping. The score of its own name then decides, or else the first."""
    if not isinstance(answer, Mapping):
        return {name: float(answer)}
    if name not in answer and name != UNNAMED:
        raise ValueError(f"the scorer gives {listed(answer)}, but no {name!r}")
    return {each: float(answer[each]) for each in sorted(answer, key=lambda each: each != name)}


def first_of(scores: dict[str, float]) -> float:
    return next(iter(scores.values()))


def overfit(scorers: dict[str, Any], seen: Predictor, unseen_score: float) -> float:
    """How much better the model scores rows that it has seen; 0 if those cannot be scored."""
    try:
        gap = first_of(scores(dict(islice(scorers.items(), 1)), seen)) - unseen_score
    except Exception:  # Only a hint, which must not cost a candidate its place.
        return 0.0
    return gap if 0 < gap < math.inf else 0.0


def require_finite(name: str, score: float) -> None:
    if not math.isfinite(score):
        raise ValueError(f"the score, {name}, is {score}")


def _score(name: str, scorer: Any, predictor: Predictor) -> Any:
    model, data = predictor.model, predictor.data
    scorer = scorer_for(scorer, model)
    named = scorer_arguments(name, scorer, data)
    if scorer is own_score and getattr(type(model), "score", None) in _SCORES_THAT_ONLY_PREDICT:
        return type(model).score(predictor, *data.arguments(), **named)
    if is_metric_scorer(scorer):
        model = predictor
    elif scorer is not own_score and _may_predict_a_column(model):
        model = ShapedAnswers(model, data.y)
    return scorer(model, *data.arguments(), **named)


def _may_predict_a_column(model: Any) -> bool:
    return any(place.adapter.may_predict_a_column for place in places_in(model))
