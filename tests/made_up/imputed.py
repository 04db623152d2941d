"""A model that checks that its gaps and categories come from its own rows alone."""

import numpy as np
from sklearn.dummy import DummyRegressor


class Model(DummyRegressor):
    def fit(self, X, y):
        filled = X[:, 0] != y
        assert filled.any() and (X[filled, 0] == np.median(y[~filled])).all()
        assert X.shape[1] == 1 + len(set(y // 10))
        return super().fit(X, y)
