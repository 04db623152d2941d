"""Loaders of data that no table holds."""

from sklearn.datasets import load_iris


def kernel():
    X, y = load_iris(return_X_y=True)
    return X @ X.T, y


def texts():
    return ["not the good", "a good not"] * 5, [0, 1] * 5
