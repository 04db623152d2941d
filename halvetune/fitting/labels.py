"""Models that are trained on other labels than the user's. Saved models name these classes."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

UNLABELLED = -1  # scikit-learn's mark for semi-supervised models.


def labelled(rows: Any, y: Any) -> Any:
    return rows[y[rows] != UNLABELLED]


def labels_by_code(y: Any, positive: Any) -> Any:
    """Sorted, but with the positive label of two last, where libraries expect it."""
    labels = np.unique(y)
    return labels[::-1] if len(labels) == 2 and labels.tolist()[0] == positive else labels


def _has(method: str) -> Callable[[Any], bool]:
    return lambda labelled: hasattr(getattr(labelled, "estimator_", labelled.estimator), method)


class CodedLabels(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a classifier on the codes 0, 1, 2, ..., and answers in the user's own labels."""

    def __init__(self, estimator: Any, positive: Any = None) -> None:
        self.estimator = estimator
        self.positive = positive

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        self.learn_codes(y)
        self.estimator_ = deepcopy(self.estimator).fit(X, self.coded(y), **fit_params)
        return self

    def learn_codes(self, y: Any) -> Self:
        self.labels_ = labels_by_code(y, self.positive)
        self.classes_ = np.sort(self.labels_)
        return self

    def coded(self, y: Any) -> Any:
        places = np.searchsorted(self.classes_, y).clip(max=len(self.classes_) - 1)
        return np.where(self.classes_[places] == y, np.argsort(self.labels_)[places], UNLABELLED)

    def predict(self, X: Any) -> Any:
        return self.labels_[np.ravel(self.estimator_.predict(X)).astype(int)]

    @available_if(_has("predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)[:, np.argsort(self.labels_)]

    @available_if(_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._for_last_class(self.estimator_.decision_function(X))

    def _for_last_class(self, scores: Any) -> Any:
        return scores if self.labels_[0] == self.classes_[0] else -scores

    def __getattr__(self, name: str) -> Any:
        """What the model has learnt, such as `feature_importances_`."""
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


class LabelledAnomalies(CodedLabels):
    """An outlier detector that gives anomalies the positive label, and not -1."""

    def predict(self, X: Any) -> Any:
        return self.labels_[(self.estimator_.predict(X) == -1).astype(int)]

    @available_if(_has("decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._for_last_class(-self.estimator_.decision_function(X))
