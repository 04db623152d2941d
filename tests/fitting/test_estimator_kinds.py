"""Whatever GridSearchCV takes gives the same scores here, and runs on row subsets too."""

import numpy as np
import pytest
from pytest import approx
from sklearn.model_selection import GridSearchCV, cross_val_score

import halvetune
from halvetune.errors import HalvetuneError

MODULE = """
import numpy as np, pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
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
    "list of mappings": ([dict(zip("abcd", row)) for row in X], y, *piped(DictVectorizer())),
    "gaps": (np.where(X > 1.5, np.nan, X), y, *piped(SimpleImputer())),
    "one dimension": (X[:, 0], X[:, 1], IsotonicRegression(out_of_bounds="clip"), "y_max"),
    "three dimensions": (X.reshape(-1, 2, 2), y, Cubes(), "C"),
    "target of three dimensions": (X, X.reshape(-1, 2, 2), AnyTarget(), "C"),
    "target of records": (X, np.rec.fromarrays([y, X[:, 0]], names="died,days"), AnyTarget(), "C"),
    "several targets": (X[:, :2], X[:, 2:], Ridge(), "alpha"),
    "multilabel": (X, LABELS, *TREE),
    "multilabel of mixed types": (X, pd.DataFrame(LABELS).astype({0: bool}), *TREE),
    "sparse multilabel": (
        X, sparse.csr_matrix(LABELS), OneVsRestClassifier(SVC()), "estimator__C"
    ),
    "clusters": (X, None, KMeans(n_init=1, random_state=0), "n_clusters"),
    "density": (pd.DataFrame(X), None, KernelDensity(), "bandwidth"),
    "kernel": (X @ X.T, y, *KERNEL),
    "kernel in a frame": (pd.DataFrame(X @ X.T), y, *KERNEL),
    "distances": (
        abs(X[:, :1] - X[:, 0]), y, KNeighborsClassifier(metric="precomputed"), "n_neighbors"
    ),
    "no base class": (X, y, MinimalClassifier(), "param"),
}

def load(kind):
    return KINDS[kind][:2]
"""
LOCAL = {"__name__": "local"}
exec(MODULE, LOCAL)


def form_of(value):
    """The spec's form of an estimator."""
    if hasattr(value, "steps"):
        return {"steps": {name: form_of(step) for name, step in value.steps}}
    if not hasattr(value, "fit"):
        return value
    given = {n: v for n, v in value.get_params(deep=False).items() if f"{n}=" in repr(value)}
    params = {name: form_of(each) for name, each in given.items()}
    return {"class": f"local.{type(value).__name__}", "params": params}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", LOCAL["KINDS"])
def test_scores_equal_those_of_grid_search(tune, kind):
    X, y, estimator, name = LOCAL["KINDS"][kind]
    if kind in ("kernel in a frame", "multilabel of mixed types"):  # It takes these as arrays.
        X, y = np.asarray(X), np.asarray(y, dtype=int)
    grid = {name: [1, 2]}
    search = GridSearchCV(estimator, grid, cv=2, error_score="raise").fit(X, y)
    data = {"loader": "local.load", "params": {"kind": kind}}
    spec = {"data": data, "estimator": form_of(estimator), "param_grid": grid, "cv": 2}
    run = tune(spec | {"min_resources": 45, "factor": 2}, MODULE, jobs=1)
    best = search.cv_results_["params"].index(run["best_params"])
    assert run["n_failed"] == 0
    assert run.table["n_resources"].min() == 45
    assert run["best_score"] == approx(search.cv_results_["mean_test_score"][best])
    assert run["has_model"]


@pytest.mark.parametrize(
    ("returned", "answer"),
    [
        ("np.eye(20), [[1], [1, 2]] * 10", "one column of 0 and 1 for each label"),
        ("np.eye(20), [0, 1]", "gave 20 rows of X"),
        ("np.eye(20), [0, None] * 10", "y has gaps"),
        ("None", "should return X, y"),
        ("np.eye(20, 3), [0, 1] * 10", "a square matrix"),
    ],
)
def test_loaded_data_that_cannot_be_used(write_spec, returned, answer):
    estimator = {"class": "sklearn.svm.SVC", "params": {"kernel": "precomputed"}}
    spec = {"data": {"loader": "local.load"}, "estimator": estimator, "param_grid": {"C": [1]}}
    with pytest.raises(HalvetuneError, match=answer):
        halvetune.plan(write_spec(spec, f"import numpy as np\ndef load(): return {returned}"))


def test_resampling_waits_for_a_rung_where_it_can_fit_and_equals_imbalanced_learn(tune):
    pytest.importorskip("imblearn")
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline
    from sklearn.datasets import make_classification

    params = {"n_samples": 1800, "n_features": 4, "weights": [0.98], "flip_y": 0, "class_sep": 0.7}
    smote = {"class": "imblearn.over_sampling.SMOTE", "params": {"k_neighbors": 10}}
    model = "sklearn.linear_model.LogisticRegression"
    spec = {
        "data": {"loader": "make_classification", "params": params},
        "estimator": {"steps": {"sample": smote, "model": model}},
        "param_grid": [{"model__C": [1]}, {"sample": ["passthrough"], "model__C": [0.01, 0.1, 1]}],
        "scoring": "recall",
        "min_resources": 600,
        "cv": 3,
    }
    run = tune(spec)
    plain = make_pipeline(SMOTE(k_neighbors=10, random_state=0), LOCAL["LogisticRegression"]())
    X, y = make_classification(**params, random_state=0)
    assert run["best_params"] == {"model__C": 1}
    assert run["best_score"] == approx(cross_val_score(plain, X, y, cv=3, scoring="recall").mean())
    assert np.array_equal(run.model.predict(X), plain.fit(X, y).predict(X))
