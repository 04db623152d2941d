"""Labels for classifiers that take only 0, 1, 2, ..."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


def needs_codes(model: Any, y: Any, positive: Any) -> bool:
    names = {each.__name__ for each in type(model).__mro__}
    if "LGBMClassifier" in names and getattr(model, "scale_pos_weight", 1) != 1:
        # It takes any labels, but weighs whichever sorts last.
        return positive is not None and bool(np.unique(y).tolist()[0] == positive)
    if "XGBClassifier" not in names or np.ndim(y) != 1:
        return False
    labels = labels_by_code(y, positive)
    return bool(labels.dtype.kind == "b" or labels.tolist() != list(range(len(labels))))


def labels_by_code(y: Any, positive: Any) -> Any:
    """Sorted, but with the positive label of two last, where `scale_pos_weight` expects it."""
    labels = np.unique(y)
    return labels[::-1] if len(labels) == 2 and labels.tolist()[0] == positive else labels


class CodedLabels(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Trains a classifier on coded labels, and answers in the user's own."""

    def __init__(self, estimator: Any, positive: Any = None) -> None:
        self.estimator = estimator
        self.positive = positive

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        self.learn_codes(y)
        self.estimator_ = clone(self.estimator).fit(X, self.coded(y), **fit_params)
        return self

    def learn_codes(self, y: Any) -> Self:
        self.labels_ = labels_by_code(y, self.positive)
        self.classes_ = np.sort(self.labels_)
        return self

    def coded(self, y: Any) -> Any:
        return np.argsort(self.labels_)[np.searchsorted(self.classes_, y)]

    def predict(self, X: Any) -> Any:
        return self.labels_[self.estimator_.predict(X)]

    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)[:, np.argsort(self.labels_)]
