"""Scores a fitted model."""

import math
import warnings
from typing import Any

import numpy as np
from sklearn.metrics._scorer import _Scorer
from sklearn.utils import _safe_indexing

from halvetune.data.dataset import Dataset

_ROWS_TO_CALL_CONSTANT = 64


def own_score(estimator: Any, *data: Any, **weights: Any) -> Any:
    return estimator.score(*data, **weights)


def needs_whole_model(scorers: dict[str, Any]) -> bool:
    """A scorer that the user wrote may look at the pipeline's steps, or at the raw features."""
    return not all(scorer is own_score or type(scorer) is _Scorer for scorer in scorers.values())


def arguments(data: Dataset) -> tuple[Any, ...]:
    return (data.X,) if data.y is None else (data.X, data.y)


def scores(scorers: dict[str, Any], model: Any, data: Dataset) -> tuple[float, ...]:
    weights = {} if data.weights is None else {"sample_weight": data.weights}
    found: list[float] = []
    for name, scorer in scorers.items():
        try:
            found.append(float(scorer(model, *arguments(data), **weights)))
        except Exception as error:
            if not found:
                raise
            # Only the first scorer decides, so no other may cost a candidate its place.
            warnings.warn(f"the scorer {name} failed: {error}", stacklevel=1)
            found.append(math.nan)
    return tuple(found)


def overfit(scorers: dict[str, Any], model: Any, seen: Dataset, unseen_score: float) -> float:
    """How much better the model scores rows that it has seen; 0 if those cannot be scored."""
    try:
        gap = scores(dict([next(iter(scorers.items()))]), model, seen)[0] - unseen_score
    except Exception:  # Only a hint, which must not cost a candidate its place.
        return 0.0
    return gap if 0 < gap < math.inf else 0.0


def require_finite(name: str, score: float) -> None:
    if not math.isfinite(score):
        raise ValueError(f"the score, {name}, is {score}")


def predicts_a_constant(model: Any, data: Dataset) -> bool:
    """By its finest output: a model can favour one class everywhere and still rank rows."""
    methods = ("decision_function", "predict_proba", "predict")
    method = next((name for name in methods if hasattr(model, name)), None)
    if method is None or len(data) < 2:
        return False
    rows = np.linspace(0, len(data) - 1, min(len(data), _ROWS_TO_CALL_CONSTANT), dtype=int)
    outputs = getattr(model, method)(_safe_indexing(data.X, rows))
    return isinstance(outputs, np.ndarray) and bool((outputs == outputs[0]).all())
