"""What threads a fit really gets, when the spec asks for all of them."""

import json

import joblib
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits
from xgboost import XGBRegressor

from halvetune.engine.jobs import REFIT, Job
from halvetune.fitting.evaluator import Evaluator
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec
from tests.made_up import scorers

DIABETES = {"data": {"loader": "sklearn.datasets.load_diabetes"}, "cv": 2}
FOREST = "sklearn.ensemble.RandomForestRegressor"


def xgboost_threads(model):
    return int(json.loads(model.get_booster().save_config())["learner"]["generic_param"]["nthread"])


@pytest.mark.parametrize("n_jobs", [-1, None])
@pytest.mark.parametrize(
    ("path", "owner", "threads_of", "in_folds"),
    [
        (FOREST, RandomForestRegressor, lambda model: joblib.effective_n_jobs(model.n_jobs), 3),
        ("lightgbm.LGBMRegressor", LGBMRegressor, lambda m: m.booster_.params["num_threads"], 1),
        ("xgboost.XGBRegressor", XGBRegressor, xgboost_threads, 1),
    ],
)
def test_fits_get_what_they_are_lent(monkeypatch, path, owner, threads_of, in_folds, n_jobs):
    seen = {"fit": [], "predict": []}

    def watch(name, method):
        def watched(model, *args, **kwargs):
            answer = method(model, *args, **kwargs)
            seen[name].append(threads_of(model) if name == "fit" else model.n_jobs)
            return answer

        monkeypatch.setattr(owner, name, watched)

    spec = {"estimator": {"class": path, "params": {"n_jobs": n_jobs}}, "method": "halving"}
    spec |= {"param_grid": {"max_depth": [2]}, "resource": "n_estimators", "max_resources": 4}
    plan = plan_spec(load_spec(DIABETES | spec))
    evaluator = Evaluator(plan.problem, 2**28)
    for name in seen:
        watch(name, getattr(owner, name))
    with threadpool_limits():
        for n_trees, n_threads in [(2, 1), (4, 1), (3, 1), (5, 3)]:
            evaluator.run(plan.order(Job(0, n_trees, 0), n_threads))
        refit = evaluator.run(plan.order(Job(0, 2, REFIT), 2))
    assert seen == {"fit": [1, 1, in_folds, 2], "predict": [1, 1, 1, 1]}
    assert refit.model.opened().n_jobs == n_jobs


def test_workers_hold_blas_and_openmp_to_one_thread_and_saved_steps_keep_theirs(tune):
    columns = {"transformers": [], "remainder": "passthrough", "n_jobs": -1}
    steps = {
        "columns": {"class": "sklearn.compose.ColumnTransformer", "params": columns},
        "model": {"class": "sklearn.neighbors.KNeighborsRegressor", "params": {"n_jobs": -1}},
    }
    spec = {"estimator": {"steps": steps}, "param_grid": {"model__n_neighbors": [1, 2]}}
    spec |= {"scoring": {"function": "local.most_threads"}, "method": "full"}
    run = tune(DIABETES | spec, scorers)
    assert list(run.table.mean_test_score) == [1, 1]
    assert [step.n_jobs for step in run.model] == [-1, -1]
