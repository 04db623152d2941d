"""Words and gaps are followed through a pipeline, and predictions have the target's shape."""

import numpy as np
import pytest
from pytest import approx

from tests.models.common import LOGISTIC, amounts, form, means, soils

CATBOOST = form("catboost.CatBoostClassifier", iterations=5, learning_rate=0.3)
THREE_CLASSES = amounts().assign(y=lambda table: np.digitize(table.y, [-1, 1]))


@pytest.mark.parametrize(
    "step",
    [
        "imblearn.over_sampling.SMOTE",
        "imblearn.over_sampling.RandomOverSampler",
        form("sklearn.impute.SimpleImputer", strategy="most_frequent"),
    ],
)
def test_words_and_gaps_are_prepared_for_behind_a_step_that_keeps_them(search, step):
    table = soils().assign(u=lambda table: table.u.mask(table.u > 1))
    pipeline = {"steps": {"first": step, "model": LOGISTIC}}
    assert search(table, pipeline, {"model__C": [1]})["best_score"] > 0.85


@pytest.mark.parametrize("name", ["share_right", "plain_share_right"])
def test_a_scorer_of_the_users_gets_no_column_of_predictions(search, name):
    scoring = [{"function": f"tests.models.scorers.{name}"}, "accuracy"]
    run = search(THREE_CLASSES, CATBOOST, {"depth": [2]}, scoring=scoring)
    assert run["best_score"] == approx(run.table.mean_test_accuracy[0])


@pytest.mark.parametrize(
    ("table", "grid"),
    [(soils(), {"bagging_temperature": [0, 10]}), (THREE_CLASSES, {"subsample": [0.3, 0.9]})],
)
def test_catboost_gets_the_bootstrap_that_a_parameter_needs(search, table, grid):
    assert len(set(means(search(table, CATBOOST, grid, scoring="neg_log_loss")))) == 2


def test_a_schedule_is_not_restarted_with_each_epoch(refusal):
    callbacks = [form("skorch.callbacks.LRScheduler", policy="StepLR", step_size=2)]
    net = form("skorch.NeuralNetRegressor", module="torch.nn.Linear", callbacks=callbacks)
    keys = {"method": "halving", "resource": "epochs", "max_resources": 4}
    assert "make max_epochs the resource" in refusal(amounts(), net, {"lr": [0.1]}, **keys)
