"""What targets, weights, positive labels and test files mean, and what `plan` says of them."""

import csv
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, make_scorer, r2_score, recall_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import halvetune
from halvetune.data.roles import Roles
from halvetune.data.targets import positive_label
from halvetune.errors import HalvetuneError

N = 200
LINEAR = {"estimator": "sklearn.linear_model.LogisticRegression", "param_grid": {"C": [1.0]}}
RIDGE = {"estimator": "sklearn.linear_model.Ridge", "param_grid": {"alpha": [1.0]}}
SCALED_RIDGE = {
    "estimator": {
        "steps": {"scale": "sklearn.preprocessing.StandardScaler", "model": RIDGE["estimator"]}
    },
    "param_grid": {"model__alpha": [1.0]},
}
ROW = np.arange(N)
IS_RARE = ROW % 10 == 0
X = pd.DataFrame(
    np.random.default_rng(0).normal(size=(N, 2)) + IS_RARE[:, None], columns=["a", "b"]
)
SCANS = X.assign(y=np.where(IS_RARE, "calcification", "normal"))
AMOUNTS = X.assign(y=X["a"] + X["b"] ** 2)


@pytest.fixture
def spec(tmp_path):
    def spec(table, model=LINEAR, data=None, test=None, **keys):
        table.to_csv(tmp_path / "table.csv", index=False)
        data = {"path": "table.csv", "target": "y", **(data or {})}
        if test is not None:
            test.to_csv(tmp_path / "test.csv", index=False)
            data["test"] = "test.csv"
        return {"data": data, **model, **keys}

    return spec


@pytest.fixture
def plan(spec, write_spec):
    return lambda *arguments, **keys: halvetune.plan(write_spec(spec(*arguments, **keys)))


@pytest.mark.parametrize(
    ("table", "keys", "answer"),
    [
        (SCANS, {"data": {"target": "yy"}}, "no column 'yy'; did you mean 'y'"),
        (SCANS, {"data": {"target": None}}, "needs a column to predict"),
        (SCANS, {"data": {"features": ["a", "y"]}}, "never a feature"),
        (SCANS.set_axis(["a", "a", "y"], axis=1), {}, "share the name 'a'"),
        (SCANS.assign(y=SCANS["y"].mask(ROW == 4)), {}, r'data row 5.*data.dropna: \["y"\]'),
        (SCANS.assign(y=SCANS["y"].mask(ROW < 3, "odd")), {}, "class 'odd'.*set cv: 3"),
        (AMOUNTS, {}, "continuous.*use a regressor"),
        (SCANS, {"model": RIDGE}, "use a classifier"),
        (SCANS, {"scoring": "r2"}, "r2 scores numbers"),
        (SCANS, {"scoring": "average_precision"}, "data.positive: missing"),
        (SCANS, {"data": {"positive": "Normal"}}, "did you mean 'normal'"),
        (SCANS.assign(w=1 - ROW), {"data": {"weights": "w"}}, "data row 3 holds -1"),
        (SCANS.assign(w=0), {"data": {"weights": "w"}}, "every weight is 0"),
        (SCANS.assign(t="soon"), {"data": {"time": "t"}}, "data row 1 holds 'soon'"),
        (SCANS.assign(t=ROW // 100), {"data": {"time": "t"}}, "too few distinct times"),
        (SCANS.assign(g=1), {"data": {"groups": "g", "test": 0.2}}, "leaves one side empty"),
        (SCANS.assign(g=ROW % 3), {"data": {"groups": "g"}}, "use fewer folds"),
        (SCANS, {"test": SCANS.assign(y=SCANS["y"] + ".")}, "its label 'calcification.'"),
        (SCANS, {"test": SCANS.drop(columns="b")}, "data.test: there is no column 'b'"),
        (SCANS, {"test": SCANS.assign(b="high")}, "column 'b' held numbers in training.*'high'"),
        (SCANS, {"test": SCANS.assign(b=np.inf)}, "column 'b' holds an infinity"),
    ],
)
def test_plan_names_the_cause(plan, table, keys, answer):
    with pytest.raises(HalvetuneError, match=answer):
        plan(table, **keys)


@pytest.mark.parametrize(
    ("table", "keys", "answer"),
    [
        (AMOUNTS.assign(c="x"), {"model": RIDGE, "preprocess": "none"}, "Ridge needs 'c' encoded"),
        (
            AMOUNTS.assign(c="x"),
            {"model": SCALED_RIDGE, "preprocess": "none"},
            "StandardScaler needs 'c' encoded",
        ),
        (
            AMOUNTS.assign(b=X["b"].mask(IS_RARE)),
            {"model": SCALED_RIDGE, "preprocess": "none"},
            "the gaps in 'b'",
        ),
        (AMOUNTS, {"model": RIDGE, "data": {"features": "a"}}, r'data.features: \["a"\]'),
    ],
)
def test_columns_that_no_fit_could_take_are_named(plan, table, keys, answer):
    with pytest.raises(HalvetuneError, match=answer):
        plan(table, **keys)


@pytest.mark.parametrize("role", ["groups", "time"])
def test_a_fold_that_lacks_a_class(plan, role):
    table = X.assign(y=IS_RARE & (ROW < 60), key=ROW // 20)
    with pytest.raises(HalvetuneError, match="have no True, so roc_auc cannot be computed"):
        plan(table, data={role: "key"}, scoring="roc_auc")
    assert "have no True" in plan(table, data={role: "key"}, scoring="f1")["notes"][0]


def test_log_loss_scores_a_fold_that_lacks_a_class(tune, spec):
    table = X.assign(y=IS_RARE & (ROW < 60), time=ROW)
    assert tune(spec(table, data={"time": "time"}, scoring="neg_log_loss"))["n_failed"] == 0


def test_rows_without_a_target_can_be_left_out(tune, spec, plan):
    table = X.assign(y=pd.Series(ROW % 2).astype("Int64").mask(IS_RARE))
    described = plan(table, data={"dropna": "y"})
    assert described["data"]["n_rows"] == 180
    assert "left out 20 of 200 rows" in described["notes"][0]
    assert repr(tune(spec(table, data={"dropna": "y"})).model.classes_.tolist()) == "[0, 1]"


def test_na_can_name_a_group(plan):
    table = SCANS.assign(g=np.array(["NA", "EU", "AS", "AF", "SA"])[ROW // 40])
    assert plan(table, data={"groups": "g"})["data"]["n_rows"] == len(table)


def test_weights_reach_the_fit_and_the_score_of_a_pipeline(tune, spec):
    weights, y, scores = 1.0 + 20 * IS_RARE, AMOUNTS["y"], []
    for train, held in KFold(2).split(X):
        model = make_pipeline(StandardScaler(), Ridge())
        model.fit(X.iloc[train], y[train], ridge__sample_weight=weights[train])
        scores.append(r2_score(y[held], model.predict(X.iloc[held]), sample_weight=weights[held]))
    run = tune(spec(AMOUNTS.assign(w=weights), SCALED_RIDGE, {"weights": "w"}, cv=2))
    assert run["best_score"] == approx(np.mean(scores))


def test_the_positive_label_is_the_one_that_is_scored(tune, spec):
    run = tune(spec(SCANS, data={"positive": "calcification"}, scoring="average_precision", cv=2))
    expected = cross_val_score(LogisticRegression(), X, IS_RARE, cv=2, scoring="average_precision")
    assert run["best_score"] == approx(expected.mean())


def test_a_scorer_of_the_users_is_told_the_positive_label(tune, spec):
    module = "from sklearn.metrics import *\nfound = make_scorer(recall_score)"
    table, scoring = X.assign(y=1 - IS_RARE), {"function": "local.found"}
    run = tune(spec(table, data={"positive": 0}, scoring=scoring, cv=2), module)
    scorer = make_scorer(recall_score, pos_label=0)
    expected = cross_val_score(LogisticRegression(), X, table["y"], cv=2, scoring=scorer)
    assert run["best_score"] == approx(expected.mean())


@pytest.mark.parametrize("name", ["xgboost.XGBClassifier", "lightgbm.LGBMClassifier"])
def test_boosters_weigh_the_positive_label_and_answer_in_text(tune, spec, plan, name):
    library, _, kind = name.partition(".")
    params = {"n_estimators": 5, "n_jobs": 1, "random_state": 0}
    plain = getattr(pytest.importorskip(library), kind)(scale_pos_weight=9, **params)
    expected = plain.fit(X.to_numpy(), IS_RARE.astype(int)).predict_proba(X.to_numpy())[:, 1]
    model = {
        "estimator": {"class": name, "params": params},
        "param_grid": {"scale_pos_weight": [9]},
    }
    with pytest.raises(HalvetuneError, match="scale_pos_weight needs to know"):
        plan(SCANS, model)
    data = {"positive": "calcification"}
    test = SCANS.assign(**{name: X[name] + 0.1 for name in X})
    run = tune(spec(SCANS, model, data, test=test, scoring="average_precision", cv=2))
    assert run.model.classes_.tolist() == ["calcification", "normal"]
    assert run.model.predict_proba(SCANS)[:, 0] == approx(expected)
    assert ((run.model.predict(SCANS) == "calcification") == (expected > 0.5)).all()
    on_test = plain.predict_proba(X.to_numpy() + 0.1)[:, 1]
    assert run["test_score"] == approx(average_precision_score(IS_RARE, on_test))


def test_a_test_file_is_read_as_the_training_file_was(tune, spec):
    code = np.array(["01", "02", "A3"])[ROW % 3]
    table = pd.DataFrame({"code": code, "y": np.array(["1", "2", "none of them"])[ROW % 3]})
    data = {"read": {"dtype": {"code": "str", "y": "str"}}}
    assert tune(spec(table, data=data, test=table[code != "A3"]))["test_score"] == 1
    words = np.array(["01", "low", "high"])[ROW % 3]
    table = pd.DataFrame({"code": words, "y": words})
    assert tune(spec(table, test=table.loc[words == "01", ["y", "code"]]))["test_score"] == 1


def test_the_saved_model_takes_the_raw_table_without_halvetune(tune, spec, tmp_path):
    day = pd.date_range("2024-01-01", periods=N).strftime("%Y-%m-%d")
    table = SCANS.assign(b=X["b"].mask(ROW % 7 == 0), kind=SCANS["y"].str[0], day=day, g=ROW % 13)
    model = {
        "estimator": "sklearn.ensemble.HistGradientBoostingClassifier",
        "param_grid": {"max_iter": [15]},
    }
    run = tune(spec(table, model, {"groups": "g"}, cv=2))
    script = f"""
import sys; sys.modules["halvetune"] = None
import joblib, pandas
table = pandas.read_csv("table.csv").iloc[:, ::-1]
print((joblib.load({str(run.folder / "model.joblib")!r}).predict(table) == table.y).all())
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"True"


def test_a_searched_max_bins_may_be_below_the_number_of_categories(tune, spec):
    model = {
        "estimator": {
            "class": "sklearn.ensemble.HistGradientBoostingRegressor",
            "params": {"max_iter": 2},
        },
        "param_grid": {"max_bins": [4, 255]},
    }
    table = AMOUNTS.assign(kind=[f"k{row % 9}" for row in ROW])
    assert tune(spec(table, model, method="full", cv=2))["n_failed"] == 0


def test_labels_and_values_stay_text_in_the_csv_and_the_terminal(cli, spec, write_spec, tmp_path):
    labels = ["=1+1", "[red]x", "<b>x</b>"]
    table = X.assign(y=np.array([*labels, "[red]x"])[ROW % 4]).rename(columns={"a": "[/b]"})
    model = {
        "estimator": {"class": "sklearn.dummy.DummyClassifier", "params": {"strategy": "constant"}},
        "param_grid": {"constant": labels},
    }
    path = write_spec(spec(table, model, method="full", cv=2))
    assert "[red]x" in cli("run", path, "--out", "run", "--jobs", 1).stdout
    with (tmp_path / "run" / "cv_results.csv").open() as file:
        written = {row["param_constant"] for row in csv.DictReader(file)}
    assert written == {"'=1+1", "[red]x", "<b>x</b>"}
    assert "[/b]" in cli("plan", path).stdout


def test_one_long_label_does_not_lengthen_all(tune, spec):
    long = "x" * 20_000
    table = X.assign(
        y=np.where(IS_RARE, long, "normal"), g=[long, *map("g{}".format, ROW[1:] // 2)]
    )
    data = Roles(target="y", groups="g").assign(table)
    assert data.y.nbytes + data.groups.nbytes < 100 * len(table)
    run = tune(spec(table, data={"groups": "g", "positive": long, "test": 0.2}, scoring="f1"))
    assert run.model.classes_.tolist() == ["normal", long]


@pytest.mark.parametrize(
    ("labels", "given", "expected"),
    [
        ([False, True], "TRUE", True),
        ([-1, 1], "+1", 1),
        (["01", "1"], 1, "1"),
        (["01", "02"], 2, "02"),
    ],
)
def test_the_positive_label_may_be_spelt_as_in_the_file(labels, given, expected):
    assert positive_label(np.array(labels), given) == expected


def test_a_positive_label_that_yaml_has_rounded_is_refused():
    with pytest.raises(HalvetuneError, match="write it in quotes"):
        positive_label(np.array(["1.1", "1.10"]), 1.10)
