"""Settings about a class mean the class that the user means."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from pytest import approx
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

import halvetune
from tests.models.common import LOGISTIC, classes, form, lightgbm, means, plain_score, scaled

# The positive label sorts first.
FAULTY = {"positive": "faulty"}
PARTS = classes("faulty", "good")
HGB = "sklearn.ensemble.HistGradientBoostingClassifier"
RISING = {
    "lightgbm": (lightgbm(monotone_constraints=[1, -1, 0]), {"scale_pos_weight": [1, 1.001]}),
    "xgboost": (
        form("xgboost.XGBClassifier", n_estimators=10, monotone_constraints={"tuple": [1, -1, 0]}),
        {"scale_pos_weight": [1, 1.001]},
    ),
    "hgb": (form(HGB, max_iter=10, monotonic_cst=[1, -1, 0]), {"max_depth": [2, 3]}),
    "tree": (
        form("sklearn.tree.DecisionTreeClassifier", monotonic_cst=[1, -1, 0], min_samples_leaf=9),
        {"max_depth": [3, 4]},
    ),
    "searched": (lightgbm(), {"monotone_constraints": [[1, -1, 0], [1, 0, 0]]}),
    "in a pipeline": (scaled(lightgbm(monotone_constraints=[1, -1, 0])), {"model__max_depth": [2]}),
}


@pytest.mark.parametrize("name", RISING)
def test_a_monotone_constraint_is_about_the_positive_label(search, name):
    run = search(PARTS, *RISING[name], FAULTY, scoring="roc_auc")
    assert min(means(run)) > 0.82


def test_plan_says_which_label_a_constraint_is_about(spec_for):
    plan = halvetune.plan(spec_for(PARTS, *RISING["lightgbm"], FAULTY, scoring="roc_auc"))
    assert any("faulty" in note and "monoton" in note for note in plan["notes"])


@pytest.mark.parametrize(("positive", "negative"), [(0, 1), ("faulty", "good"), (2, 5)])
def test_class_weight_keeps_its_labels_beside_scale_pos_weight(search, positive, negative):
    model = lightgbm(class_weight={positive: 9, negative: 1})
    grid, data = {"scale_pos_weight": [1, 1.5]}, {"positive": positive}
    run = search(classes(positive, negative), model, grid, data, scoring="neg_log_loss")
    plain = {"n_estimators": 10, "verbose": -1, "n_jobs": 1, "class_weight": {1: 9, 0: 1}}
    expected = [
        plain_score(LGBMClassifier(**plain, scale_pos_weight=each), classes(), "neg_log_loss")
        for each in grid["scale_pos_weight"]
    ]
    assert means(run) == approx(expected, abs=1e-5)


def test_class_weight_keeps_its_labels_in_a_model_that_codes_them_itself(search):
    model = form(HGB, max_iter=5, class_weight={1: 9, 2: 1})
    run = search(classes(1, 2), model, {"max_depth": [2]}, scoring="neg_log_loss")
    plain = HistGradientBoostingClassifier(max_iter=5, max_depth=2, class_weight={1: 9, 0: 1})
    assert run["best_score"] == approx(plain_score(plain, classes(), "neg_log_loss"), abs=1e-5)


@pytest.mark.parametrize(("rare", "common"), [("faulty", "good"), (1, 2)])
def test_class_weight_keeps_its_labels_in_a_stack(search, rare, common):
    weighted = form(LOGISTIC, class_weight={rare: 9, common: 1}, tol=1e-9)
    stack = form(
        "sklearn.ensemble.StackingClassifier",
        estimators=[["member", weighted]],
        final_estimator=weighted,
    )
    run = search(classes(rare, common), stack, {"cv": [2]}, scoring="neg_log_loss")
    plain = LogisticRegression(class_weight={1: 9, 0: 1}, tol=1e-9)
    expected = plain_score(
        StackingClassifier([("member", plain)], plain, cv=2), classes(), "neg_log_loss"
    )
    assert run["best_score"] == approx(expected, abs=1e-4)


@pytest.mark.parametrize(("positive", "negative"), [("faulty", "good"), ("yes", "no"), (0, 1)])
def test_a_fixed_threshold_is_about_the_positive_label(search, positive, negative):
    model = form("sklearn.model_selection.FixedThresholdClassifier", estimator=LOGISTIC)
    grid, data = {"threshold": [0.1, 0.8]}, {"positive": positive}
    run = search(classes(positive, negative), model, grid, data, scoring="f1")
    expected = [
        plain_score(FixedThresholdClassifier(LogisticRegression(), threshold=each), classes(), "f1")
        for each in grid["threshold"]
    ]
    assert means(run) == approx(expected)


def test_a_tuned_threshold_is_about_the_positive_label(search):
    model = form(
        "sklearn.model_selection.TunedThresholdClassifierCV", estimator=LOGISTIC, scoring="f1"
    )
    run = search(PARTS, model, {"cv": [2]}, FAULTY, scoring="f1")
    plain = TunedThresholdClassifierCV(LogisticRegression(), scoring="f1", cv=2)
    assert run["best_score"] == approx(plain_score(plain, classes(), "f1"))
    assert set(run.model.predict(PARTS.drop(columns="y"))) == {"faulty", "good"}


@pytest.mark.parametrize("scoring", ["positive_likelihood_ratio", "neg_negative_likelihood_ratio"])
@pytest.mark.parametrize(("positive", "negative"), [("faulty", "good"), ("yes", "no"), (0, 1)])
def test_a_likelihood_ratio_is_about_the_positive_label(search, scoring, positive, negative):
    data = {"positive": positive}
    run = search(classes(positive, negative), LOGISTIC, {"C": [1]}, data, scoring=scoring)
    assert run["best_score"] == approx(plain_score(LogisticRegression(), classes(), scoring))


def test_coded_labels_leave_the_columns_of_probabilities_sorted(search):
    model = search(PARTS, *RISING["xgboost"], FAULTY, scoring="roc_auc").model
    X = PARTS.drop(columns="y")
    assert list(model.classes_) == ["faulty", "good"]
    assert list(model.predict(X)) == list(model.classes_[model.predict_proba(X).argmax(axis=1)])
    assert np.mean(model.predict(X) == PARTS.y) > 0.8
