"""Searches, scorers and samplers inside a wrapper see the labels and rows that the user means."""

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TunedThresholdClassifierCV

import halvetune
from tests.models import scorers
from tests.models.common import LOGISTIC, RIDGE, amounts, classes, form, lightgbm, plain_score

SEARCH = "sklearn.model_selection.GridSearchCV"
VOTING = "sklearn.ensemble.VotingClassifier"
XGBOOST = form("xgboost.XGBClassifier", n_estimators=5)
SELF_TRAINING = form("sklearn.semi_supervised.SelfTrainingClassifier", estimator=LOGISTIC)
GROUPED = classes().assign(g=np.arange(300) % 30, weight=1 + np.arange(300) % 3)


def test_a_threshold_is_tuned_for_the_users_own_profit(search):
    table, scoring = classes("faulty", "good"), {"function": "tests.models.scorers.profit_scorer"}
    model = form(
        "sklearn.model_selection.TunedThresholdClassifierCV", estimator=LOGISTIC, scoring=scoring
    )
    run = search(table, model, {"cv": [2]}, {"positive": "faulty"}, scoring=scoring)
    plain = TunedThresholdClassifierCV(LogisticRegression(), scoring=scorers.profit_scorer, cv=2)
    assert run["best_score"] == approx(plain_score(plain, table, scorers.profit_scorer))


def searching(model, grid, **keys):
    return form(SEARCH, estimator=model, param_grid=grid, cv=2, **keys)


@pytest.mark.parametrize(
    "make",
    [
        lambda rare, common: searching(
            LOGISTIC, {"class_weight": [{rare: 9, common: 1}]}, scoring="f1"
        ),
        lambda rare, common: searching(
            LOGISTIC,
            {"class_weight": [{rare: 9, common: 1}, {rare: 1, common: 9}]},
            scoring=["recall", "roc_auc"],
            refit="recall",
        ),
        lambda rare, common: searching(lightgbm(), {"monotone_constraints": [[1, -1, 0]]}),
        lambda rare, common: searching(lightgbm(), {"scale_pos_weight": [9]}),
        lambda rare, common: form(
            "imblearn.ensemble.BalancedBaggingClassifier",
            estimator=XGBOOST,
            n_estimators=2,
            sampling_strategy={rare: 50, common: 10},
        ),
    ],
    ids=["weights", "scorers", "constraint", "scale_pos_weight", "sampler"],
)
def test_it_does_not_matter_which_label_sorts_first(search, make):
    def recall(rare, common):
        table, model = classes(rare, common), make(rare, common)
        run = search(table, model, {"verbose": [0]}, {"positive": rare}, scoring="recall")
        return run["best_score"]

    assert recall(0, 1) == approx(recall(1, 0))
    assert recall(0, 1) > 0.5


def test_subsample_takes_effect_in_a_nested_search(search):
    models = (searching(lightgbm(), {"subsample": [share]}) for share in (0.3, 1.0))
    few, every = (search(classes(), each, {"cv": [2]}, scoring="roc_auc") for each in models)
    assert few["best_score"] != every["best_score"]


def test_a_scorer_can_read_what_a_model_on_coded_labels_has_learnt(search):
    scoring = {"function": "tests.models.scorers.most_important_column"}
    run = search(classes("yes", "no"), XGBOOST, {"max_depth": [2]}, scoring=scoring)
    assert run["best_score"] == 0


def test_a_class_of_the_users_gets_group_folds_once_it_takes_a_splitter(search, spec_for):
    table, data = amounts().assign(u=np.arange(300) % 30, g=np.arange(300) % 30), {"groups": "g"}
    path = "tests.models.estimators.OwnFolds"
    (note,) = halvetune.plan(spec_for(table, path, {"level": [0]}, data))["notes"]
    assert "give it a splitter" in note
    model = form(path, cv=form("sklearn.model_selection.GroupKFold"))
    assert search(table, model, {"level": [0]}, data)["best_score"] == 0
    assert search(table, path, {"level": [0]})["best_score"] < 0


@pytest.mark.parametrize(
    ("model", "grid", "keys"),
    [
        (
            form(
                "sklearn.compose.TransformedTargetRegressor",
                regressor=lightgbm("Regressor"),
                transformer={"class": "sklearn.preprocessing.StandardScaler"},
            ),
            {"regressor__num_leaves": [4]},
            {"early_stopping": {"rounds": 3}},
        ),
        (
            form("sklearn.ensemble.StackingClassifier", estimators=[["linear", LOGISTIC]]),
            {"cv": [2]},
            {"scoring": "roc_auc"},
        ),
        (
            form("sklearn.feature_selection.RFECV", estimator=LOGISTIC),
            {"cv": [2]},
            {"scoring": "roc_auc", "data": {"groups": "g", "weights": "weight"}},
        ),
        (
            {"steps": {"pick": form("sklearn.feature_selection.SelectKBest", k=3), "m": LOGISTIC}},
            {"m__C": [1]},
            {},
        ),
        ({"steps": {"model": lightgbm()}}, {"model__num_leaves": [4]}, {}),
    ],
    ids=["target transformer", "default final estimator", "weighted selector", "selector", "names"],
)
def test_it_runs(search, model, grid, keys):
    table = GROUPED.assign(**{"size: [m]": np.where(GROUPED.u > 0, "large", "small")})
    assert search(table, model, grid, **keys)["best_score"] > 0.2


@pytest.mark.parametrize(
    ("table", "model", "data", "words"),
    [
        (
            classes().assign(y=lambda table: table.y.mask(table.w > 0, -1)),
            form(VOTING, estimators=[["semi", SELF_TRAINING], ["linear", LOGISTIC]]),
            {},
            "would take the rows labelled -1 for a class",
        ),
        (
            GROUPED,
            form("sklearn.linear_model.RidgeCV", alpha_per_target=True),
            {"groups": "g"},
            "only with leave-one-out",
        ),
        (
            GROUPED,
            searching(
                LOGISTIC, {"C": [1]}, scoring={"function": "tests.models.scorers.plain_error"}
            ),
            {"weights": "weight"},
            "the scoring of GridSearchCV cannot weigh",
        ),
        (
            classes().assign(y=np.tile(["a", "b", "c"], 100)),
            form(
                "sklearn.multiclass.OneVsRestClassifier",
                estimator=form(LOGISTIC, class_weight={"a": 2}),
            ),
            {},
            "cannot name labels",
        ),
        (
            GROUPED,
            form("sklearn.neural_network.MLPClassifier", early_stopping=True),
            {"groups": "g"},
            "without regard to data.groups",
        ),
    ],
    ids=["unlabelled", "leave-one-out", "unweighted scorer", "one-vs-rest", "random holdout"],
)
def test_it_is_refused(refusal, table, model, data, words):
    assert words in refusal(table, model, {}, data, scoring="neg_max_error")


def test_advice_to_drop_a_column_keeps_those_that_are_dropped(spec_for):
    table = amounts().assign(u=np.inf, v=np.inf)
    with pytest.raises(halvetune.HalvetuneError) as caught:
        halvetune.plan(spec_for(table.assign(x=1), RIDGE, {"alpha": [1]}, {"drop": ["w"]}))
    assert str(caught.value).count('`data.drop: ["w", "u", "v"]`') == 2
