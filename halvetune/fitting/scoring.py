"""Scores a fitted model."""

import math
import warnings
from typing import Any

from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics._scorer import _Scorer

from halvetune.data.dataset import Dataset
from halvetune.fitting.predictions import Predictor

_SCORES_THAT_ONLY_PREDICT = (ClassifierMixin.score, RegressorMixin.score)


def own_score(estimator: Any, *data: Any, **weights: Any) -> Any:
    return estimator.score(*data, **weights)


def needs_whole_model(scorers: dict[str, Any]) -> bool:
    """A scorer that the user wrote may look at the pipeline's steps, or at the raw features."""
    return not all(scorer is own_score or type(scorer) is _Scorer for scorer in scorers.values())


def arguments(data: Dataset) -> tuple[Any, ...]:
    return (data.X,) if data.y is None else (data.X, data.y)


def scores(scorers: dict[str, Any], predictor: Predictor) -> tuple[float, ...]:
    found: list[float] = []
    for name, scorer in scorers.items():
        try:
            found.append(float(_score(scorer, predictor)))
        except Exception as error:
            if not found:
                raise
            # Only the first scorer decides, so no other may cost a candidate its place.
            warnings.warn(f"the scorer {name} failed: {error}", stacklevel=1)
            found.append(math.nan)
    return tuple(found)


def overfit(scorers: dict[str, Any], seen: Predictor, unseen_score: float) -> float:
    """How much better the model scores rows that it has seen; 0 if those cannot be scored."""
    try:
        gap = float(_score(next(iter(scorers.values())), seen)) - unseen_score
    except Exception:  # Only a hint, which must not cost a candidate its place.
        return 0.0
    return gap if 0 < gap < math.inf else 0.0


def require_finite(name: str, score: float) -> None:
    if not math.isfinite(score):
        raise ValueError(f"the score, {name}, is {score}")


def _score(scorer: Any, predictor: Predictor) -> Any:
    model, data = predictor.model, predictor.data
    weights = {} if data.weights is None else {"sample_weight": data.weights}
    if scorer is own_score and getattr(type(model), "score", None) in _SCORES_THAT_ONLY_PREDICT:
        return type(model).score(predictor, *arguments(data), **weights)
    return scorer(predictor if type(scorer) is _Scorer else model, *arguments(data), **weights)
