"""Refuses a deciding scorer under which the worst model would win."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from halvetune.compat import metric_of
from halvetune.data.dataset import Dataset
from halvetune.data.subsets import subset
from halvetune.errors import mistake
from halvetune.fitting.scoring import first_of, named_scores, scorer_arguments

_LOSS_ENDINGS = ("_error", "_loss", "_deviance")
_N_ROWS = 200  # Enough that shuffled answers are poor ones.
_ROUNDING = 1e-6  # Log loss clips its probabilities, and so never quite reaches 0.


def is_known_loss(function: Any) -> bool:
    return _is_scikit_learns(function) and function.__name__.endswith(_LOSS_ENDINGS)


def check_direction(name: str, scorer: Any, data: Dataset, labels: Any) -> None:
    metric = metric_of(scorer)
    if metric and not metric.greater_is_better:
        if _is_scikit_learns(metric.function) and metric.function.__name__.endswith("_score"):
            problem = f"{name} negates {metric.function.__name__}, so the worst model would win"
            raise mistake("scoring", f"{problem}; remove greater_is_better=False")
    elif (metric and is_known_loss(metric.function)) or _acts_as_loss(name, scorer, data, labels):
        fix = "add greater_is_better=False to make_scorer" if metric else "return its negative"
        problem = f"{name} is a loss, but the highest score wins, so the worst model would"
        raise mistake("scoring", f"{problem}; {fix}")


def _is_scikit_learns(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).startswith("sklearn.")


def _acts_as_loss(name: str, scorer: Any, data: Dataset, labels: Any) -> bool:
    """Whether it gives 0 to the right answers, and more to the same answers shuffled."""
    if not isinstance(data.y, np.ndarray):
        return False
    rows = data.take(subset(np.arange(len(data)), _N_ROWS, data.strata, seed=0))
    rows = replace(rows, weights=None)
    answers = (rows.y, np.random.default_rng(0).permutation(rows.y))
    models = (_Numbers(y) if labels is None else _Classes(y, labels) for y in answers)
    try:
        with warnings.catch_warnings(action="ignore"):
            arguments = scorer_arguments(name, scorer, rows)
            scores = (scorer(each, *rows.arguments(), **arguments) for each in models)
            right, poor = (first_of(named_scores(name, each)) for each in scores)
    except Exception:  # It asks for more than predictions.
        return False
    return poor > 0 and abs(right) <= _ROUNDING * poor


class _Answers(BaseEstimator):  # type: ignore[misc]
    def __init__(self, answers: Any, classes: Any = None) -> None:
        self.answers = answers
        self.classes = self.classes_ = classes

    def predict(self, X: Any) -> Any:
        return self.answers.copy()


class _Numbers(RegressorMixin, _Answers):  # type: ignore[misc]
    pass


class _Classes(ClassifierMixin, _Answers):  # type: ignore[misc]
    def predict_proba(self, X: Any) -> Any:
        return np.equal.outer(self.answers, self.classes_).astype(float)

    def decision_function(self, X: Any) -> Any:
        margins = 2 * self.predict_proba(X) - 1
        return margins[:, 1] if len(self.classes_) == 2 else margins
