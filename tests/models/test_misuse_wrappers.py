"""Groups, time, weights and `fit_params` reach the fits inside wrappers."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from pytest import approx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss, r2_score
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

import halvetune
from tests.models.common import (
    LOGISTIC,
    RIDGE,
    amounts,
    classes,
    form,
    lightgbm,
    plain_score,
    scaled,
)
from tests.oracle.spies import sightings

CALIBRATOR = "sklearn.calibration.CalibratedClassifierCV"
GROUPS, TIME = {"groups": "key"}, {"time": "key"}
ROLES = pytest.mark.parametrize("data", [GROUPS, TIME], ids=["groups", "time"])


def splitter(name, **params):
    return form(f"sklearn.model_selection.{name}", n_splits=3, **params)


def keyed():
    """`key` serves as groups or as time."""
    return classes().assign(key=np.arange(300) // 5)


def herds():
    """A herd's rows are alike and share a class, which tells nothing about other herds."""
    random = np.random.default_rng(3)
    herd = random.permutation(360) % 60
    X = random.normal(size=(60, 2))[herd] + random.normal(scale=0.01, size=(360, 2))
    return pd.DataFrame(X, columns=["u", "v"]).assign(key=herd, y=herd % 2)


@pytest.mark.parametrize(
    ("cv", "inner"),
    [
        ({}, StratifiedGroupKFold(5)),
        ({"cv": 3}, StratifiedGroupKFold(3)),
        ({"cv": splitter("GroupKFold")}, GroupKFold(3)),
    ],
    ids=["absent", "number", "splitter"],
)
def test_a_calibrator_keeps_groups_together(search, cv, inner):
    table, model = (
        herds(),
        form(CALIBRATOR, estimator="sklearn.neighbors.KNeighborsClassifier", **cv),
    )
    run = search(table, model, {"estimator__n_neighbors": [2]}, GROUPS, scoring="neg_log_loss")
    X, y, herd = table[["u", "v"]].to_numpy(), table.y.to_numpy(), table.key.to_numpy()
    losses = []
    for train, scored in StratifiedGroupKFold(3).split(X, y, herd):
        folds = list(inner.split(X[train], y[train], herd[train]))
        plain = CalibratedClassifierCV(KNeighborsClassifier(2), cv=folds).fit(X[train], y[train])
        losses.append(log_loss(y[scored], plain.predict_proba(X[scored])))
    assert run["best_score"] == approx(-np.mean(losses))
    assert run["best_score"] > -0.85  # A leak makes it sure of its guesses.


def test_a_searched_inner_cv_keeps_groups_together(search):
    model = form(
        CALIBRATOR, estimator=form("sklearn.neighbors.KNeighborsClassifier", n_neighbors=2)
    )
    run = search(herds(), model, {"cv": [2, 4]}, GROUPS, scoring="neg_log_loss")
    assert run.table.mean_test_score.min() > -0.85


@ROLES
def test_an_inner_splitter_that_leaks_is_refused(refusal, data):
    model = form(CALIBRATOR, estimator=LOGISTIC, cv=splitter("KFold", shuffle=True))
    message = refusal(keyed(), model, {"estimator__C": [1]}, data)
    assert "cv" in message
    assert next(iter(data)).removesuffix("s") in message.lower()


def test_an_inner_splitter_that_runs_forward_is_used(search):
    spy = form("tests.oracle.spies.SpiedLogisticRegression")
    model = form(CALIBRATOR, estimator=spy, cv=splitter("TimeSeriesSplit", gap=4))
    table = classes().assign(u=np.arange(300.0), key=np.arange(300)).sample(frac=1, random_state=0)
    seen = sightings(search(table, model, {"estimator__C": [1]}, TIME, scoring="neg_log_loss"))
    gaps = [min(each["scored"]) - max(each["fitted"]) - 1 for each in seen if "scored" in each]
    assert min(gaps) == 4


@pytest.mark.parametrize(
    "model",
    [
        form(CALIBRATOR, estimator=LOGISTIC, ensemble=False),
        form("sklearn.ensemble.StackingClassifier", estimators=[["member", LOGISTIC]]),
    ],
    ids=["calibrator", "stack"],
)
def test_under_time_a_wrapper_that_predicts_every_row_is_refused(refusal, model):
    assert "time" in refusal(keyed(), model, {"cv": [3]}, TIME)


DRAWING_ROWS = [
    ("sklearn.neural_network.MLPClassifier", "early_stopping", True),
    ("sklearn.linear_model.SGDClassifier", "early_stopping", True),
    ("sklearn.ensemble.GradientBoostingClassifier", "n_iter_no_change", 3),
    ("sklearn.svm.SVC", "probability", True),
]


@ROLES
@pytest.mark.parametrize(("path", "name", "value"), DRAWING_ROWS)
def test_a_model_that_draws_its_own_validation_rows_is_refused(refusal, data, path, name, value):
    assert name in refusal(keyed(), form(path, **{name: value}), {"tol": [0.01]}, data)
    assert name in refusal(keyed(), scaled(path), {f"model__{name}": [value]}, data)


@pytest.mark.parametrize(("path", "name", "value"), DRAWING_ROWS)
def test_without_groups_or_time_it_may_draw_them(spec_for, path, name, value):
    assert halvetune.plan(spec_for(classes(), path, {name: [value]}))["n_fits"] == 3


@ROLES
def test_histogram_boosting_stops_itself_on_safe_rows(search, data):
    table = keyed().assign(u=np.arange(300.0)).sample(frac=1, random_state=0)
    path = "tests.oracle.spies.SpiedHistGradientBoostingClassifier"
    run = search(table, form(path, early_stopping=True, max_iter=10), {"max_depth": [2]}, data)
    seen = sightings(run)
    assert seen
    for each in seen:
        fitted, stopped = ({row // 5 for row in each[part]} for part in ("fitted", "stopped"))
        assert stopped
        assert fitted.isdisjoint(stopped) if data is GROUPS else max(fitted) < min(stopped)


def test_weights_reach_the_model_of_an_inner_pipeline_and_no_step_before_it(search):
    table = amounts()
    table = table.assign(y=np.exp(table.y / 4), cost=np.exp(table.u))
    model = form(
        "sklearn.compose.TransformedTargetRegressor",
        regressor=scaled(RIDGE),
        func={"function": "numpy.log"},
        inverse_func={"function": "numpy.exp"},
    )
    run = search(table, model, {"regressor__model__alpha": [80]}, {"weights": "cost"}, scoring="r2")
    X, y, cost = table[["u", "v", "w"]].to_numpy(), table.y.to_numpy(), table.cost.to_numpy()
    scores = []
    for train, scored in KFold(3).split(X):
        Z = StandardScaler().fit(X[train]).transform(X)
        predicted = np.exp(
            Ridge(80).fit(Z[train], np.log(y[train]), cost[train]).predict(Z[scored])
        )
        scores.append(r2_score(y[scored], predicted, sample_weight=cost[scored]))
    assert run["best_score"] == approx(np.mean(scores))


def test_weights_for_a_wrapped_model_that_takes_none_are_refused(refusal):
    regressor = scaled("sklearn.neighbors.KNeighborsRegressor")
    model = form("sklearn.compose.TransformedTargetRegressor", regressor=regressor)
    grid = {"regressor__model__n_neighbors": [3]}
    assert "weights" in refusal(amounts().assign(cost=2.0), model, grid, {"weights": "cost"})


def test_an_initial_score_for_each_row_is_cut_to_the_fold(search):
    table = amounts()
    offsets = {"init_score": table.w.tolist()}
    run = search(table, lightgbm("Regressor"), {"max_depth": [2]}, fit_params=offsets)
    plain = LGBMRegressor(n_estimators=10, max_depth=2, n_jobs=1, verbose=-1)
    assert run["best_score"] == approx(plain_score(plain, table, params=offsets))


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        ({}, {}),
        ({"time": "v"}, {}),
        ({"dropna": ["w"]}, {}),
        ({"test": 0.2}, {}),
        ({"time": "v", "dropna": ["w"], "test": 0.2}, {}),
        ({}, {"method": "halving", "min_resources": 100}),
    ],
    ids=["plain", "time", "dropna", "test", "all three", "row subsets"],
)
def test_fit_params_follow_their_rows(search, data, keys):
    table = amounts()
    table.loc[::7, "w"] = np.nan
    fit_params = {"tags": table.u.tolist(), "pair": [3, 4]}
    model, grid = "tests.models.estimators.TagChecker", {"level": [9, 0, 5]}
    run = search(table, model, grid, data, fit_params=fit_params, **keys)
    assert (run["best_params"], run["has_model"]) == ({"level": 0}, True)
