"""Each kind of X and y that GridSearchCV takes, with an estimator and a parameter for it."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils._testing import MinimalClassifier

X, y = make_classification(90, 4, random_state=0)
_, LABELS = make_multilabel_classification(90, n_classes=3, random_state=0)
TEXT = [" ".join(f"w{i}{value > 0}" for i, value in enumerate(row)) for row in X]


class Cubes(ClassifierMixin, BaseEstimator):
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        assert X.shape[1:] == (2, 2)
        self.model_ = LogisticRegression(C=self.C).fit(X.reshape(len(X), -1), y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X.reshape(len(X), -1))


class AnyTarget(BaseEstimator):
    def __init__(self, C=1.0):
        self.C = C

    def fit(self, X, y):
        return self

    def score(self, X, y):
        return self.C * float(np.sum(y["days"] if y.dtype.names else y))


def piped(step):
    return Pipeline([("step", step), ("model", LogisticRegression())]), "model__C"


LINEAR, KERNEL = (LogisticRegression(), "C"), (SVC(kernel="precomputed"), "C")
TREE = DecisionTreeClassifier(random_state=0), "max_depth"
KINDS = {
    "sparse": (sparse.coo_matrix(X), y, *LINEAR),
    "sparse array": (sparse.csc_array(X), y, *LINEAR),
    "lists": (X.tolist(), y.tolist(), *LINEAR),
    "frame with its own index": (pd.DataFrame(X, index=y), pd.Series(y, index=y), *LINEAR),
    "column of labels": (X, y[:, None], *LINEAR),
    "list of text": (TEXT, y, *piped(CountVectorizer())),
    "series of text": (pd.Series(TEXT), y, *piped(CountVectorizer())),
    "list of mappings": (
        [dict(zip("abcd", row, strict=True)) for row in X],
        y,
        *piped(DictVectorizer()),
    ),
    "gaps": (np.where(X > 1.5, np.nan, X), y, *piped(SimpleImputer())),
    "one dimension": (X[:, 0], X[:, 1], IsotonicRegression(out_of_bounds="clip"), "y_max"),
    "three dimensions": (X.reshape(-1, 2, 2), y, Cubes(), "C"),
    "target of three dimensions": (X, X.reshape(-1, 2, 2), AnyTarget(), "C"),
    "target of records": (X, np.rec.fromarrays([y, X[:, 0]], names="died,days"), AnyTarget(), "C"),
    "several targets": (X[:, :2], X[:, 2:], Ridge(), "alpha"),
    "multilabel": (X, LABELS, *TREE),
    "multilabel of mixed types": (X, pd.DataFrame(LABELS).astype({0: bool}), *TREE),
    "sparse multilabel": (X, sparse.csr_matrix(LABELS), OneVsRestClassifier(SVC()), "estimator__C"),
    "clusters": (X, None, KMeans(n_init=1, random_state=0), "n_clusters"),
    "density": (pd.DataFrame(X), None, KernelDensity(), "bandwidth"),
    "kernel": (X @ X.T, y, *KERNEL),
    "kernel in a frame": (pd.DataFrame(X @ X.T), y, *KERNEL),
    "distances": (
        abs(X[:, :1] - X[:, 0]),
        y,
        KNeighborsClassifier(metric="precomputed"),
        "n_neighbors",
    ),
    "no base class": (X, y, MinimalClassifier(), "param"),
}


def load(kind):
    return KINDS[kind][:2]
