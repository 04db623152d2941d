import pickle

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from halvetune.data.dataset import Dataset
from halvetune.engine.jobs import Job
from halvetune.errors import Mistakes
from halvetune.fitting.evaluator import Evaluator
from halvetune.methods.settings import Settings
from halvetune.planning.describing import describe
from halvetune.planning.planner import make_plan
from halvetune.planning.request import Request
from halvetune.planning.subspaces import read_space

X, Y = load_iris(return_X_y=True)


def pipeline():
    return Pipeline([("bend", FunctionTransformer()), ("model", SVC())])


def test_live_objects_give_a_plan_whose_orders_survive_plain_pickle():
    estimator, settings = pipeline(), Settings(method="full", n_candidates=4, random_state=3)
    given = {"bend__func": [lambda X: X**2], "model__C": stats.loguniform(0.01, 1)}
    space = read_space(given, estimator, settings, is_grid=False)
    scorers, cv = {"accuracy": get_scorer("accuracy")}, KFold(3, shuffle=True)
    plan = make_plan(Request(estimator, space, Dataset(X, Y), scorers, settings, test=0.2, cv=cv))

    described = describe(plan)
    assert described["rungs"] == [{"n_candidates": 4, "n_resources": 120, "n_folds": 3}]
    assert (described["data"]["n_test_rows"], cv.random_state) == (30, 3)
    orders = [pickle.loads(pickle.dumps(plan.order(Job(2, 120, fold)))) for fold in range(3)]
    evaluator, data = Evaluator(plan.problem, 2**20), plan.problem.data
    expected = cross_val_score(SVC(C=orders[0].forms["model__C"]), data.X**2, data.y, cv=cv)
    assert [evaluator.run(order).result.score for order in orders] == list(expected)


def test_mistakes_in_live_values_come_together():
    given = {"model__C": np.array([1, -1]), "model__gama": (1,), "model__tol": stats.norm()}
    with pytest.raises(Mistakes) as caught:
        read_space(given, pipeline(), Settings(), is_grid=False)
    keys = [each.key[1:] for each in caught.value.mistakes]
    assert keys == [("model__C", 1), ("model__gama",), ("model__tol",)]
