"""Outlier detectors, semi-supervised models and rankers read the target in their own ways."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import IsolationForest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, ndcg_score
from sklearn.model_selection import KFold
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier

from tests.models.common import LOGISTIC, amounts, classes, form, plain_score, scaled

PLAIN_FOLDS = form("sklearn.model_selection.KFold", n_splits=3)
FOREST = form("sklearn.ensemble.IsolationForest", n_estimators=15, contamination=0.1)
DETECTORS = {
    "forest": (FOREST, {"max_samples": [100]}),
    "neighbours": (
        form("sklearn.neighbors.LocalOutlierFactor", novelty=True, contamination=0.1),
        {"n_neighbors": [40]},
    ),
    "in a pipeline": (scaled(FOREST), {"model__max_samples": [100]}),
}


def readings(anomaly, normal):
    """Every tenth row lies far out."""
    X, is_anomaly = amounts().drop(columns="y"), np.arange(300) % 10 == 0
    X[is_anomaly] *= 7 / np.linalg.norm(X[is_anomaly], axis=1, keepdims=True)
    return X.assign(y=np.where(is_anomaly, anomaly, normal))


@pytest.mark.parametrize(("anomaly", "normal"), [(1, 0), ("leak", "tight")])
def test_an_outlier_detector_must_be_told_the_anomaly(refusal, anomaly, normal):
    message = refusal(readings(anomaly, normal), *DETECTORS["forest"], scoring="roc_auc")
    assert "data.positive" in message


@pytest.mark.parametrize(
    ("name", "anomaly", "normal"),
    [
        ("forest", 1, 0),
        ("forest", 0, 1),
        ("forest", "leak", "tight"),
        ("neighbours", "worn", "new"),
        ("in a pipeline", 1, 0),
    ],
)
def test_an_outlier_detector_is_scored_and_answers_in_the_labels(search, name, anomaly, normal):
    table, scoring = readings(anomaly, normal), ["roc_auc", "average_precision", "f1"]
    run = search(table, *DETECTORS[name], {"positive": anomaly}, scoring=scoring)
    assert run["best_score"] > 0.97
    assert run.table.mean_test_average_precision.item() > 0.85
    assert run.table.mean_test_f1.item() > 0.7
    assert np.mean(run.model.predict(table.drop(columns="y")) == table.y) > 0.95


def test_an_outlier_detector_with_its_own_labels_follows_scikit_learn(search):
    table = readings(-1, 1)
    run = search(table, *DETECTORS["forest"], scoring="roc_auc", cv=PLAIN_FOLDS)
    plain = IsolationForest(n_estimators=15, contamination=0.1, max_samples=100, random_state=0)
    assert run["best_score"] == approx(plain_score(plain, table, "roc_auc", KFold(3)))


def half_labelled():
    table = classes(share=0.5)
    return table.assign(y=table.y.where(np.arange(len(table)) % 2 == 0, -1))


SPREADING = form("sklearn.semi_supervised.LabelSpreading", kernel="knn"), {"n_neighbors": [9]}
SELF_TRAINING = form("sklearn.semi_supervised.SelfTrainingClassifier", estimator=LOGISTIC)


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
@pytest.mark.parametrize(
    ("model", "grid", "plain"),
    [
        (*SPREADING, LabelSpreading(kernel="knn", n_neighbors=9)),
        (SELF_TRAINING, {"threshold": [0.75]}, SelfTrainingClassifier(LogisticRegression())),
    ],
    ids=["spreading", "self-training"],
)
def test_unlabelled_rows_are_learnt_from_and_never_scored(search, model, grid, plain, scoring):
    table = half_labelled()
    run = search(table, model, grid, scoring=scoring, cv=PLAIN_FOLDS)

    def on_labelled_rows(fitted, X, y):
        return get_scorer(scoring)(fitted, X[y != -1], y[y != -1])

    assert run["best_score"] == approx(plain_score(plain, table, on_labelled_rows, KFold(3)))


def test_unlabelled_rows_are_left_out_of_test_and_training_scores(search):
    model, grid = scaled(SPREADING[0]), {"model__n_neighbors": [9]}
    run = search(half_labelled(), model, grid, {"test": 0.3}, return_train_score=True)
    # With them, no accuracy could be much above a half.
    assert min(run["best_score"], run["test_score"], run.table.mean_train_score.item()) > 0.68


def test_for_other_models_minus_one_is_a_class(search):
    run = search(half_labelled(), LOGISTIC, {"C": [1]})
    assert run["best_score"] == approx(plain_score(LogisticRegression(), half_labelled()))


# None of these draws at random, so the order of the queries changes nothing.
RANKERS = {
    "xgboost": ("XGBRanker", {"n_estimators": 15, "n_jobs": 1}),
    "lightgbm": ("LGBMRanker", {"n_estimators": 15, "n_jobs": 1, "verbose": -1}),
    "catboost": (
        "CatBoostRanker",
        {"iterations": 15, "learning_rate": 0.3, "loss_function": "QueryRMSE", "verbose": 0}
        | {"bootstrap_type": "No", "random_strength": 0, "allow_writing_files": False},
    ),
}


def results(first_query=0, n_queries=45):
    """The queries take turns in the file. In each, the best 3 of 10 results are relevant."""
    table = amounts(10 * (first_query + n_queries)).tail(10 * n_queries)
    table["query"] = first_query + np.arange(len(table)) % n_queries
    return table.assign(y=(table.groupby("query").y.rank() > 7).astype(int))


def ranker(library):
    name, params = RANKERS[library]
    return form(f"{pytest.importorskip(library).__name__}.{name}", **params)


@pytest.mark.parametrize("is_sorted", [True, False], ids=["sorted", "unsorted"])
@pytest.mark.parametrize("library", RANKERS)
def test_a_ranker_gets_the_groups_as_its_queries(search, library, is_sorted):
    by_query = results().sort_values("query", kind="stable")
    table = by_query if is_sorted else results()
    run = search(table, ranker(library), {"max_depth": [3]}, {"groups": "query"})
    assert 0.85 < run["best_score"] <= 1

    name, params = RANKERS[library]
    queries = {
        "xgboost": {"qid": by_query["query"]},
        "lightgbm": {"group": [10] * 45},
        "catboost": {"group_id": by_query["query"]},
    }
    X = by_query[["u", "v", "w"]]
    plain = getattr(pytest.importorskip(library), name)(**params, max_depth=3)
    plain.fit(X, by_query.y, **queries[library])
    assert run.model.predict(X) == approx(plain.predict(X), abs=1e-4)


@pytest.mark.parametrize("library", RANKERS)
def test_a_ranker_is_scored_by_the_mean_ndcg_of_its_queries(search, tmp_path, library):
    later = results(first_query=45, n_queries=20)
    later.to_parquet(tmp_path / "later.parquet", index=False)
    data = {"groups": "query", "test": str(tmp_path / "later.parquet")}
    run = search(results(), ranker(library), {"max_depth": [4]}, data)
    later["rank"] = run.model.predict(later[["u", "v", "w"]])
    gains = pd.Series(ndcg_score([each.y], [each["rank"]]) for _, each in later.groupby("query"))
    assert run["test_score"] == approx(gains.mean(), abs=0.005)  # Ties may fall either way.


@pytest.mark.parametrize("library", RANKERS)
def test_a_ranker_without_groups_is_refused(refusal, library):
    assert "data.groups" in refusal(results(), ranker(library), {"max_depth": [3]})
