"""A made-up library, whose model needs a seed under its own name and labels from 0."""

from sklearn.linear_model import LogisticRegression


class QuickClassifier(LogisticRegression):
    def __init__(self, C=1.0, entropy=None):
        super().__init__(C=C)
        self.entropy = entropy

    def fit(self, X, y):
        assert self.entropy == 7
        assert set(y) == {0, 1}
        return super().fit(X, y)
